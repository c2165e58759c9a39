"""`examboard grade`: score recorded replies by rule."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from examboard.vocabulary import Status

if TYPE_CHECKING:
    import pandas as pd


def grade(
    replies: Annotated[Path, typer.Argument(help="A table with a reply and a label in each row.")],
    out: Annotated[Path, typer.Option(help="The file to write. Its extension picks the format.")],
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The exam's language, such as de. It decides what 1.450 means."),
    ] = None,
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
    print(_summary(graded))
    for remark in _remarks(graded):
        print(f"Note: {remark}", file=sys.stderr)
    print(f"Wrote {out}", file=sys.stderr)


def _summary(graded: "pd.DataFrame") -> str:
    """Each model's mean score, best first, with a count of each status."""
    by_model = graded.groupby("model")
    table = by_model["status"].value_counts().unstack(fill_value=0)
    table = table[[status.value for status in Status if status in table]]
    table.insert(0, "score", by_model["score"].mean())
    table = table.sort_values("score", ascending=False, kind="stable").rename_axis(index=None, columns="model")
    # A name is the user's text, and must not reach the terminal as a control sequence.
    table = table.rename(index=lambda name: name if name.isprintable() else repr(name))
    text = table.to_string(float_format="{:.3f}".format, na_rep="-")
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _remarks(graded: "pd.DataFrame") -> list[str]:
    counts = {
        "replies to open items, which need a judge and have no score": graded["status"] == Status.NOT_APPLICABLE,
        "replies that are null or recorded as failed, and have no score": graded["status"] == Status.FAILED,
        "short answers that differ from the label but may mean the same (see 'unsettled')": graded["unsettled"],
    }
    return [f"{what}: {rows.sum():,}." for what, rows in counts.items() if rows.any()]
