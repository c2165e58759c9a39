"""`examboard grade`: score recorded replies."""

from pathlib import Path
from typing import Annotated

import typer

from examboard.cli.options import CACHE, ApiKeyEnv, BaseUrls, Cache, Concurrency, Criteria, Judges, Language, Out
from examboard.cli.scoreboard import print_scoreboard
from examboard.progress import note


def grade(
    replies: Annotated[Path, typer.Argument(help="A table with a reply and a label in each row.")],
    out: Out,
    language: Language = None,
    judge: Judges = None,
    base_url: BaseUrls = None,
    api_key_env: ApiKeyEnv = None,
    criteria: Criteria = None,
    concurrency: Concurrency = None,
    cache: Cache = CACHE,
) -> None:
    """Grade recorded replies by rule, and open ones by a judge if you name one."""
    from examboard.grading.recorded import grade_recorded
    from examboard.interop import Destination, write_table
    from examboard.project.standalone import ClientOptions, judging
    from examboard.readers import read_replies

    destination = Destination.of(out, source=replies)
    judges = judging(
        ClientOptions(cache, api_key_env, concurrency, language=language),
        judge or [],
        base_url or [],
        criteria,
        replies,
    )
    reading = read_replies(replies, language)
    note(reading.account("replies"))
    graded = grade_recorded(reading.frame, language, is_judged=judges is not None)
    graded = judges(graded) if judges else graded
    write_table(graded, destination)
    print_scoreboard([graded], out, is_judged=bool(judge))
