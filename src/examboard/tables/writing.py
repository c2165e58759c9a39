"""The tables of the stages that write the exam."""

from examboard.tables import rules
from examboard.tables.common import ITEM, STATUS, count, rejects
from examboard.tables.item_migrations import ITEM_MIGRATIONS
from examboard.tables.spec import TEXTS, Column, Table
from examboard.vocabulary import Calibration

_REWORDING = (
    Column("draft_question"),
    Column("paraphraser", optional=True),
    Column("not_reworded", optional=True, means="why"),
)
_CALIBRATION = (
    Column("draft_label"),
    Column("calibration", among=list(Calibration)),
    Column("adjudicator", optional=True),
)


WRITING = (
    Table(
        "topics/attributes",
        "topic or skill",
        (
            Column("generator"),
            Column("step", among=("proposed", "used")),
            Column("dimension", among=("topics", "skills", "difficulty")),
            Column("value"),
            count("weight", "how much harder it makes a question", optional=True),
        ),
        key=("generator", "step", "dimension", "value"),
    ),
    Table(
        "topics/topics",
        "topic used",
        (Column("generator"), count("position"), Column("topic"), Column("proposed_by", TEXTS)),
        key=("generator", "position"),
        empty_means="no generator proposed a topic",
    ),
    Table(
        "topics/passages",
        "passage of a document",
        (
            Column("passage_id"),
            Column("document"),
            count("page", optional=True),
            Column("heading", optional=True),
            Column("text"),
        ),
        key=("passage_id",),
    ),
    Table("topics/skipped", "document with no readable text", (Column("document"), Column("why")), key=("document",)),
    rejects("questions", None),
    Table(
        "questions/drafts",
        "item",
        (Column("item_id"), *ITEM),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES, rules.ATTEMPTS_ACCOUNTED_FOR),
        reads=("questions/rejects",),
        migrations=ITEM_MIGRATIONS,
        empty_means="no generator wrote a usable item; try stronger models, or `brief: true` for small ones",
    ),
    Table(
        "paraphrase/paraphrased",
        "item",
        (Column("item_id", refers_to="questions/drafts"), *ITEM, *_REWORDING),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES,),
        row_count=lambda _, related: len(related["questions/drafts"]),
        migrations=ITEM_MIGRATIONS,
    ),
    rejects("labels", "paraphrase/paraphrased"),
    Table(
        "labels/items",
        "item kept",
        (Column("item_id", refers_to="paraphrase/paraphrased"), *ITEM, *_REWORDING, *_CALIBRATION),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES,),
        row_count=lambda _, related: len(related["paraphrase/paraphrased"]) - len(related["labels/rejects"]),
        reads=("labels/rejects",),
        migrations=ITEM_MIGRATIONS,
        empty_means="the adjudicators found every item invalid",
    ),
    Table(
        "labels/votes",
        "item and generator",
        (
            Column("item_id", refers_to="paraphrase/paraphrased"),
            Column("model"),
            Column("vote", optional=True),
            Column("reply"),
            STATUS,
        ),
        key=("item_id", "model"),
    ),
)
