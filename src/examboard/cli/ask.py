"""`examboard ask`: models sit any item file, or a released edition."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from examboard.cli.options import (
    CACHE,
    ApiKeyEnv,
    BaseUrls,
    Cache,
    Concurrency,
    Criteria,
    Graders,
    Judges,
    Language,
    Out,
)
from examboard.cli.printing import print_text
from examboard.cli.scoreboard import Scoreboard
from examboard.errors import InputError
from examboard.progress import note

if TYPE_CHECKING:
    from examboard.settings.schema import Settings


def ask(
    model: Annotated[list[str], typer.Option(metavar="ID", help="A model's id. Repeat it for each model.")],
    out: Out,
    items: Annotated[Path | None, typer.Argument(help="A table of questions with their labels.")] = None,
    base_url: BaseUrls = None,
    api_key_env: ApiKeyEnv = None,
    judge: Judges = None,
    judge_url: Annotated[str | None, typer.Option(metavar="URL", help="The judges' address, if it is another.")] = None,
    judge_api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The environment variable that holds the judges' API key.")
    ] = None,
    criteria: Criteria = None,
    grader: Graders = None,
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
        int | None, typer.Option(min=1, help="The most tokens in a candidate's reply.", show_default="16384")
    ] = None,
    language: Language = None,
) -> None:
    """Have models sit a file of items or an edition, and grade them. Run it again to resume."""
    from examboard.evaluation import standalone
    from examboard.graders.user import load_functions
    from examboard.interop import Destination, with_fixed_types
    from examboard.kinds.files import read_items
    from examboard.settings.from_options import settings_from_options

    if (items is None) == (edition is None) or (short and items) or (edition and (judge or criteria or grader)):
        raise InputError(
            "Name either a file of items, or an --edition. An edition has its own graders, and a --short form."
        )
    urls = base_url or []
    candidates = settings_from_options(
        model, urls, api_key_env, concurrency, language, timeout=timeout, max_tokens=max_tokens
    )
    scoreboard = Scoreboard(Destination.of(out, source=items))
    if items is None:
        _sit_edition(str(edition), candidates, short, cache, out)
        return
    judges = None
    if judge:
        if len(set(urls)) > 1 and not judge_url:
            raise InputError("The models are at several addresses. Give the judges' with --judge-url.")
        # The models' key goes to no other address.
        key = judge_api_key_env or (api_key_env if judge_url in (None, *urls) else None)
        judges = settings_from_options(judge, [judge_url] if judge_url else urls[:1], key, concurrency, timeout=timeout)
    options = standalone.Options(cache, concurrency, language, judges, criteria, load_functions(grader or []))
    file = read_items(items, keep_other_columns=True, graders=options.graders, default_grader=True)
    note(file.reading.account("items"))
    if scoreboard.destination.format == "parquet":
        file = file.with_frame(with_fixed_types(file.reading.frame))
    scoreboard.finish(standalone.ask(file, items, candidates, options, scoreboard.save))


def _sit_edition(name: str, settings: "Settings", short: int | None, cache: Path, out: Path) -> None:
    from examboard.editions.edition import EditionStore
    from examboard.editions.resit import place
    from examboard.gateway.cache import FILE_NAME, ReplyCache
    from examboard.interop import Destination, write_table
    from examboard.report.text import bullet, table_text

    with closing(EditionStore(Path.cwd())) as store, closing(ReplyCache(cache / FILE_NAME)) as replies:
        placed = place(store.edition(name), settings.models, short, replies)
    write_table(placed.graded, Destination.of(out))
    board = placed.leaderboard.assign(new=placed.leaderboard["new"].map({True: "new", False: ""}))
    print_text("\n".join([table_text(board, words=1), *map(bullet, placed.warnings)]))
    note(f"Wrote {out}")
