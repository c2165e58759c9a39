"""A form is one way to write an item: what a generator is asked for, and how its draft becomes an item."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from examboard.graders.base import Grader
from examboard.prompting import PHRASE, Schema, read_text, text
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Reason

Draft = Mapping[str, Any]
USUAL_FIELDS = {"question": text(), "reasoning": text(), "answer": text()}


@dataclass(frozen=True)
class Example:
    topic: str
    question: str
    answer: str
    wrong: tuple[str, ...] = ()


@dataclass(frozen=True)
class BriefForm:
    """The form for very small models, which follow examples and grammars but hardly instructions."""

    description: str
    # Patterns that the draft's fields are held to. Left to itself, such a model asks "What is X?" every time.
    english_question: str
    answer: str
    examples: tuple[Example, ...]
    # When it writes from a document: the answer's pattern, and what the sentence must contain.
    cited_answer: str = PHRASE
    cited_sentence: str = ""


@dataclass(frozen=True)
class Form:
    name: str
    kind: str
    # What the generator is told, and the fields of its reply.
    instructions: str
    fields: Mapping[str, Schema] = field(default_factory=lambda: USUAL_FIELDS)
    # Finishes an item that so far has the draft's question, and its answer as the label.
    complete: Callable[[Draft, Item, Settings], Item | Reason] = lambda draft, item, settings: item
    capability: Capability = Capability.KNOWLEDGE
    # Whether it is written from a passage where there are documents, and at the `levels` of thought.
    cites: bool = False
    has_levels: bool = False
    brief: BriefForm | None = None
    # In place of its kind's.
    grader: Grader | None = None
    # A guess at the prompt and reply tokens of one draft, for `examboard check`.
    tokens: tuple[int, int] = (400, 250)


def texts(value: object) -> list[str]:
    """The entries of a draft's list that are text."""
    return [each for each in map(read_text, value) if each] if isinstance(value, list) else []


def translated(wordings: Mapping[str, Mapping[str, str]], language: str) -> Mapping[str, str]:
    """The sentences that code adds to a question, in the exam's language where we have them and else in English."""
    return wordings.get(language.partition("-")[0], wordings["en"])
