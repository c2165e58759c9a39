"""Comparing an answer with a label. None means that rules cannot tell."""

import re

from examboard.graders.rules.cleaning import plain
from examboard.graders.rules.expressions import is_expression, is_list, same_expression
from examboard.graders.rules.number_reader import NumberReader
from examboard.graders.rules.number_words import with_digits
from examboard.graders.rules.numerals import Quantity, same_quantity
from examboard.graders.rules.reading import MAX_ANSWER_LENGTH
from examboard.graders.rules.text_reader import denies, restatements, same_words, truth_value

_PLAIN_NUMBERS = NumberReader(language="en")
_BARE_NUMBER = re.compile(r"(?!0\d)-?\$?[\d.,]+(?:/\d+|%)?|-?\d+(?:, ?-?\d+)+")
_FORMULA = re.compile(r"[\\^=√π]|^[(\[].*,|\d[a-z]? ?\+ ?\w|^-?\d+[ixy]$")


def same_letter(answer: str, label: str, numbers: NumberReader = _PLAIN_NUMBERS) -> bool:
    return answer.strip(" ().").upper() == label.strip(" ().").upper()


def same_number(answer: str, label: str, numbers: NumberReader = _PLAIN_NUMBERS) -> bool | None:
    """Compare two numbers or formulas, both already in plain notation."""
    if answer == label or max(len(answer), len(label)) > 2 * MAX_ANSWER_LENGTH:
        return answer == label
    return _same_mathematics(_unboxed(answer), _unboxed(label))


def same_text(answer: str, label: str, numbers: NumberReader = _PLAIN_NUMBERS) -> bool | None:
    """Compare two short texts. `numbers` reads an answer that is a number."""
    if answer == label or max(len(answer), len(label)) > 2 * MAX_ANSWER_LENGTH:
        return answer == label
    answer, label = _unboxed(answer), _unboxed(label)
    verdicts = [_same_text(form, label, numbers) for form in restatements(answer)]
    if any(verdicts) or any(same_words(answer, form) for form in _label_forms(label)):
        return True
    return False if verdicts[0] is False or denies(answer, label) else None


def is_mathematics(label: str) -> bool:
    """Whether a label is a bare number or a formula, whatever kind its item was given."""
    label = _unboxed(label[: 2 * MAX_ANSWER_LENGTH])
    return bool(_BARE_NUMBER.fullmatch(label) or (_FORMULA.search(label) and _may_be_parsed(label)))


def is_words(label: str) -> bool:
    """Whether a label has no number or formula in it, as a few of MATH's have not."""
    label = _unboxed(label[: 2 * MAX_ANSWER_LENGTH])
    return not re.search(r"\d", label) and not is_expression(label) and _quantity(label) is None


def _unboxed(text: str) -> str:
    return re.sub(r"^\\boxed\{(.*)\}$", r"\1", plain(text))


def _label_forms(label: str) -> list[str]:
    """A label such as "deoxyribonucleic acid (DNA)" is met without its gloss too."""
    return [label[: gloss.start()]] if (gloss := re.search(r"(?<=\w\w) \([^()]+\)$", label)) else []


def _quantity(text: str, numbers: NumberReader = _PLAIN_NUMBERS) -> Quantity | None:
    return numbers.quantity(re.sub(r"^[a-zA-Z] ?= ?", "", text))


def _same_mathematics(answer: str, label: str) -> bool:
    one, two = _quantity(answer), _quantity(label)
    if one and two and (same_quantity(one, two) or not (is_list(answer) and is_list(label))):
        return same_quantity(one, two)
    first, second = (
        str(number) if number and not is_list(text) else text for number, text in ((one, answer), (two, label))
    )
    if not all(map(_may_be_parsed, (first, second))):
        return same_words(answer, label)
    return same_expression(first, second)


def _may_be_parsed(text: str) -> bool:
    text = re.sub(r",? (?:or|and) ", ", ", text)
    return is_expression(text) or bool(re.fullmatch(r"[-\d., /%]+|[a-zA-Z]", text))


def _same_text(answer: str, label: str, numbers: NumberReader) -> bool | None:
    if answer == label:
        return True
    if (truth := truth_value(label)) is not None and " " not in label and truth_value(answer) is not None:
        return truth == truth_value(answer)
    if (same := _same_measurement(answer, label, numbers)) is not None:
        return same
    if is_mathematics(label) and _may_be_parsed(answer):
        return same_expression(answer, label)
    return same_words(answer, label) or None


def _same_measurement(answer: str, label: str, numbers: NumberReader) -> bool | None:
    """None unless both are numbers in one unit: 5 km may be 5000 m, and "5 May" and "007" are names."""
    answer, label = (text if re.search(r"\d", text) else with_digits(text, "en") for text in (answer, label))
    two = None if re.match(r"0\d|\d+ [A-Z][a-z]{2}", label) else _quantity(label)
    if not two or not (one := _quantity(answer, numbers)):
        return None
    units = _unit(answer), _unit(label)
    return same_quantity(one, two) if not all(units) or units[0] == units[1] else None


def _unit(text: str) -> str:
    after = re.search(r"(?<=\d)[^\d]*$", re.sub(r"\^.*", "", text))
    return re.sub(r"[\s.}]|s$", "", after[0].lower()) if after else ""
