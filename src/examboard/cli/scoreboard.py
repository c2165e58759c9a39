"""Writing the table of `ask` or `grade`, and printing each model's mean."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from examboard.cli.printing import print_text
from examboard.errors import ExamboardError
from examboard.progress import note
from examboard.vocabulary import Status

if TYPE_CHECKING:
    import pandas as pd

    from examboard.interop import Destination


class Scoreboard:
    def __init__(self, destination: "Destination") -> None:
        self.destination = destination
        self._scores: list[pd.DataFrame] = []

    def save(self, blocks: Iterator["pd.DataFrame"]) -> None:
        from examboard.interop import write_blocks

        write_blocks(map(self._noted, blocks), self.destination)

    def finish(self, unfinished: ExamboardError | None) -> None:
        """Print the summary, and then raise the reason for any missing call."""
        import pandas as pd

        graded = pd.concat(self._scores)
        print_text(_summary(graded, "judge" in graded and "settled_by" in graded))
        for remark in _remarks(graded):
            note(f"Note: {remark}")
        note(f"Wrote {self.destination.path}")
        if unfinished:
            raise unfinished

    def _noted(self, block: "pd.DataFrame") -> "pd.DataFrame":
        self._scores.append(
            block.filter(["item_id", "model", "judge", "status", "score", "unsettled", "settled_by"]).copy()
        )
        return block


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
        "answers with no score, as a call or a grader failed or the reply is missing": graded["status"]
        == Status.FAILED,
        "short answers that differ from the label but may mean the same (see 'unsettled')": graded["unsettled"],
    }
    return [f"{what}: {rows.sum():,}." for what, rows in counts.items() if rows.any()]
