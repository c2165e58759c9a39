"""`examboard export`: the project's benchmark, or any item file, in the plain item layout."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from examboard.errors import InputError

_BENCHMARK = Path("data/ensemble/benchmark.parquet")


def export(
    file: Annotated[
        Path | None,
        typer.Argument(help="A file of items. Without it, this project's benchmark.", show_default=False),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="jsonl, csv, xlsx, parquet, tsv or json. By default the extension of --out, or jsonl.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The file to write. Without it, text is printed, and XLSX or Parquet is saved here."),
    ] = None,
) -> None:
    """Convert the benchmark or any file of items, and say how it was understood."""
    from examboard.interop import Destination, format_named, write_table
    from examboard.readers import read_items

    source = file or _project_benchmark()
    wanted = format_named(to or "jsonl")
    if out is None and wanted in ("xlsx", "parquet"):
        out = Path(f"{Path(source.name.removesuffix('.gz')).stem}.{wanted}")
        if out.exists():
            raise InputError(f"{out} already exists. Name the file to write with --out.")
    is_printed = out is None or str(out) in ("-", "/dev/stdout")
    destination = Destination(None, wanted) if out is None or is_printed else Destination.of(out, to, source=source)
    items = read_items(source)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in items.frame["kind"].value_counts().items())
    print(items.account(f"items: {kinds}"), file=sys.stderr)
    write_table(items.frame, destination)
    if destination.path:
        print(f"Wrote {destination.path}", file=sys.stderr)


def _project_benchmark() -> Path:
    """The benchmark of the project that holds the current folder."""
    if _BENCHMARK.exists():
        return _BENCHMARK
    root = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / "params.yaml").exists()), None)
    if root is None:
        raise InputError("This folder is not in a project. Name a file of items: examboard export FILE")
    if not (root / _BENCHMARK).exists():
        raise InputError(f"This project has no {_BENCHMARK} yet. Run `examboard run`, or name a file of items.")
    return root / _BENCHMARK
