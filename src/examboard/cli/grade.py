"""`examboard grade`: score recorded replies by rule."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from examboard.cli.scoreboard import Language, Out, print_scoreboard


def grade(
    replies: Annotated[Path, typer.Argument(help="A table with a reply and a label in each row.")],
    out: Out,
    language: Language = None,
) -> None:
    """Grade recorded replies by rule, with no model calls."""
    from examboard.grading.recorded import grade_recorded
    from examboard.interop import Destination, write_table
    from examboard.readers import read_replies

    destination = Destination.of(out, source=replies)
    reading = read_replies(replies, language)
    print(reading.account("replies"), file=sys.stderr)
    graded = grade_recorded(reading.frame, language)
    write_table(graded, destination)
    print_scoreboard([graded], out)
