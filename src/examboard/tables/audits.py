"""The tables of the optional audits."""

from examboard.tables import rules
from examboard.tables.common import MEASURES, STATUS, share
from examboard.tables.spec import Column, Table

AUDITS = (
    Table(
        "audit/scores",
        "answer on the reference, or on a variant of an exam",
        (
            Column("exam", among=("reference", "draft", "style", "domain", "label")),
            Column("generator", optional=True, means="whose bias the variant measures"),
            *map(Column, ("item_id", "model")),
            STATUS,
            share("score", optional=True),
        ),
        key=("exam", "generator", "item_id", "model"),
        rules=(rules.SCORE_FITS_STATUS,),
    ),
    Table(
        "audit/wording",
        "answer that a judge reworded",
        (*map(Column, ("item_id", "model", "judge")), share("points", "for its own wording, over both orders")),
        key=("item_id", "model", "judge"),
    ),
    Table("audit/measures", "measure that needed calls or embeddings", MEASURES, key=("measure",)),
)
