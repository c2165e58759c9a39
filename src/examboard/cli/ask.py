"""`examboard ask`: models sit any item file, or a released edition."""

from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from examboard.cli.options import CACHE, ApiKeyEnv, BaseUrls, Cache, Concurrency, Criteria, Judges, Language, Out
from examboard.cli.printing import print_text
from examboard.cli.scoreboard import print_scoreboard
from examboard.errors import InputError
from examboard.progress import note

if TYPE_CHECKING:
    import pandas as pd

    from examboard.settings.schema import Settings


def ask(
    model: Annotated[list[str], typer.Option(metavar="ID", help="A model's id. Repeat it for each model.")],
    out: Out,
    items: Annotated[Path | None, typer.Argument(help="A table of questions with their labels.")] = None,
    base_url: BaseUrls = None,
    api_key_env: ApiKeyEnv = None,
    judge: Judges = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="The judges' address, if it is another.")] = None,
    criteria: Criteria = None,
    edition: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Sit this edition of the project, and be placed on its leaderboard."),
    ] = None,
    short: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Sit only the edition's short form of N items.")
    ] = None,
    concurrency: Concurrency = None,
    cache: Cache = CACHE,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds that one request may take.")] = 600,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="The most tokens in one reply.", show_default="16384")
    ] = None,
    language: Language = None,
) -> None:
    """Have models sit a file of items or an edition, and grade them. Run it again to resume."""
    from examboard.interop import Destination, with_fixed_types, write_blocks
    from examboard.project.standalone import ClientOptions, judging, sit
    from examboard.readers import read_items

    if (items is None) == (edition is None) or (short and items) or (edition and (judge or criteria)):
        raise InputError(
            "Name either a file of items, or an --edition. An edition has its own judges, and a --short form."
        )
    calling, urls = ClientOptions(cache, api_key_env, concurrency, timeout, max_tokens, language), base_url or []
    settings, destination = calling.settings(model, urls), Destination.of(out, source=items)
    if items is None:
        _sit_edition(str(edition), settings, short, cache, out)
        return
    if judge and len(set(urls)) > 1 and not judge_url:
        raise InputError("The models are at several addresses. Give the judges' with --judge-url.")
    # The key is for the models' address, and goes to no other.
    of_judges = (
        calling
        if judge_url in (None, *urls)
        else ClientOptions(cache, None, concurrency, timeout, max_tokens, language)
    )
    judges = judging(of_judges, judge or [], [judge_url] if judge_url else urls[:1], criteria, items)
    reading = read_items(items, keep_other_columns=True)
    note(reading.account("items"))
    marks: list[pd.DataFrame] = []

    def noting(blocks: Iterator["pd.DataFrame"]) -> Iterator["pd.DataFrame"]:
        for block in blocks:
            marks.append(block[["item_id", "model", "status", "score", "unsettled"]].copy())
            yield block

    table = with_fixed_types(reading.frame) if destination.format == "parquet" else reading.frame
    unfinished = sit(calling, settings, table, items, judges, lambda blocks: write_blocks(noting(blocks), destination))
    print_scoreboard(marks, out, is_judged=bool(judge))
    if unfinished:
        raise unfinished


def _sit_edition(name: str, settings: "Settings", short: int | None, cache: Path, out: Path) -> None:
    from examboard.editions.edition import EditionStore
    from examboard.gateway.cache import FILE_NAME, ReplyCache
    from examboard.interop import Destination, write_table
    from examboard.report.text import bullet, table_text

    with closing(EditionStore(Path.cwd())) as shelf, closing(ReplyCache(cache / FILE_NAME)) as replies:
        placed = import_module("examboard.stages.resit").place(shelf.edition(name), settings.models, short, replies)
    write_table(placed.graded, Destination.of(out))
    board = placed.leaderboard.assign(new=placed.leaderboard["new"].map({True: "new", False: ""}))
    print_text("\n".join([table_text(board, words=1), *map(bullet, placed.warnings)]))
    note(f"Wrote {out}")
