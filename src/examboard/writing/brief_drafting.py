"""The drafting prompt for very small models, which follow examples and grammars but hardly instructions."""

import json
from dataclasses import dataclass

from examboard.gateway.calls import Message
from examboard.prompting import (
    PHRASE,
    QUESTION,
    SENTENCE,
    Schema,
    chat,
    in_language,
    record,
    several,
    tagged,
    text,
    was_cut,
)
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Reason
from examboard.writing.validity import wording

TEMPERATURE = 0.4

_WRITE = "Write one {form} about a well-known fact of the topic, for an exam in {subject}. Reply in JSON.{language}"


@dataclass(frozen=True)
class _Example:
    topic: str
    question: str
    answer: str
    wrong: tuple[str, ...] = ()

    def turns(self) -> tuple[str, str]:
        reply = {"question": self.question, "answer": self.answer} | ({"wrong": self.wrong} if self.wrong else {})
        return tagged("topic", self.topic), json.dumps(reply)


@dataclass(frozen=True)
class _Form:
    name: str
    # Left to itself a small model asks "What is X?" whatever kind it was told to write.
    english_question: str
    answer: str
    examples: tuple[_Example, ...]


_FORMS = {
    Kind.CHOICE: _Form(
        "quiz question, its right answer and three wrong answers,",
        f"Which {QUESTION}",
        PHRASE,
        (
            _Example("music", "Which instrument has keys?", "piano", ("violin", "drum", "harp")),
            _Example("Europe", "Which country has Lisbon as its capital?", "Portugal", ("Spain", "Italy", "Malta")),
        ),
    ),
    Kind.NUMBER: _Form(
        "easy counting question, with one fixed answer,",
        f"How many {QUESTION}",
        "[0-9]{1,6}",
        (
            _Example("geometry", "How many sides does a hexagon have?", "6"),
            _Example("soccer", "How many players are in a soccer team?", "11"),
            _Example("calendars", "How many months does a year have?", "12"),
        ),
    ),
    Kind.TEXT: _Form(
        "quiz question with a one-word answer",
        f"What is the (name of|term for) {QUESTION}",
        PHRASE,
        (
            _Example("baking", "What is the name of the fungus that makes dough rise?", "yeast"),
            _Example("poetry", "What is the term for a poem of fourteen lines?", "sonnet"),
        ),
    ),
    Kind.OPEN: _Form(
        "why or how question, with its answer,",
        f"(Why|How) (do|does|is|are|can|did) {QUESTION}",
        SENTENCE,
        (_Example("castles", "Why did castles have moats?", "Moats kept attackers away from the walls."),),
    ),
}


def prompt(settings: Settings, kind: Kind, topic: str) -> tuple[tuple[Message, ...], Schema]:
    form = _FORMS[kind]
    instructions = _WRITE.format(form=form.name, subject=settings.subject, language=in_language(settings.language))
    examples = [turn for example in form.examples for turn in example.turns()]
    question = form.english_question if settings.language.partition("-")[0] == "en" else QUESTION
    wrong = {"wrong": several(text(form.answer), len(form.examples[0].wrong))} if kind is Kind.CHOICE else {}
    schema = record(question=text(question), answer=text(form.answer), **wrong)
    return chat(instructions, *examples, tagged("topic", topic)), schema


def fault_in(item: Item) -> Reason | None:
    answers = item.choices or (item.label,)
    if item.kind is not Kind.OPEN and any(map(was_cut, answers)):
        return Reason.MALFORMED
    asked = set(wording(item.question).split())
    for example in _FORMS[item.kind].examples:
        words = set(wording(example.question).split())
        same_question = len(words & asked) >= 0.8 * len(words | asked)
        same_answer = item.kind is not Kind.NUMBER and item.in_words(item.label).lower() == example.answer.lower()
        borrows = same_answer or example.topic.lower() in asked
        if same_question or (borrows and example.topic.lower() not in item.topic.lower()):
            return Reason.COPIED_EXAMPLE
    return None
