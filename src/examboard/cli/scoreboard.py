"""What `ask` and `grade` share: two options, and the summary that they print."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from examboard.progress import note
from examboard.vocabulary import Status

if TYPE_CHECKING:
    import pandas as pd

Out = Annotated[Path, typer.Option(help="The file to write. Its extension picks the format.")]
Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The exam's language, such as de. It decides what 1.450 means.")
]


def print_scoreboard(blocks: list["pd.DataFrame"], out: Path) -> None:
    import pandas as pd

    graded = pd.concat(blocks)
    print(_summary(graded))
    for remark in _remarks(graded):
        note(f"Note: {remark}")
    note(f"Wrote {out}")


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
        "replies that are missing or failed, and have no score": graded["status"] == Status.FAILED,
        "short answers that differ from the label but may mean the same (see 'unsettled')": graded["unsettled"],
    }
    return [f"{what}: {rows.sum():,}." for what, rows in counts.items() if rows.any()]
