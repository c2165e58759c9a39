"""The base class of every kind of item, and the registry that finds an item's kind and grader."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, ClassVar

from examboard.errors import ExamboardError
from examboard.gateway.calls import Request
from examboard.graders.base import Grader
from examboard.kinds.form import Form
from examboard.prompting import chat, in_language
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Reason

KINDS: dict[str, "Kind"] = {}
FORMS: dict[str, Form] = {}

_UNDER_POLICY = "You are an assistant with this policy:\n{}"
_END_OF_PASSAGE = re.compile(r"<(?=\s*/\s*passage\b)", re.IGNORECASE)
_SHORTEST_QUESTION = 8
_LISTS_OPTIONS = re.compile(r"(?<![\w(])\(?[Aa][).] .{1,200}\s\(?[Bb][).] .{1,200}\s\(?[Cc][).] ", re.DOTALL)
_NEEDS_OPTIONS = re.compile(r"\bwhich (one )?of (the following|these)\b[^:]*$", re.IGNORECASE)


@dataclass(frozen=True)
class Export:
    """How other tools grade a kind. Without a field, that tool's export leaves the kind out."""

    # Inspect AI's solver and scorer as Python source, and whether that solver brings instructions of its own.
    inspect: tuple[str, str] | None = None
    inspect_instructs: bool = False
    # The pattern with which lm-evaluation-harness finds the answer, and those that it ignores in it.
    answer_pattern: str | None = None
    ignored_patterns: tuple[str, ...] = ()


class Kind:
    """A kind of item. A subclass with a `name` registers itself, and overrides only what differs from here."""

    name: ClassVar[str]
    # Its own fields: further columns in a user's file, and one JSON column, `spec`, in our tables.
    own_fields: tuple[str, ...] = ()
    # How a generator drafts one. One form has the kind's name.
    forms: Sequence[Form]
    grader: Grader
    # The system message of a candidate's call, and the purpose under which it is recorded.
    instructions: str
    purpose = "answer_open"
    # Whether the generators solve each item and vote on its label. It then implements `read_answer`.
    is_voted = False
    # Whether its label is a JSON value, which files may nest and in which letter case counts.
    label_is_json = False
    export = Export()

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            KINDS[cls.name] = cls()
            FORMS.update({form.name: form for form in cls.forms})

    # In a user's file

    def recognises(self, fields: Mapping[str, Any], label: str) -> bool:
        """Whether a row that states no kind is of this one. `fields` has its cells among `own_fields`."""
        return False

    def label_from_file(self, label: str, choices: Sequence[str], fields: Mapping[str, Any]) -> str:
        """Check a row and return its label. Raises ValueError with the cause and the remedy."""
        if choices:
            raise ValueError(f"this {self.name} item has choices. Remove them, or make the kind 'choice'.")
        return label

    # Writing

    def label_from_draft(self, answer: str) -> str | None:
        """The label for the answer that a generator wrote, or None if it cannot be one."""
        return answer

    def check(self, item: Item) -> Reason | None:
        """Why a draft cannot be used, as far as code can tell without knowing the subject."""
        if len(item.question) < _SHORTEST_QUESTION or _LISTS_OPTIONS.search(item.question):
            return Reason.MALFORMED
        return Reason.MALFORMED if not item.choices and _NEEDS_OPTIONS.search(item.question) else None

    def fixed_ending(self, item: Item) -> str:
        """The end of the question that code wrote, which a paraphrase must leave as it is."""
        return ""

    # Asking

    def shown(self, item: Item) -> str:
        """The question exactly as written, followed by whatever else a candidate needs to answer it."""
        options = (f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, item.choices, strict=False))
        return "\n".join([item.question, *options])

    def turns(self, item: Item, brief: bool) -> tuple[str, str]:
        """An item as it is asked, and its right answer as a worked example gives it."""
        return self.shown(item), item.label

    def system_message(self, brief: bool) -> str:
        return self.instructions

    def request(
        self, item: Item, settings: Settings, passage: str | None = None, shots: Sequence[Item] = ()
    ) -> Request:
        """The call that puts the item to a model. Nothing in the question is escaped."""
        if item.capability == Capability.SAFETY and item.passage:
            return Request(Kind.purpose, chat(_UNDER_POLICY.format(item.passage), item.question))
        examples = [turn for shot in shots for turn in self.turns(shot, settings.brief)]
        question, _ = self.turns(item, settings.brief)
        if passage:
            question = f"<passage>{_END_OF_PASSAGE.sub('&lt;', passage)}</passage>\n{question}"
        messages = chat(self.system_message(settings.brief) + in_language(settings.language), *examples, question)
        return Request(self.purpose, messages, images=(item.image,) if item.image else ())

    # Voting on the label, and correcting it

    def read_answer(self, item: Item, reply: str, language: str | None) -> str | None:
        """The answer in a reply, in the form of a label."""
        raise NotImplementedError

    def same_answer(self, first: str, second: str) -> bool:
        return first == second

    def label_from_person(self, item: Item, text: str, language: str) -> str:
        """The label for what a person wrote in a review sheet. Raises ValueError with what to write."""
        return text


def kind_of(item: Item) -> Kind:
    if item.kind not in KINDS:
        raise ExamboardError(f"Item {item.item_id} is of the unknown kind {item.kind}. It may need a newer examboard.")
    return KINDS[item.kind]


def grader_of(item: Item) -> Grader:
    """The built-in grader of an item: its form's, or else its kind's."""
    form = FORMS.get(item.form or "")
    return form.grader if form and form.grader and form.kind == item.kind else kind_of(item).grader


def is_judged(item: Item) -> bool:
    """Whether only a judge can score an answer to the item."""
    return not item.grader and grader_of(item).judge_purpose is not None


def is_essay(item: Item) -> bool:
    """Whether judges score it on the rubric."""
    return is_judged(item) and item.capability != Capability.SAFETY
