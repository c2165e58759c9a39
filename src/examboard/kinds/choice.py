"""The `choice` kind: a question with lettered options, of which one is right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

from examboard.graders.rules.comparison import same_letter
from examboard.graders.rules.grade import LETTER, RuleGrader
from examboard.hashing import shuffled
from examboard.kinds.base import Export
from examboard.kinds.form import USUAL_FIELDS, BriefForm, Draft, Example, Form, texts
from examboard.kinds.short_answer import INSTRUCTIONS, ShortAnswer, gives_label_away
from examboard.prompting import PHRASE, QUESTION, Schema, one_of, several, text
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Reason
from examboard.wording import wording

_WRONG_ANSWERS = 3
# A right option is too long if it has this many times the characters of every wrong one, and this many more.
_LONGER_BY, _LONGER_THAN = 1.8, 20
_ABOUT_OTHER_OPTIONS = re.compile(
    r"(?i:\b(?:all|none|both|neither|any) of (?:the above|the other\w*|these|them)\b|\b(?:all|none) (?:the )?above\b"
    r"|\b(?:alle|keine[rs]?|beide)(?: der)? (?:oben |vor)?(?:genannten|obigen|antworten)\b"
    r"|\b(?:toutes les|aucune des) réponses\b|\b(?:todas|ninguna de) las anteriores\b)"
    r"|^(?i:both |only |options? |sowohl )?\(?[A-D]\)?(?:,| and| or| und| oder| als auch) \(?[A-D]\)?\.?$"
)


def _with_choices(draft: Draft, item: Item, _: Settings) -> Item | Reason:
    """Shuffle the right answer in among the wrong ones, since models favour some letters."""
    wrong = texts(draft.get("wrong"))
    if len(wrong) < _WRONG_ANSWERS:
        return Reason.BAD_CHOICES
    choices = shuffled([item.label, *wrong[:_WRONG_ANSWERS]], "choices", item.item_id)
    return replace(item, choices=tuple(choices), label=ascii_uppercase[choices.index(item.label)])


_FORM = Form(
    "choice",
    "choice",
    "It is multiple choice. Give the right answer and three plausible wrong ones of like length, without letters "
    'and outside the question. Never use "all of the above" or "none of the above".',
    USUAL_FIELDS | {"wrong": several(text(), _WRONG_ANSWERS)},
    _with_choices,
    cites=True,
    tokens=(220, 250),
    brief=BriefForm(
        "quiz question, its right answer and three wrong answers,",
        f"Which {QUESTION}",
        PHRASE,
        (
            Example("music", "Which instrument has keys?", "piano", ("violin", "drum", "harp")),
            Example("Europe", "Which country has Lisbon as its capital?", "Portugal", ("Spain", "Italy", "Malta")),
        ),
    ),
)


class Choice(ShortAnswer):
    name = "choice"
    forms = (_FORM,)
    rule = LETTER
    grader = RuleGrader(lambda label: [LETTER])
    instructions = INSTRUCTIONS.format("LETTER")
    export = Export(("multiple_choice(cot=True)", "choice()"), True, r"(?i)answer[*_]*\s*:\W*([A-Z])\b")

    def label_from_file(self, label: str, choices: Sequence[str], fields: Mapping[str, Any]) -> str:
        super().label_from_file(label, (), fields)
        if not 2 <= len(choices) <= len(ascii_uppercase):
            raise ValueError(f"a choice item needs 2 to 26 options, and this has {len(choices)}. Check its choices.")
        if "" in choices:
            blank = ascii_uppercase[choices.index("")]
            raise ValueError(f"option {blank} is blank, but a later one is not. Fill it in.")
        return label

    def check(self, item: Item) -> Reason | None:
        if reason := super().check(item):
            return reason
        worded = {wording(choice) for choice in item.choices}
        are_distinct = len(worded - {""}) == len(item.choices)
        if not are_distinct or worded <= set("abcd") or any(map(_ABOUT_OTHER_OPTIONS.search, item.choices)):
            return Reason.BAD_CHOICES
        right = item.in_words(item.label)
        longest_wrong = max(len(choice) for choice in item.choices if choice != right)
        if not item.image and len(right) >= max(_LONGER_BY * longest_wrong, longest_wrong + _LONGER_THAN):
            return Reason.LABEL_BY_LENGTH
        return Reason.LABEL_IN_QUESTION if gives_label_away(item) else None

    def brief_schema(self, item: Item) -> Schema:
        return one_of(item.choices)

    def same_answer(self, first: str, second: str) -> bool:
        return same_letter(first, second)

    def label_from_person(self, item: Item, text: str, language: str) -> str:
        options = [wording(choice) for choice in item.choices]
        letters = ascii_uppercase[: len(options)]
        for letter, option in zip(letters, options, strict=True):
            if text.upper().strip("().") == letter or wording(text) == f"{letter.lower()} {option}":
                return letter
        if wording(text) in options:
            return letters[options.index(wording(text))]
        raise ValueError(f"a letter from A to {letters[-1]}")
