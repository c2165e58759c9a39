"""An item, as the methods pass it around."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from string import ascii_uppercase
from typing import Any

from examboard.vocabulary import Capability, Kind

# The generator of the items that the user brings.
OWN_BANK = "(your own)"


@dataclass(frozen=True)
class Item:
    item_id: str
    kind: Kind
    question: str
    choices: tuple[str, ...]
    label: str
    topic: str
    generator: str
    slot: int
    attempt: int
    capability: str = Capability.KNOWLEDGE
    # Which of its capability's forms it has, where the kind does not say.
    form: str | None = None
    level: str | None = None
    cluster: str | None = None
    document: str | None = None
    page: int | None = None
    # The document's passage, or the policy of a safety item.
    passage: str | None = None
    quotation: str | None = None
    image: str | None = None
    constraints: str | None = None
    expression: str | None = None
    difficulty: float | None = None
    # The earlier edition that an anchor comes from.
    anchor_of: str | None = None

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> "Item":
        given = {name: value for name in _FIELDS if (value := row.get(name)) is not None and not _is_nan(value)}
        given.update(kind=Kind(row["kind"]), choices=tuple(row["choices"]))
        return cls(**given)

    @property
    def is_fresh(self) -> bool:
        """Whether a generator wrote it for this edition."""
        return self.anchor_of is None and self.generator != OWN_BANK

    def in_words(self, answer: str) -> str:
        """An answer or label as a person would say it: the option, not its letter."""
        return self.choices[ascii_uppercase.index(answer)] if self.kind is Kind.CHOICE else answer


_FIELDS = [field.name for field in fields(Item)]


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and value != value
