"""One form of item: its brief, the fields of its draft, and how a draft becomes an item."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from examboard.prompting import Schema, read_text
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Kind, Reason

Draft = Mapping[str, Any]


@dataclass(frozen=True)
class Form:
    name: str
    capability: Capability
    kind: Kind
    brief: str
    fields: Mapping[str, Schema]
    # Given the draft, and an item that has its question and its answer as the label.
    complete: Callable[[Draft, Item, Settings], Item | Reason]
    # Whether it is written from a passage, where there are documents.
    cites: bool = False


def texts(value: object) -> list[str]:
    return [each for each in map(read_text, value) if each] if isinstance(value, list) else []


def in_words(wordings: Mapping[str, Mapping[str, str]], language: str) -> Mapping[str, str]:
    """What code adds to a question is in English where we have no wording in the exam's language."""
    return wordings.get(language.partition("-")[0], wordings["en"])
