"""The stages in which the exam is sat and graded."""

from .rubric import RUBRIC
from .stage import ANSWERS_TABLE, CALLING, ITEMS_TABLE, RUBRIC_TABLE, SCORES_TABLE, WRITING, Stage

ANSWERS = Stage(
    "answers",
    "Every candidate answers every item",
    reads=(ITEMS_TABLE,),
    writes=("answers",),
    settings=(*CALLING, "language", "sitting"),
)

SCORES = Stage(
    "scores",
    "Grade by rule, or by peer judges",
    reads=(ITEMS_TABLE, ANSWERS_TABLE, RUBRIC_TABLE),
    writes=("scores",),
    settings=(*CALLING, "language"),
)

FOLLOWUPS = Stage(
    "followups",
    "Ask deeper questions on answers with full marks",
    reads=(ITEMS_TABLE, ANSWERS_TABLE, RUBRIC_TABLE, SCORES_TABLE),
    writes=("followups",),
    settings=(*WRITING, "sitting", "followups"),
)

COMPARISONS = Stage(
    "comparisons",
    "Compare open answers in pairs, in both orders",
    reads=(ITEMS_TABLE, ANSWERS_TABLE, RUBRIC_TABLE),
    writes=("verdicts",),
    settings=(*CALLING, "comparisons"),
)

STAGES = (ANSWERS, RUBRIC, SCORES, FOLLOWUPS, COMPARISONS)
