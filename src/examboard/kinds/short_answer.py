"""What the choice, number and text kinds share: one short answer, which rules read and generators vote on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from examboard.gateway.calls import Request
from examboard.graders.rules.grade import Rule
from examboard.kinds.base import Kind
from examboard.prompting import Schema, record
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.wording import wording

INSTRUCTIONS = 'Answer the exam question. Reason briefly, then end with a line of the form "Answer: {}".'
_ARTICLE = re.compile(r"\b(?:the|an|der|die|das|den|dem) ")


class ShortAnswer(Kind):
    purpose = "answer"
    is_voted = True
    rule: Rule
    # Without an example, a very small model restates the question where the answer should be.
    brief_example: tuple[str, ...] = ()

    def brief_schema(self, item: Item) -> Schema:
        """What a very small model's answer is held to."""
        raise NotImplementedError

    def label_from_file(self, label: str, choices: Sequence[str], fields: Mapping[str, Any]) -> str:
        if not label:
            raise ValueError(f"this {self.name} item has no label. Fill it in, or add a column 'label'.")
        return super().label_from_file(label, choices, fields)

    def turns(self, item: Item, brief: bool) -> tuple[str, str]:
        if not brief:
            return self.shown(item), f"Answer: {item.label}"
        # Very small models are at chance when asked for a letter, so they choose among the options' texts.
        options = f"\nOptions: {'; '.join(item.choices)}" if item.choices else ""
        return item.question + options, f'{{"answer": "{item.in_words(item.label)}"}}'

    def system_message(self, brief: bool) -> str:
        return "Give a short answer, as JSON." if brief else self.instructions

    def request(
        self, item: Item, settings: Settings, passage: str | None = None, shots: Sequence[Item] = ()
    ) -> Request:
        request = super().request(item, settings, passage, shots)
        if not settings.brief or request.purpose != self.purpose:
            return request
        system, *turns = request.messages
        example = zip(("user", "assistant"), () if shots else self.brief_example, strict=False)
        messages = (system, *({"role": role, "content": content} for role, content in example), *turns)
        return replace(request, messages=messages, schema=record(answer=self.brief_schema(item)))

    def read_answer(self, item: Item, reply: str, language: str | None) -> str | None:
        return self.rule.read(reply, item.choices, language)


def gives_label_away(item: Item) -> bool:
    """Whether the question names its own answer, other than as one among several."""
    question, answer, *choices = (
        f" {_ARTICLE.sub('', wording(each))} " for each in (item.question, item.in_words(item.label), *item.choices)
    )
    if item.image or answer not in question or not any(character.isalpha() for character in answer):
        return False
    return sum(choice in question for choice in choices) < 2 and not re.search(" (or|oder|ou) ", question)
