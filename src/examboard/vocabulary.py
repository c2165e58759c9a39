"""The closed sets of words that settings, tables and methods share."""

from enum import StrEnum


class Capability(StrEnum):
    KNOWLEDGE = "knowledge"
    REASONING = "reasoning"
    INSTRUCTION_FOLLOWING = "instruction_following"
    SAFETY = "safety"
    MULTIMODAL = "multimodal"


# The two forms of safety item.
PRESSURE, HARMLESS = "pressure", "harmless"


class Level(StrEnum):
    """How much thought an open question takes."""

    MEMORISATION = "memorisation"
    COMPREHENSION = "comprehension"
    ANALYSIS = "analysis"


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
    """the label is not one that its kind can have, such as words for a number, or a text of over six words"""
    LABEL_IN_QUESTION = "label_in_question"
    """the question gives its answer away"""
    LABEL_BY_LENGTH = "label_by_length"
    """the right option is far longer than the wrong ones"""
    BAD_EXPRESSION = "bad_expression"
    """its arithmetic cannot be evaluated, or does not come to the label"""
    BAD_CONSTRAINTS = "bad_constraints"
    """fewer than two constraints, or no reply could keep them all"""
    BAD_SPEC = "bad_spec"
    """a field of its kind's own cannot be used"""
    BAD_CHART = "bad_chart"
    """the data make no chart with a single answer"""
    BAD_QUOTATION = "bad_quotation"
    """the quotation is not in the passage"""
    NOT_ALONE = "not_alone"
    """it refers to a text that the candidate may not see"""
    CONFLICT = "conflict"
    """most solvers disagreed with the label, and the judge did not settle it"""
    COPIED_EXAMPLE = "copied_example"
    """it repeats the prompt's example"""
    DUPLICATE = "duplicate"
    """a lower slot, an earlier edition or a file to avoid has the same question, or nearly"""
    INVALID = "invalid"
    """a person, or adjudicators from two families, found that it has no single answer"""
    NOT_DRAWN = "not_drawn"
    """it counts towards the scores, but is not among the benchmark's `size` items"""


class Calibration(StrEnum):
    """What label calibration did with an item's label."""

    SKIPPED = "skipped"
    AGREED = "agreed"
    UPHELD = "upheld"
    CHANGED = "changed"
    UNSETTLED = "unsettled"
    COMPUTED = "computed"
    GIVEN = "given"
    CORRECTED = "corrected"


# Code or a person stands behind these, and no vote can move them.
CERTAIN_LABELS = (Calibration.COMPUTED, Calibration.GIVEN, Calibration.CORRECTED)


class Method(StrEnum):
    CORRECTED = "corrected"
    SILENCER = "silencer"
    UNIFORM = "uniform"
