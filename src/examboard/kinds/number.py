"""The `number` kind: a question whose answer is a number or a formula."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from examboard.graders.rules.comparison import is_words, same_number
from examboard.graders.rules.grade import NUMBER, WORDS, RuleGrader, read_number
from examboard.kinds.arithmetic import comes_to
from examboard.kinds.base import Export
from examboard.kinds.charts import CHART
from examboard.kinds.form import BriefForm, Draft, Example, Form
from examboard.kinds.short_answer import INSTRUCTIONS, ShortAnswer
from examboard.prompting import NUMERAL, QUESTION, Schema, read_text, text
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Reason

_ONE_NUMBER = (
    "Its answer is one exact number. The question names the unit and any rounding. Give the answer in plain digits, "
    "with a decimal point and no unit."
)


def _with_expression(draft: Draft, item: Item, _: Settings) -> Item | Reason:
    expression = read_text(draft.get("expression")) or ""
    return replace(item, expression=expression) if comes_to(expression, item.label) else Reason.BAD_EXPRESSION


_FORM = Form(
    "number",
    "number",
    _ONE_NUMBER,
    cites=True,
    tokens=(220, 300),
    brief=BriefForm(
        "easy counting question, with one fixed answer,",
        f"How many {QUESTION}",
        "[0-9]{1,6}",
        (
            Example("geometry", "How many sides does a hexagon have?", "6"),
            Example("soccer", "How many players are in a soccer team?", "11"),
            Example("calendars", "How many months does a year have?", "12"),
        ),
        cited_answer="[0-9]{1,9}",
        cited_sentence=r"\d",
    ),
)
_CALCULATION = Form(
    "calculation",
    "number",
    f"It is a problem of three or more steps, with all its figures given. {_ONE_NUMBER} The expression works the "
    "answer out from those figures, with + - * / ** and brackets, and perhaps sqrt, log, round or comb.",
    {"question": text(), "reasoning": text(), "expression": text(), "answer": text()},
    _with_expression,
    Capability.REASONING,
    cites=True,
)


class Number(ShortAnswer):
    name = "number"
    forms = (_FORM, _CALCULATION, CHART)
    rule = NUMBER
    # Benchmarks such as MATH have a few labels that are words.
    grader = RuleGrader(lambda label: [WORDS if is_words(label) else NUMBER])
    instructions = INSTRUCTIONS.format("NUMBER")
    brief_example = ("How many days does a week have?", '{"answer": "7"}')
    export = Export(
        ("generate()", "match(numeric=True)"),
        answer_pattern=r"(?i)answer[*_]*\s*:[^\d\n-]*(-?\d[\d,]*(?:[./]\d+)?%?)",
        ignored_patterns=(",",),
    )

    def label_from_file(self, label: str, choices: Sequence[str], fields: Mapping[str, Any]) -> str:
        if label and not re.search(r"\d|\\|[π∞¼-¾⅐-⅞]", label):
            raise ValueError(f"the label {label[:40]!r} is not a number. Correct it, or make the kind 'text'.")
        return super().label_from_file(label, choices, fields)

    def label_from_draft(self, answer: str) -> str | None:
        # Labels are asked for with a decimal point, whatever the exam's language.
        return read_number(answer, "en")

    def brief_schema(self, item: Item) -> Schema:
        return text(NUMERAL)

    def same_answer(self, first: str, second: str) -> bool:
        return bool(same_number(first, second))

    def label_from_person(self, item: Item, text: str, language: str) -> str:
        # A spreadsheet stores a number with a decimal point, whatever it shows.
        is_plain = text.count(".") == 1 and "," not in text
        if number := read_number(text, "en" if is_plain else language):
            return number
        raise ValueError("one number")
