"""Grading replies that were recorded elsewhere, by the same rules as our own."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from examboard.grading.rules import grade_reply
from examboard.vocabulary import SCORED_ZERO, Kind, Status

# What the recording knows and the text cannot show.
_RECORDED = {Status.FAILED, Status.FILTERED, Status.REFUSED, Status.TRUNCATED}
_LEADING = ["item_id", "model", "reply"]


class _Outcome(NamedTuple):
    extracted: str | None
    status: str
    score: float | None
    unsettled: bool = False


def grade_recorded(replies: pd.DataFrame, language: str | None = None) -> pd.DataFrame:
    """`item_id, model, reply, extracted, status, score, unsettled`, then the other columns of `replies`.

    A column that has one of the new names is kept as `recorded_<name>`.
    """
    columns = (replies[name].tolist() for name in ("kind", "label", "reply"))
    choices = replies["choices"].tolist() if "choices" in replies else [()] * len(replies)
    statuses = replies["status"].str.lower().tolist() if "status" in replies else [""] * len(replies)
    outcomes = [
        _outcome(Kind(kind), label, reply, options, status, language)
        for kind, label, reply, options, status in zip(*columns, choices, statuses, strict=True)
    ]
    grades = pd.DataFrame(outcomes, index=replies.index, columns=list(_Outcome._fields))
    grades = grades.astype({"extracted": "str", "status": "str", "score": float, "unsettled": bool})
    others = replies.drop(columns=_LEADING)
    for name in others.columns:
        if name.lower() in grades:
            kept_as = f"recorded_{name.lower()}"
            while kept_as in others:
                kept_as = f"recorded_{kept_as}"
            others = others.rename(columns={name: kept_as})
    return pd.concat([replies[_LEADING], grades, others], axis="columns")


def _outcome(
    kind: Kind, label: str, reply: object, choices: Sequence[str], recorded: str, language: str | None
) -> _Outcome:
    if recorded in _RECORDED:
        return _Outcome(None, recorded, 0.0 if recorded in SCORED_ZERO and kind != Kind.OPEN else None)
    if not isinstance(reply, str) and recorded != Status.EMPTY:
        return _Outcome(None, Status.FAILED.value, None)
    if kind == Kind.OPEN:
        return _Outcome(None, Status.NOT_APPLICABLE.value, None)
    grade = grade_reply(kind, label, reply if isinstance(reply, str) else "", choices=choices, language=language)
    return _Outcome(grade.extracted, grade.status.value, grade.score, grade.unsettled)
