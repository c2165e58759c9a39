"""The columns and tables that several stages have."""

from examboard.tables.spec import DATE, INTEGER, NUMBER, TEXTS, Column, Table
from examboard.vocabulary import Kind, Reason, Status


def share(name: str, means: str = "", *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(0, 1), means=means)


def difference(name: str, means: str = "", *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(-1, 1), means=means)


def amount(name: str, means: str = "") -> Column:
    return Column(name, NUMBER, optional=True, between=(0, None), means=means)


def count(name: str, means: str = "", *, optional: bool = False) -> Column:
    return Column(name, INTEGER, optional, between=(0, None), means=means)


STATUS = Column("status", among=list(Status))
KIND = Column("kind", among=list(Kind))
ITEM_ID = Column("item_id", refers_to="labels/items")
SLOT = (Column("generator"), count("slot"), count("attempt"))
ITEM = (
    KIND,
    Column("question"),
    Column("choices", TEXTS),
    Column("label", means="a choice item's is a letter"),
    Column("topic"),
    *SLOT,
)


def rejects(stage: str, source: str | None) -> Table:
    item_id = Column("item_id", optional=source is None, refers_to=source)
    columns = (item_id, *SLOT, Column("reason", among=list(Reason)), Column("detail", optional=True))
    return Table(f"{stage}/rejects", "row set aside", columns, key=("generator", "slot", "attempt"))


def calls(stage: str) -> Table:
    columns = (
        *(Column(name) for name in ("call_id", "model", "purpose", "request")),
        STATUS,
        Column("text"),
        *(Column(name, optional=True) for name in ("reasoning", "error", "notes", "served_model")),
        *(count(name, optional=True) for name in ("max_tokens", "prompt_tokens")),
        *(count(name, "part of the prompt's", optional=True) for name in ("cached_tokens", "cache_write_tokens")),
        count("completion_tokens", optional=True),
        amount("billed", "as the endpoint says"),
        amount("cost", "US dollars"),
        Column("latency", NUMBER, between=(0, None), means="seconds"),
        Column("date", DATE),
    )
    return Table(f"{stage}/calls", "call used", columns, key=("call_id", "model"))
