"""The table that `ask` and `grade` write: each answer with its score, and then the columns of the user's file."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from examboard.evaluation.grading import Graded


def result_rows(graded: Sequence[Graded], file: pd.DataFrame, *, has_judges: bool, has_reasons: bool) -> pd.DataFrame:
    """A column of the file that has one of our names is kept as `recorded_<name>`."""
    answers, judges, scores = zip(*graded, strict=True)
    # An item from a file has its row's position as its slot.
    others = file.iloc[[answer.item.slot for answer in answers]].reset_index(drop=True)
    was_asked = "reply" not in others
    leading: dict[str, Any] = {
        "item_id": others.pop("item_id"),
        "model": _texts([answer.model for answer in answers]) if was_asked else others.pop("model"),
        **({"judge": _texts(judges)} if has_judges else {}),
        "reply": _texts([answer.reply for answer in answers]) if was_asked else others.pop("reply"),
        "extracted": _texts([score.extracted for score in scores]),
        "status": _texts([score.status.value for score in scores]),
        "score": pd.Series([score.value for score in scores], dtype=float),
        "unsettled": [score.unsettled for score in scores],
    }
    trailing = {}
    if was_asked:
        trailing["error"] = _texts([answer.error for answer in answers])
    if has_judges:
        trailing["settled_by"] = _texts([score.settled_by for score in scores])
    if has_reasons:
        trailing["reason"] = _texts([score.reason for score in scores])
    for name in [name for name in others.columns if name.lower() in (*leading, *trailing)]:
        kept_as = f"recorded_{name.lower()}"
        while kept_as in others:
            kept_as = f"recorded_{kept_as}"
        others = others.rename(columns={name: kept_as})
    return pd.concat([pd.DataFrame(leading), others], axis="columns").assign(**trailing)


def _texts(values: Sequence[Any]) -> "pd.Series[str]":
    return pd.Series(values, dtype="str")
