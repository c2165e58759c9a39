"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[Path, typer.Option(help="The file to write. Its extension picks the format.")]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The exam's language, such as de. It decides what 1.450 means.")
]
BaseUrls = Annotated[
    list[str] | None,
    typer.Option(
        "--base-url", metavar="URL", help="An OpenAI-compatible address, or `embedded`: one, or one per model."
    ),
]
ApiKeyEnv = Annotated[str | None, typer.Option(metavar="NAME", help="The environment variable that holds the API key.")]
Concurrency = Annotated[
    int | None, typer.Option(min=1, max=1024, help="The most calls in flight at an endpoint.", show_default="found")
]
Cache = Annotated[Path, typer.Option(metavar="DIR", help="Where replies are kept.")]
Judges = Annotated[
    list[str] | None,
    typer.Option("--judge", metavar="ID", help="A model to grade open items and settle short texts. Repeatable."),
]
Criteria = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The judges' criteria, from `examboard calibrate`.")
]
Graders = Annotated[
    list[str] | None,
    typer.Option(
        "--grader",
        metavar="FILE.py:NAME",
        help="Your function NAME(item, reply). With several, a `grader` column picks.",
    ),
]
CACHE = Path(".examboard")
