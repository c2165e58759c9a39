"""The columns and tables that several stages have."""

from examboard.tables.spec import DATE, INTEGER, NUMBER, TEXTS, Column, Table
from examboard.vocabulary import Capability, Level, Reason, Status


def share(name: str, means: str = "", *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(0, 1), means=means)


def difference(name: str, means: str = "", *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(-1, 1), means=means)


def figure(name: str, means: str = "") -> Column:
    return Column(name, NUMBER, optional=True, means=means)


def amount(name: str, means: str = "") -> Column:
    return Column(name, NUMBER, optional=True, between=(0, None), means=means)


def count(name: str, means: str = "", *, optional: bool = False) -> Column:
    return Column(name, INTEGER, optional, between=(0, None), means=means)


STATUS = Column("status", among=list(Status))
KIND = Column("kind")
ITEM_ID = Column("item_id", refers_to="labels/items")
SLOT = (Column("generator"), count("slot"), count("attempt"))
ITEM = (
    KIND,
    Column("question"),
    Column("choices", TEXTS),
    Column("label", means="a choice item's is a letter"),
    Column("topic"),
    *SLOT,
    Column("capability", among=list(Capability)),
    Column("form", optional=True, means="false_premise, calculation, pressure, harmless or chart"),
    Column("level", optional=True, among=list(Level)),
    *(Column(name, optional=True) for name in ("cluster", "document")),
    count("page", optional=True),
    Column("passage", optional=True, means="or a safety item's policy"),
    Column("quotation", optional=True),
    Column("image", optional=True, means="a data URL"),
    Column("constraints", optional=True, means="JSON, also in `spec`"),
    Column("expression", optional=True),
    amount("difficulty", "BenchMaker's, from 1 to 11"),
    Column("anchor_of", optional=True, means="the edition that it comes from"),
    Column("spec", optional=True, means="its kind's own fields, as JSON"),
    Column("grader", optional=True, means="the name of one of yours"),
)
MEASURES = (
    Column("measure"),
    *map(figure, ("value", "low", "high")),
    Column("reason", optional=True, means="why it has no value"),
)


def rejects(stage: str, source: str | None) -> Table:
    item_id = Column("item_id", optional=source is None, refers_to=source)
    columns = (item_id, *SLOT, Column("reason", among=list(Reason)), Column("detail", optional=True))
    return Table(f"{stage}/rejects", "row set aside", columns, key=("generator", "slot", "attempt", "item_id"))


def calls(stage: str) -> Table:
    columns = (
        *(Column(name) for name in ("call_id", "model", "purpose", "request")),
        STATUS,
        Column("text"),
        *(Column(name, optional=True) for name in ("reasoning", "logprobs", "error", "notes", "served_model")),
        *(count(name, optional=True) for name in ("max_tokens", "prompt_tokens")),
        *(count(name, "part of the prompt's", optional=True) for name in ("cached_tokens", "cache_write_tokens")),
        count("completion_tokens", optional=True),
        amount("billed", "as the endpoint says"),
        amount("cost", "US dollars"),
        Column("latency", NUMBER, between=(0, None), means="seconds"),
        Column("date", DATE),
    )
    return Table(f"{stage}/calls", "call used", columns, key=("call_id", "model"))
