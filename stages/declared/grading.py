"""The stages in which the exam is sat and graded."""

from examboard.stages.declared.stage import (
    ANSWERS_TABLE,
    CALLING,
    ITEMS_TABLE,
    PASSAGES_TABLE,
    RUBRIC_TABLE,
    SCORES_TABLE,
    SITTING,
    Stage,
)

CRITERIA_FILE = "data/rubric/criteria.yaml"

ANSWERS = Stage(
    "answers",
    "Every candidate answers every item",
    reads=(ITEMS_TABLE, PASSAGES_TABLE),
    writes=("answers",),
    settings=SITTING,
)

RUBRIC = Stage(
    "rubric",
    "Set the rubric for open items, by AutoCalibrate if you have rated answers",
    writes=("rubric", "calibration", "ratings"),
    files=(CRITERIA_FILE,),
    settings=(*CALLING, "aspects", "review", "criteria", "criteria_drafts"),
)

SCORES = Stage(
    "scores",
    "Grade by rule, or by peer judges",
    reads=(ITEMS_TABLE, ANSWERS_TABLE, RUBRIC_TABLE),
    writes=("scores",),
    settings=(*CALLING, "language", "grading"),
)

FOLLOWUPS = Stage(
    "followups",
    "Ask deeper questions on answers with full marks",
    reads=(ITEMS_TABLE, PASSAGES_TABLE, ANSWERS_TABLE, RUBRIC_TABLE, SCORES_TABLE),
    writes=("followups",),
    settings=(*SITTING, "seed", "grading", "followups"),
)

COMPARISONS = Stage(
    "comparisons",
    "Sort open answers by comparing pairs, in both orders",
    reads=(ITEMS_TABLE, ANSWERS_TABLE, RUBRIC_TABLE),
    writes=("verdicts",),
    settings=(*CALLING, "grading", "comparisons"),
)

AUDIT = Stage(
    "audit",
    "Have the candidates sit your reference benchmark, and run the optional audits",
    reads=(ITEMS_TABLE, ANSWERS_TABLE, RUBRIC_TABLE),
    writes=("scores", "wording", "measures"),
    settings=(*SITTING, "subject", "seed", "grading", "reference", "audit"),
)

STAGES = (ANSWERS, RUBRIC, SCORES, FOLLOWUPS, COMPARISONS, AUDIT)
