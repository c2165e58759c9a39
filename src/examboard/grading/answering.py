"""How a question is put to a model."""

from dataclasses import replace
from string import ascii_uppercase

from examboard.gateway.calls import Request
from examboard.items import Item
from examboard.prompting import NUMERAL, PHRASE, chat, in_language, inert, one_of, record, text
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind

_ANSWER = 'Answer the exam question. Reason briefly, then end with a line of the form "Answer: {}".'
_INSTRUCTIONS = {
    Kind.CHOICE: _ANSWER.format("LETTER"),
    Kind.NUMBER: _ANSWER.format("NUMBER"),
    Kind.TEXT: _ANSWER.format("NAME OR TERM"),
    Kind.OPEN: "Answer the exam question accurately and fully, in at most 200 words.",
}
_BRIEF_CLOSED = "Give a short answer, as JSON."
# Without an example a very small model restates the question where the answer should be.
_BRIEF_EXAMPLES = {
    Kind.NUMBER: ("How many days does a week have?", '{"answer": "7"}'),
    Kind.TEXT: ("What is the name of a young dog?", '{"answer": "puppy"}'),
}
_BRIEF_OPEN = "Answer in one short sentence."


def shown(item: Item) -> str:
    options = (f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, item.choices, strict=False))
    return "\n".join([item.question, *options])


def instructions(kind: Kind, settings: Settings) -> str:
    briefly = _BRIEF_OPEN if kind is Kind.OPEN else _BRIEF_CLOSED
    return (briefly if settings.brief else _INSTRUCTIONS[kind]) + in_language(settings.language)


def answer_request(item: Item, settings: Settings) -> Request:
    prompt = instructions(item.kind, settings)
    if not settings.brief or item.kind is Kind.OPEN:
        return Request("answer_open" if item.kind is Kind.OPEN else "answer", chat(prompt, inert(shown(item))))
    # Very small models are at chance when asked for a letter, so they choose among the options' texts.
    if item.kind is Kind.CHOICE:
        question, answer = f"{item.question}\nOptions: {'; '.join(item.choices)}", one_of(item.choices)
    else:
        question, answer = item.question, text(NUMERAL if item.kind is Kind.NUMBER else PHRASE)
    return Request(
        "answer", chat(prompt, *_BRIEF_EXAMPLES.get(item.kind, ()), inert(question)), schema=record(answer=answer)
    )


def exam_request(item: Item, settings: Settings, candidate: str) -> Request:
    temperature = settings.models[candidate].temperature
    return replace(answer_request(item, settings), temperature=temperature, draw=settings.sitting)
