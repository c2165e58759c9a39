"""The tables of the stages in which the exam is sat and graded."""

from examboard.tables import rules
from examboard.tables.common import ITEM_ID, KIND, STATUS, count, share
from examboard.tables.spec import FLAG, INTEGER, Column, Table

GRADING = (
    Table(
        "answers/answers",
        "item and candidate",
        (ITEM_ID, Column("model"), Column("reply"), STATUS),
        key=("item_id", "model"),
        rules=(rules.REPLY_PRESENT, rules.MOSTLY_ANSWERED),
        row_count=lambda answers, related: len(related["labels/items"]) * answers["model"].nunique(),
        empty_means="no candidate answered",
    ),
    Table(
        "rubric/rubric",
        "aspect, and judge with criteria of its own",
        (
            Column("aspect"),
            Column("low", INTEGER),
            Column("high", INTEGER),
            Column("criteria"),
            Column("judge", optional=True, means="null for all"),
        ),
        key=("aspect", "judge"),
        empty_means="the rubric has no aspect",
    ),
    Table(
        "scores/scores",
        "answer and judge",
        (
            ITEM_ID,
            Column("model", refers_to="answers/answers"),
            Column("generator"),
            KIND,
            Column("judge", optional=True, means="null by rule"),
            STATUS,
            share("score", optional=True),
            Column("extracted", optional=True),
            Column("settled_by", optional=True, means="the judge of a short text"),
        ),
        key=("item_id", "model", "judge"),
        rules=(rules.SCORE_FITS_STATUS, rules.JUDGE_READABLE),
        empty_means="there was no answer to grade",
    ),
    Table(
        "followups/followups",
        "open answer covered",
        (
            ITEM_ID,
            Column("model"),
            Column("first_round", FLAG),
            *(Column(name, optional=True) for name in ("judge", "question", "reply")),
            STATUS,
            share("score", optional=True),
        ),
        key=("item_id", "model"),
        rules=(rules.SCORE_FITS_STATUS,),
    ),
    Table(
        "comparisons/verdicts",
        "ordered pair",
        (
            ITEM_ID,
            Column("judge", optional=True),
            Column("model_a", means="shown first"),
            Column("model_b"),
            Column("winner", optional=True, among=("a", "b", "tie")),
            STATUS,
            count("len_a"),
            count("len_b"),
        ),
        key=("item_id", "model_a", "model_b"),
        rules=(rules.JUDGE_READABLE,),
    ),
)
