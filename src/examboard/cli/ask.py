"""`examboard ask`: models sit any item file, with no project."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from examboard.cli.scoreboard import Language, Out, print_scoreboard
from examboard.errors import ExamboardError, InputError
from examboard.progress import note, plural

if TYPE_CHECKING:
    import pandas as pd


def ask(
    items: Annotated[Path, typer.Argument(help="A table of questions with their labels.")],
    model: Annotated[list[str], typer.Option(metavar="ID", help="A model's id. Repeat it for each model.")],
    out: Out,
    base_url: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="An OpenAI-compatible address, or `embedded`: one, or one per model."),
    ] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The environment variable that holds the API key.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=1024, help="The most calls in flight at an endpoint.", show_default="found")
    ] = None,
    cache: Annotated[Path, typer.Option(metavar="DIR", help="Where replies are kept.")] = Path(".examboard"),
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds that one request may take.")] = 600,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="The most tokens in one reply.", show_default="16384")
    ] = None,
    language: Language = None,
) -> None:
    """Have models sit a file of items, and grade them by rule. Run it again to resume."""
    from examboard.gateway.cache import FILE_NAME, ReplyCache
    from examboard.gateway.gateway import Gateway
    from examboard.grading.sitting import Sitting
    from examboard.interop import Destination, with_fixed_types, write_blocks
    from examboard.readers import read_items
    from examboard.settings.from_options import settings_for_asking

    if api_key_env and len(set(base_url or [])) > 1:
        raise InputError("--api-key-env would send one key to several endpoints. Run each endpoint on its own.")
    # Each model has its own share of the places, so that one that hangs cannot hold them all.
    on_one_endpoint = max(Counter(base_url).values()) if base_url and base_url[1:] else len(model)
    share = concurrency and math.ceil(concurrency / on_one_endpoint)
    options = {"api_key_env": api_key_env, "concurrency": share, "timeout": timeout, "max_tokens": max_tokens}
    settings = settings_for_asking(model, base_url or [], language, **options)
    destination = Destination.of(out, source=items)
    reading = read_items(items, keep_other_columns=True)
    note(reading.account("items"))
    marks: list[pd.DataFrame] = []

    def noting(blocks: Iterator["pd.DataFrame"]) -> Iterator["pd.DataFrame"]:
        for block in blocks:
            marks.append(block[["model", "status", "score", "unsettled"]].copy())
            yield block

    unfinished = None
    with (
        closing(ReplyCache(cache / FILE_NAME)) as replies,
        closing(Gateway(settings.models, replies, records=False, account_concurrency=concurrency)) as gateway,
    ):
        table = with_fixed_types(reading.frame) if destination.format == "parquet" else reading.frame
        sitting = Sitting(gateway, settings, table, language)
        try:
            sitting.ask()
        except ExamboardError as error:
            # With no reply at all there is nothing worth putting in place of an earlier file.
            if not gateway.calls_made and not gateway.calls_recalled:
                raise
            unfinished = error
        note(f"Made {plural(gateway.calls_made, 'call')}, and found {gateway.calls_recalled:,} in {cache}.")
        write_blocks(noting(sitting.graded()), destination)
    print_scoreboard(marks, out)
    if unfinished:
        raise unfinished
