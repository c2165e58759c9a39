"""What must hold of a row, beyond one column's type and range."""

from string import ascii_uppercase

import pandas as pd

from examboard.tables.spec import Frames, Rule
from examboard.vocabulary import SCORED_ZERO, Status


def _label_among_choices(items: pd.DataFrame, _: Frames) -> "pd.Series[bool]":
    fits = [
        choices is None or len(choices) == 0 or label in list(ascii_uppercase[: len(choices)])
        for label, choices in zip(items["label"], items["choices"], strict=True)
    ]
    return pd.Series(fits, index=items.index, dtype=bool)


def _attempts_accounted_for(drafts: pd.DataFrame, related: Frames) -> "pd.Series[bool]":
    rejected = related["questions/rejects"].groupby(["generator", "slot"]).size()
    slots = pd.MultiIndex.from_frame(drafts[["generator", "slot"]])
    earlier = rejected.reindex(slots, fill_value=0).set_axis(drafts.index)
    return drafts["attempt"].eq(earlier) | drafts["anchor_of"].notna()


def _score_fits_status(scores: pd.DataFrame, _: Frames) -> "pd.Series[bool]":
    status, score = scores["status"], scores["score"]
    is_zero = status.isin(SCORED_ZERO)
    return (is_zero & score.eq(0)) | (~is_zero & status.eq(Status.GRADED).eq(score.notna()))


def _mostly_answered(answers: pd.DataFrame, _: Frames) -> "pd.Series[bool]":
    lost = answers["status"].isin([Status.FAILED, Status.FILTERED])
    return ~lost | lost.groupby(answers["model"]).transform("mean").le(0.5)


LABEL_AMONG_CHOICES = Rule("label_among_choices", _label_among_choices, "the label is not among the choices")
ATTEMPTS_ACCOUNTED_FOR = Rule(
    "attempts_accounted_for", _attempts_accounted_for, "an earlier attempt is missing from the rejects"
)
SCORE_FITS_STATUS = Rule("score_fits_status", _score_fits_status, "the score does not fit the status")
REPLY_PRESENT = Rule(
    "reply_present",
    lambda answers, _: answers["status"].ne(Status.ANSWERED) | answers["reply"].ne(""),
    "the status is answered, but there is no reply",
)
MOSTLY_ANSWERED = Rule(
    "mostly_answered",
    _mostly_answered,
    "over half of the model's calls failed or were filtered; see `error` in calls.parquet, and mend its "
    "endpoint or remove it",
)
INTERVAL_ORDERED = Rule("interval_ordered", lambda rows, _: ~rows["low"].gt(rows["high"]), "low is above high")
