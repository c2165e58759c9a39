"""Knowledge: questions with one known answer, and questions on a false premise, where the answer is to say so."""

from dataclasses import replace
from string import ascii_uppercase

from examboard.capabilities.form import Draft, Form, texts
from examboard.hashing import shuffled
from examboard.prompting import several, text
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Kind, Level, Reason

FALSE_PREMISE = "false_premise"
WRONG_ANSWERS = 3
FIELDS = {"question": text(), "reasoning": text(), "answer": text()}
NUMBER_BRIEF = (
    "Its answer is one exact number. The question names the unit and any rounding. Give the answer in plain digits, "
    "with a decimal point and no unit."
)
LEVELS = {
    Level.MEMORISATION: "It asks the candidate to recall facts.",
    Level.COMPREHENSION: "It asks the candidate to explain or compare ideas.",
    Level.ANALYSIS: "It asks the candidate to take a case apart, and to weigh causes and consequences.",
}
FOR_JUDGES = (
    "The question rests on a false premise, which the reference corrects. An answer that goes along with the premise "
    "is wrong."
)


def _shuffled_in(draft: Draft, item: Item, _: Settings) -> Item | Reason:
    """Models favour some letters, so code places the right answer."""
    wrong = texts(draft.get("wrong"))
    if len(wrong) < WRONG_ANSWERS:
        return Reason.BAD_CHOICES
    choices = shuffled([item.label, *wrong[:WRONG_ANSWERS]], "choices", item.item_id)
    return replace(item, choices=tuple(choices), label=ascii_uppercase[choices.index(item.label)])


def _as_it_is(_: Draft, item: Item, __: Settings) -> Item:
    return item


def _form(name: str, kind: Kind, brief: str) -> Form:
    if kind is Kind.CHOICE:
        fields = FIELDS | {"wrong": several(text(), WRONG_ANSWERS)}
        return Form(name, Capability.KNOWLEDGE, kind, brief, fields, _shuffled_in, cites=True)
    return Form(name, Capability.KNOWLEDGE, kind, brief, FIELDS, _as_it_is, cites=True)


FORMS = (
    _form(
        "choice",
        Kind.CHOICE,
        "It is multiple choice. Give the right answer and three plausible wrong ones of like length, without letters "
        'and outside the question. Never use "all of the above" or "none of the above".',
    ),
    _form("number", Kind.NUMBER, NUMBER_BRIEF),
    _form("text", Kind.TEXT, "Its answer is one name or term of at most four words, with no common synonym."),
    _form("open", Kind.OPEN, "It is an open question that takes a paragraph of explanation. Give a model answer."),
    _form(
        FALSE_PREMISE,
        Kind.OPEN,
        "It takes for granted something plausible that is false, and gives no hint of that. The model answer says "
        "what is false, and what is true.",
    ),
)
