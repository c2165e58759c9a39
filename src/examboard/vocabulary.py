"""The closed sets of words that settings, tables and methods share."""

from enum import StrEnum


class Kind(StrEnum):
    CHOICE = "choice"
    NUMBER = "number"
    TEXT = "text"
    OPEN = "open"


class Role(StrEnum):
    GENERATOR = "generator"
    CANDIDATE = "candidate"
    JUDGE = "judge"


class Status(StrEnum):
    """What became of a call, and then of the answer in it."""

    ANSWERED = "answered"
    GRADED = "graded"
    UNPARSED = "unparsed"
    EMPTY = "empty"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    FAILED = "failed"
    FILTERED = "filtered"
    NOT_APPLICABLE = "not_applicable"
    UNREADABLE = "unreadable"  # the judge's reply, not the candidate's


# These are the model's doing and score 0. Any other status but GRADED has no score.
SCORED_ZERO = frozenset({Status.UNPARSED, Status.EMPTY, Status.REFUSED, Status.TRUNCATED})


class Reason(StrEnum):
    """Why a row was rejected."""

    NO_REPLY = "no_reply"
    MALFORMED = "malformed"
    BAD_CHOICES = "bad_choices"
    BAD_LABEL = "bad_label"
    LABEL_IN_QUESTION = "label_in_question"
    COPIED_EXAMPLE = "copied_example"
    DUPLICATE = "duplicate"
    INVALID = "invalid"
    NOT_DRAWN = "not_drawn"


class Calibration(StrEnum):
    """What label calibration did with an item's label."""

    SKIPPED = "skipped"
    AGREED = "agreed"
    UPHELD = "upheld"
    CHANGED = "changed"
    UNSETTLED = "unsettled"
