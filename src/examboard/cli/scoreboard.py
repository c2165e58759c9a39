"""What `ask` and `grade` share: the summary that they print."""

from pathlib import Path
from typing import TYPE_CHECKING

from examboard.cli.printing import print_text
from examboard.progress import note
from examboard.vocabulary import Status

if TYPE_CHECKING:
    import pandas as pd


def print_scoreboard(blocks: list["pd.DataFrame"], out: Path, *, is_judged: bool) -> None:
    import pandas as pd

    graded = pd.concat(blocks)
    print_text(_summary(graded, is_judged))
    for remark in _remarks(graded):
        note(f"Note: {remark}")
    note(f"Wrote {out}")


def _summary(graded: "pd.DataFrame", is_judged: bool) -> str:
    """Each model's mean score, best first, with a count of each status."""
    by_model = graded.groupby("model")
    table = by_model["status"].value_counts().unstack(fill_value=0)
    table = table[[status.value for status in Status if status in table]]
    # An answer counts once, however many judges it had.
    scores = (
        graded.groupby(["model", "item_id"])["score"].mean().groupby(level="model") if is_judged else by_model["score"]
    )
    table.insert(0, "score", scores.mean())
    table = table.sort_values("score", ascending=False, kind="stable").rename_axis(index=None, columns="model")
    # A name is the user's text, and must not reach the terminal as a control sequence.
    table = table.rename(index=lambda name: name if name.isprintable() else repr(name))
    return table.to_string(float_format="{:.3f}".format, na_rep="-")


def _remarks(graded: "pd.DataFrame") -> list[str]:
    counts = {
        "items with no score, as they need a judge (--judge) or a model that takes images": graded["status"]
        == Status.NOT_APPLICABLE,
        "replies that are missing or failed, and have no score": graded["status"] == Status.FAILED,
        "short answers that differ from the label but may mean the same (see 'unsettled')": graded["unsettled"],
    }
    return [f"{what}: {rows.sum():,}." for what, rows in counts.items() if rows.any()]
