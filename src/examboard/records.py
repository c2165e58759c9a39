"""The three records that the methods pass around: an item, a candidate's answer to it, and that answer's score."""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, fields
from string import ascii_uppercase
from typing import Any

from examboard.vocabulary import Capability, Status

# The generator of the items that the user brings.
OWN_BANK = "(your own)"


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Item:
    item_id: str
    kind: str
    question: str
    choices: tuple[str, ...]
    label: str
    topic: str
    generator: str
    slot: int
    attempt: int
    capability: str = Capability.KNOWLEDGE
    # The form that it was written in, unless that is its kind's usual one.
    form: str | None = None
    level: str | None = None
    cluster: str | None = None
    document: str | None = None
    page: int | None = None
    # The document's passage, or the policy of a safety item.
    passage: str | None = None
    quotation: str | None = None
    image: str | None = None
    # Arithmetic that comes to the label.
    expression: str | None = None
    difficulty: float | None = None
    # The earlier edition that an anchor comes from.
    anchor_of: str | None = None
    # A JSON object of its kind's own fields. For a user's grader it also has the other columns of the item's row.
    spec: str | None = None
    # The name of the user's grader that takes the place of its kind's.
    grader: str | None = None

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> "Item":
        # NaN, which pandas uses for a missing value, is the one value that differs from itself.
        given = {name: value for name in _FIELDS if (value := row.get(name)) is not None and value == value}
        return cls(**given, choices=tuple(row["choices"]))

    def as_row(self) -> dict[str, Any]:
        """The item's columns. Users' programs read `constraints`, so it is written as well as `spec`."""
        constraints = self.own_fields.get("constraints")
        return vars(self) | {"constraints": compact_json(constraints) if constraints else None}

    @property
    def own_fields(self) -> dict[str, Any]:
        return dict(json.loads(self.spec or "{}"))

    @property
    def is_fresh(self) -> bool:
        """Whether a generator wrote it for this edition."""
        return self.anchor_of is None and self.generator != OWN_BANK

    def in_words(self, answer: str) -> str:
        """An answer or label as a person would say it: the option, not its letter."""
        return self.choices[ascii_uppercase.index(answer)] if self.choices else answer


_FIELDS = [field.name for field in fields(Item) if field.name != "choices"]


@dataclass(frozen=True, slots=True)
class Transcript:
    """What a candidate replied to an item, or why it did not."""

    item: Item
    model: str
    reply: str
    status: Status
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Score:
    """A grade from 0 to 1, with the `reason` for it and the answer that was `extracted` from the reply.

    A `value` of None is no score, and stays out of every mean. The other fields are examboard's to set.
    """

    value: float | None
    _: KW_ONLY
    reason: str | None = None
    extracted: str | None = None
    status: Status = Status.GRADED
    # Rules could neither match the answer with the label nor rule it out.
    unsettled: bool = False
    settled_by: str | None = None
