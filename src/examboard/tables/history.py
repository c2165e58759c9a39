"""What `examboard renew` keeps of the earlier editions. It is an input of the stages, and no stage writes it."""

from examboard.tables.common import ITEM, figure, share
from examboard.tables.item_migrations import ITEM_MIGRATIONS
from examboard.tables.spec import FLAG, Column, Table

HISTORY = (
    Table(
        "history/items",
        "item of an earlier edition",
        (
            *map(Column, ("edition", "item_id")),
            *ITEM,
            *map(Column, ("draft_question", "family")),
            share("share_right", optional=True),
            Column("may_anchor", FLAG, means="it was fresh in the last edition's benchmark"),
        ),
        key=("edition", "item_id"),
        migrations=ITEM_MIGRATIONS,
    ),
    Table(
        "history/scores",
        "answer in the last edition",
        (*map(Column, ("item_id", "model")), share("score")),
        key=("item_id", "model"),
    ),
    Table(
        "history/leaderboards",
        "earlier edition, oldest first, and candidate",
        (*map(Column, ("edition", "model")), *map(share, ("score", "low", "high")), figure("first_scale")),
        key=("edition", "model"),
    ),
)
