"""The tables of the stages in which the exam is sat and graded."""

from examboard.tables import rules
from examboard.tables.common import ITEM_ID, KIND, STATUS, count, figure, share
from examboard.tables.spec import FLAG, INTEGER, NUMBER, Column, Table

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
        "rubric/calibration",
        "judge and aspect calibrated",
        (
            *map(Column, ("judge", "aspect")),
            Column("adopted", FLAG),
            Column("reason"),
            figure("before", "Spearman with the held-out ratings"),
            *map(figure, ("after", "gain", "low", "high")),
            *map(count, ("n", "calls")),
        ),
        key=("judge", "aspect"),
    ),
    Table(
        "rubric/ratings",
        "rated answer and aspect",
        (
            *map(Column, ("answer_id", "aspect")),
            Column("part", among=("rubric", "random")),
            Column("rating", NUMBER),
            share("score", "the answer's, from all its ratings", optional=True),
        ),
        key=("answer_id", "aspect"),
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
            count("length", "the answer's characters"),
            Column("answer_id", optional=True, means="the hash that a rating is tied to"),
            Column("reason", optional=True, means="where the grader gives one"),
        ),
        key=("item_id", "model", "judge"),
        rules=(rules.SCORE_FITS_STATUS,),
        empty_means="there was no answer to grade",
    ),
    Table(
        "followups/followups",
        "open answer covered, and round",
        (
            ITEM_ID,
            Column("model"),
            count("round", "0 is the first answer"),
            Column("full_marks", FLAG, optional=True),
            *(Column(name, optional=True) for name in ("judge", "question", "reply")),
            STATUS,
            share("score", optional=True),
        ),
        key=("item_id", "model", "round"),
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
            count("markdown_a", "headings, list entries and bold spans"),
            count("markdown_b"),
        ),
        key=("item_id", "model_a", "model_b"),
    ),
)
