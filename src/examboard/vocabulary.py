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
    """the call gave no whole reply"""
    MALFORMED = "malformed"
    """no question or no answer, options inside the question, or a question that needs options and has none"""
    BAD_CHOICES = "bad_choices"
    """too few options, two alike, or one that speaks of the others"""
    BAD_LABEL = "bad_label"
    """a number item's label is no number, or a text item's is over six words"""
    LABEL_IN_QUESTION = "label_in_question"
    """the question gives its answer away"""
    COPIED_EXAMPLE = "copied_example"
    """it repeats the prompt's example"""
    DUPLICATE = "duplicate"
    """a lower slot has the same question"""
    INVALID = "invalid"
    """adjudicators from two families found that it has no single answer"""
    NOT_DRAWN = "not_drawn"
    """it counts towards the scores, but is not among the benchmark's `size` items"""


class Calibration(StrEnum):
    """What label calibration did with an item's label."""

    SKIPPED = "skipped"
    AGREED = "agreed"
    UPHELD = "upheld"
    CHANGED = "changed"
    UNSETTLED = "unsettled"
