"""`examboard export`: the project's benchmark, or any item file, as a table or for another tool."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from examboard.errors import InputError

_BENCHMARK = Path("data/ensemble/benchmark.parquet")
_TOOL_NAMES = {
    **dict.fromkeys(("inspect", "inspect-ai"), "inspect"),
    **dict.fromkeys(("lm-eval", "lm-evaluation-harness"), "lm-eval"),
    **dict.fromkeys(("huggingface", "hf", "datasets"), "huggingface"),
    "data-docs": "data-docs",
}


def export(
    file: Annotated[
        Path | None,
        typer.Argument(help="A file of items. Without it, this project's benchmark.", show_default=False),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="jsonl, csv, xlsx, parquet, tsv or json; or, as a folder, inspect, lm-eval, huggingface or data-docs. "
            "By default the extension of --out, or jsonl.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The file to write. Without it, text is printed, and XLSX or Parquet is saved here."),
    ] = None,
) -> None:
    """Convert the benchmark or any file of items, and say how it was understood."""
    from examboard.interop import Destination, format_named, write_table
    from examboard.interop.harnesses import canary
    from examboard.kinds.files import read_items

    source, tool = file or _project_benchmark(), _TOOL_NAMES.get((to or "").lower().replace("_", "-"))
    if tool:
        _export_folder(tool, source, out)
        return
    wanted = format_named(to or "jsonl")
    if out is None and wanted in ("xlsx", "parquet"):
        out = Path(f"{Path(source.name.removesuffix('.gz')).stem}.{wanted}")
        if out.exists():
            raise InputError(f"{out} already exists. Name the file to write with --out.")
    is_printed = out is None or str(out) in ("-", "/dev/stdout")
    destination = Destination(None, wanted) if out is None or is_printed else Destination.of(out, to, source=source)
    items = read_items(source, graders=None).reading
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in items.frame["kind"].value_counts().items())
    print(items.account(f"items: {kinds}"), file=sys.stderr)
    marked = {} if file else {"canary": canary(list(items.frame["item_id"]))}
    write_table(items.frame.assign(**marked), destination)
    if destination.path:
        print(f"Wrote {destination.path}", file=sys.stderr)


def _export_folder(tool: str, source: Path, out: Path | None) -> None:
    from examboard.interop.harnesses import write_folder
    from examboard.kinds.files import read_items
    from examboard.tables.data_docs import build_data_docs

    if out is None:
        raise InputError(f"--to {tool} writes a folder. Name it with --out.")
    if tool == "data-docs":
        out = build_data_docs(_project_benchmark().resolve().parents[2], out)
    else:
        file = read_items(source, graders=None)
        reading = file.reading
        print(reading.account("items"), file=sys.stderr)
        authors = reading.frame["generator"].fillna("") if "generator" in reading.frame else [""] * len(reading.frame)
        items = file.items(source)
        write_folder(tool, [replace(item, generator=name) for item, name in zip(items, authors, strict=True)], out)
    print(f"Wrote {out}", file=sys.stderr)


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
