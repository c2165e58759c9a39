"""The grader of short answers. It reads a reply without seeing the label, and then compares the two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from examboard.graders.base import Context, Grader
from examboard.graders.rules.choice_reader import ChoiceReader
from examboard.graders.rules.cleaning import plain, plain_characters, without_reasoning
from examboard.graders.rules.commitment import committed_answer, is_refusal
from examboard.graders.rules.comparison import same_letter, same_number, same_text
from examboard.graders.rules.expressions import is_list
from examboard.graders.rules.number_reader import NumberReader
from examboard.graders.rules.numerals import convention_for
from examboard.graders.rules.options import Options
from examboard.graders.rules.reading import MAX_ANSWER_LENGTH, Reader
from examboard.graders.rules.text_reader import TextReader, same_words
from examboard.records import Score, Transcript
from examboard.vocabulary import Status


@dataclass(frozen=True)
class Rule:
    """One way to read an answer and compare it with a label."""

    reader: Callable[[Sequence[str], NumberReader], Reader]
    same: Callable[[str, str, NumberReader], bool | None]
    # "2 or 3" is a hedge, unless the label lists both roots.
    label_lists_several: Callable[[str, str], bool] = same_words

    def read(self, reply: str, choices: Sequence[str] = (), language: str | None = None) -> str | None:
        """The answer that a reply commits to: a letter, a plain number or expression, or a short text."""
        text = _visible(reply)
        reading = committed_answer(text, self.reader(choices, _number_reader(text, language)))
        return None if reading.hedged else reading.answer


LETTER = Rule(lambda choices, numbers: ChoiceReader(Options(choices, numbers)), same_letter)
NUMBER = Rule(lambda _, numbers: numbers, same_number, lambda _, label: is_list(label))
WORDS = Rule(lambda *_: TextReader(), same_text)


class RuleGrader(Grader):
    """`rules_for` gives the rules to try on a label. The first that finds an answer decides."""

    def __init__(self, rules_for: Callable[[str], Sequence[Rule]], *, may_be_unsettled: bool = False) -> None:
        self._rules_for, self.may_be_unsettled = rules_for, may_be_unsettled

    async def __call__(self, answer: Transcript, judge: str | None, context: Context) -> Score:
        return self.grade(answer.item.label, answer.reply, answer.item.choices, context.language)

    def grade(self, label: str, reply: str, choices: Sequence[str] = (), language: str | None = None) -> Score:
        text = _visible(reply)
        if not text:
            return Score(0.0, status=Status.EMPTY)
        numbers = _number_reader(text, language)
        for rule in self._rules_for(label):
            reading = committed_answer(text, rule.reader(choices, numbers))
            if reading.answer is None:
                continue
            if reading.hedged and not rule.label_lists_several(reading.answer, label):
                break
            same = rule.same(reading.answer, label, numbers)
            return Score(float(bool(same)), extracted=reading.answer, unsettled=same is None and self.may_be_unsettled)
        return Score(0.0, status=Status.REFUSED if is_refusal(text) else Status.UNPARSED)


def read_number(text: str, language: str | None = None) -> str | None:
    """The canonical form (`1450`, `0.25`, `1/3`, `25%`) of a text that is one number and perhaps a unit."""
    if len(text) > MAX_ANSWER_LENGTH:
        return None
    number = _number_reader(text, language).quantity(plain(text))
    return str(number) if number else None


def _visible(reply: str) -> str:
    return plain_characters(without_reasoning(reply)).strip()


def _number_reader(text: str, language: str | None) -> NumberReader:
    return NumberReader(convention_for(text, language), language)
