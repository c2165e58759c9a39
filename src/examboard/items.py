"""An item, as the methods pass it around."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from string import ascii_uppercase
from typing import Any

from examboard.vocabulary import Kind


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

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Item":
        given = {field.name: row[field.name] for field in fields(cls)}
        given.update(kind=Kind(row["kind"]), choices=tuple(row["choices"]))
        return cls(**given)

    def in_words(self, answer: str) -> str:
        """An answer or label as a person would say it: the option, not its letter."""
        return self.choices[ascii_uppercase.index(answer)] if self.kind is Kind.CHOICE else answer
