"""The commands that release, renew and audit editions."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from examboard.cli.printing import AsJson, print_json, print_text
from examboard.errors import ExamboardError, InputError
from examboard.progress import columns, listed, plural

if TYPE_CHECKING:
    from examboard.editions.edition import EditionStore

Name = Annotated[str, typer.Argument(help="An edition's name.")]


def _store() -> "closing[EditionStore]":
    from examboard.editions.edition import EditionStore

    return closing(EditionStore(Path.cwd()))


def release(
    name: Annotated[str, typer.Argument(help="The edition's name, which becomes a git tag.")],
    chosen: Annotated[str | None, typer.Option(metavar="MODEL", help="The model that you chose.")] = None,
    why: Annotated[str | None, typer.Option(metavar="TEXT", help="Your reason. It is stored in git.")] = None,
) -> None:
    """Freeze the current results and their inputs as an edition: a git commit and tag over dvc.lock."""
    from examboard.editions.release import release

    record = release(Path.cwd(), name, chosen, why)
    print_text(f"Released {name}: {plural(record['items'], 'item')}, led by {record['leaderboard'][0]['model']}.")


def renew() -> None:
    """Start the next edition. The next run writes a fresh exam, and asks every candidate again."""
    from examboard.editions.renew import renew

    last = renew(Path.cwd())
    print_text(f"The next run writes the exam that follows {last}. Start it with `examboard run` or `dvc repro`.")


def editions(
    name: Annotated[str | None, typer.Argument(help="An edition to show. Without it, all are listed.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the editions, or show one's decision, leaderboard and report."""
    from examboard.editions import overview

    result: Any
    with _store() as store:
        if name is None:
            result = [overview.line(edition) for edition in store.editions]
            rows = [[str(row[key] or "") for key in overview.LISTED] for row in result]
            text = columns([overview.LISTED, *rows], words=4) if rows else "There is no edition yet."
        else:
            result, text = overview.shown(store.edition(name))
    print_json(result) if as_json else print_text(text)


def trace(
    item_id: Annotated[str, typer.Argument(help="The item's id.")],
    edition: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Where to look.", show_default="the current run, then every edition"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show one item's lineage, from its topic or passage to its weight."""
    from examboard.editions.trace import format_lineage, lineage
    from examboard.tables import parquet
    from examboard.tables.catalogue import TABLES

    wanted, found, where = item_id.removeprefix("item-"), None, None
    if edition is None and TABLES["ensemble/weights"].path.exists():
        found = lineage(lambda table: parquet.read_frame(TABLES[table], Path.cwd()), wanted)
    if found is None:
        with _store() as store:
            for each in [store.edition(edition)] if edition else reversed(store.editions):
                if found := lineage(each.table, wanted):
                    where = each.name
                    break
    if found is None:
        raise InputError(
            f"There is no item {item_id} in {edition or 'this project'}. The report's browser shows the ids."
        )
    found = {"edition": where} | found
    print_json(found) if as_json else print_text(format_lineage(found))


def diff(
    a: Name,
    b: Name,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit 1 if a model is worse beyond noise.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what changed from one edition to another, and which changes exceed noise."""
    from examboard.editions.diff import differences, format_differences

    with _store() as store:
        found = differences(store.edition(a), store.edition(b))
    print_json(found) if as_json else print_text(format_differences(found))
    if fail_if_worse and found["worse"]:
        raise ExamboardError(f"{listed(found['worse'])} got significantly worse from {a} to {b}.")
    if fail_if_worse and not found["comparable"]:
        raise InputError(f"{a} and {b} share too few items to tell. Compare neighbouring editions, or raise `anchors`.")


def verify(
    name: Name,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also exit 1 if an edition of another release rebuilds differently.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check every hash of an edition, and rebuild its results from the recorded calls, with no endpoint."""
    from examboard.editions.verify import verify

    with _store() as store:
        found = verify(store.edition(name), strict=strict)
    if as_json:
        print_json(found)
    if found["problems"]:
        raise ExamboardError(
            "\n  ".join([f"{name} is not as it was released:", *(each["problem"] for each in found["problems"])])
        )
    lines = [f"{name} is verified: {found['files']} hashes match, and {len(found['rebuilt'])} stages rebuild."]
    if found["changes"]:
        lines = [
            f"{name} is intact: {found['files']} hashes match, and its figures stand as released. Another build of "
            f"examboard ({found['released_with']}) made it, and this one would change these tables:",
            *(f"  {each['file']}: {each['problem']}" for each in found["changes"]),
        ]
    if found["command"]:
        lines.append(f"To rebuild it exactly: {found['command']}")
    if not found["verified"]:
        raise ExamboardError("\n".join(lines))
    if not as_json:
        print_text("\n".join(lines))
