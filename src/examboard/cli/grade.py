"""`examboard grade`: score recorded replies."""

from pathlib import Path
from typing import Annotated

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
from examboard.cli.scoreboard import Scoreboard
from examboard.progress import note


def grade(
    replies: Annotated[Path, typer.Argument(help="A table with a reply and a label in each row.")],
    out: Out,
    language: Language = None,
    judge: Judges = None,
    base_url: BaseUrls = None,
    api_key_env: ApiKeyEnv = None,
    criteria: Criteria = None,
    grader: Graders = None,
    concurrency: Concurrency = None,
    cache: Cache = CACHE,
) -> None:
    """Grade recorded replies: by rule, by your own function, or by the judges that you name."""
    from examboard.evaluation import standalone
    from examboard.graders.user import load_functions
    from examboard.interop import Destination, with_fixed_types
    from examboard.kinds.files import read_replies
    from examboard.settings.from_options import settings_from_options

    scoreboard = Scoreboard(Destination.of(out, source=replies))
    judges = settings_from_options(judge, base_url or [], api_key_env, concurrency) if judge else None
    options = standalone.Options(cache, concurrency, language, judges, criteria, load_functions(grader or []))
    file = read_replies(replies, language, options.graders)
    note(file.reading.account("replies"))
    if scoreboard.destination.format == "parquet":
        file = file.with_frame(with_fixed_types(file.reading.frame))
    scoreboard.finish(standalone.grade(file, replies, options, scoreboard.save))
