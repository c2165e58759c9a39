"""The columns and tables that several stages have."""

from examboard.tables.spec import DATE, INTEGER, NUMBER, TEXTS, Column, Table
from examboard.vocabulary import Kind, Reason, Status


def share(name: str, *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(0, 1))


def difference(name: str, *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(-1, 1))


def amount(name: str) -> Column:
    return Column(name, NUMBER, optional=True, between=(0, None))


def count(name: str, *, optional: bool = False) -> Column:
    return Column(name, INTEGER, optional, between=(0, None))


STATUS = Column("status", among=list(Status))
KIND = Column("kind", among=list(Kind))
ITEM_ID = Column("item_id", refers_to="labels/items")
SLOT = (Column("generator"), count("slot"), count("attempt"))
ITEM = (KIND, Column("question"), Column("choices", TEXTS), Column("label"), Column("topic"), *SLOT)


def rejects(stage: str, source: str | None) -> Table:
    item_id = Column("item_id", optional=source is None, refers_to=source)
    columns = (item_id, *SLOT, Column("reason", among=list(Reason)), Column("detail", optional=True))
    return Table(f"{stage}/rejects", columns, key=("generator", "slot", "attempt"))


def calls(stage: str) -> Table:
    columns = (
        *(Column(name) for name in ("call_id", "model", "purpose", "request")),
        STATUS,
        Column("text"),
        *(Column(name, optional=True) for name in ("reasoning", "error", "notes", "served_model")),
        *(
            count(name, optional=True)
            for name in ("max_tokens", "prompt_tokens", "cached_tokens", "cache_write_tokens", "completion_tokens")
        ),
        *(amount(name) for name in ("billed", "cost")),
        Column("latency", NUMBER, between=(0, None)),
        Column("date", DATE),
    )
    return Table(f"{stage}/calls", columns, key=("call_id", "model"))
