"""Grading replies that were recorded elsewhere, by the same rules as our own."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from examboard.graders.rules import grade_reply
from examboard.grading.item_file import check_constraints
from examboard.grading.scoring import grade_constrained
from examboard.readers.cells import as_text
from examboard.vocabulary import SCORED_ZERO, Kind, Status

# What the recording knows and the text cannot show.
_RECORDED = {Status.FAILED, Status.FILTERED, Status.REFUSED, Status.TRUNCATED}
_LEADING = ["item_id", "model", "reply"]


class _Outcome(NamedTuple):
    extracted: str | None
    status: str
    score: float | None
    unsettled: bool = False


def grade_recorded(replies: pd.DataFrame, language: str | None = None, *, is_judged: bool = False) -> pd.DataFrame:
    """`item_id, model, reply, extracted, status, score, unsettled`, then the other columns of `replies`.

    A column that has one of the new names is kept as `recorded_<name>`. If judges are to follow, an open answer
    is left as `answered`.
    """
    columns = (replies[name].tolist() for name in ("kind", "label", "reply"))
    choices = replies["choices"].tolist() if "choices" in replies else [()] * len(replies)
    statuses = replies["status"].str.lower().tolist() if "status" in replies else [""] * len(replies)
    rules = replies["constraints"].tolist() if "constraints" in replies else [None] * len(replies)
    outcomes = [
        _without_grading(Kind(kind), reply, status, is_judged)
        or _by_rule(Kind(kind), label, reply if isinstance(reply, str) else "", options, constraints, row, language)
        for kind, label, reply, options, status, constraints, row in zip(
            *columns, choices, statuses, rules, replies.index, strict=True
        )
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


def _without_grading(kind: Kind, reply: object, recorded: str, is_judged: bool) -> _Outcome | None:
    has_score, is_blank = kind != Kind.OPEN or is_judged, not isinstance(reply, str) or not reply.strip()
    if recorded in _RECORDED or (recorded == Status.NOT_APPLICABLE and is_blank):
        return _Outcome(None, recorded, 0.0 if recorded in SCORED_ZERO and has_score else None)
    if not isinstance(reply, str) and recorded != Status.EMPTY:
        return _Outcome(None, Status.FAILED.value, None)
    if kind != Kind.OPEN:
        return None
    if not is_judged:
        return _Outcome(None, Status.NOT_APPLICABLE.value, None)
    return _Outcome(None, Status.EMPTY.value, 0.0) if is_blank else _Outcome(None, Status.ANSWERED.value, None)


def _by_rule(
    kind: Kind, label: str, reply: str, choices: Sequence[str], constraints: object, row: object, language: str | None
) -> _Outcome:
    if kind == Kind.CONSTRAINED:
        check_constraints(as_text(constraints), f"Row {row}")
        grade = grade_constrained(as_text(constraints), reply)
    else:
        grade = grade_reply(kind, label, reply, choices=choices, language=language)
    return _Outcome(grade.extracted, grade.status.value, grade.score, grade.unsettled)
