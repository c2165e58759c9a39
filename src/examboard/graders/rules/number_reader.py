"""Read a number, or a mathematical expression, out of an answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from examboard.graders.rules import phrases
from examboard.graders.rules.cleaning import plain
from examboard.graders.rules.expressions import is_expression, tidy
from examboard.graders.rules.number_hedges import hedge_between_numbers
from examboard.graders.rules.number_prose import ASIDE, EXPLANATION, asserted_number, is_asserted
from examboard.graders.rules.number_words import spelled_in_any_language, with_digits
from examboard.graders.rules.numerals import CURRENCY, Convention, Quantity, find_quantities, same_quantity
from examboard.graders.rules.phrases import caseless
from examboard.graders.rules.reading import NO_ANSWER, Reading, closing_sentences, first_sentence, without_filler

_DIGIT = re.compile(r"\d")
_DEGREES = re.compile(r" ?(?:\^ ?\{? ?\\circ ?\}?|\\degree)")
_SPACED_MINUS = re.compile(r"^- (?=[\d\\$])")
_ROUNDED = re.compile(r",? (?:which )?(?:rounds|rounded|is rounded)(?: up| down)? to (?=\$?\d)")
_TOLERANCE = re.compile(r" ?\+/- ?[\d.]+")
_CURRENCY_CODE = re.compile(rf"^(?:USD|EUR|GBP|CHF|INR|JPY|Rs\.?|Rp\.?|{CURRENCY} (?=-)) ?")
_UNIT_WORD = r"(?:[^\W\d_]|[\u0900-\u0dff\u0e00-\u0e7f°$€£¥₹₩₽₺₪฿'\"])++(?:\^\{?-?\d\}?)?\.?"
_UNIT = re.compile(rf"(?:,-|[ /·-]{{0,3}}{_UNIT_WORD}){{0,4}}")
_NOT_A_UNIT = caseless(
    rf"^(?-i:[a-fijknp-rt-z])$|\bpi\b|π|{phrases.OR}|{phrases.NEGATION.pattern}|{phrases.PERHAPS}|以上|以下|이상|이하"
    r"|(?<![a-z] )\b(?:squared|cubed)|\b(?:than|factorial|plus|minus|thirds?|fifths?|half|is|are)\b"
)
_DECORATION = " .,;:。\"'“”«»「」✓✔✅"
_NAME = re.compile(r"^(?:[^\W\d][\w ]{0,25}|\\[a-z]{2,9})(?:_\{?\w{1,9}\}?)? ?= ?")
_EQUALS = re.compile(r"(?<![<>!])=(?!>)|\bequals\b")
_ROUGHLY = re.compile(r"≈|\\approx")
_EXACT_FORM = re.compile(r"\\(?:frac|sqrt|pi)|[√π]|^\d+/\d+$")
_UNKNOWN = re.compile(r"(?<![a-zA-Z\\])[a-z](?![a-zA-Z(])")
_TRAILING_UNIT = re.compile(r"(?: [a-zA-Z]{2,20}){1,3}(?:\^\{?\d\}?)?$")
_LATEX_OR_POWER = re.compile(r"[\\^√π]|^[(\[]")
_NOT_THE_VALUE = caseless(
    r" ?(?:\w+ )?(?:more|less|fewer|greater|larger|smaller|higher|lower) than\b| digits? long"
    r"|\\|[a-z]\b|\)?[(!_]"
)
_GLOSSED_NUMBER = re.compile(r".*[\d%}] \([^()]*\)")
_BREAKS_OFF = re.compile(r"\w \w+$|[,:]$")
_LIST_MARKER = re.compile(r"^(?:[-*•]|\d\d?[.)]) ")
_PRONOUN_ONE = caseless(r"\b(?:no|the|this|that|which|any|each) one\b|\bone (?:of|can|could|might|must|would)\b")
_BEFORE_EXPRESSION = re.compile(r"^.*(?:[a-zA-Z]{2} (?:is|are|equals|be|gets?|to|of)|:) ")


@dataclass(frozen=True)
class NumberReader:
    """The `Reader` for number items. Its answer is a plain number or a LaTeX expression."""

    convention: Convention = Convention.UNKNOWN
    language: str | None = None

    def quantity(self, text: str) -> Quantity | None:
        """The number, when the text is one number and perhaps a unit."""
        text = _trimmed(text).lstrip("+= \"'“«「").rstrip(_DECORATION)
        while text[:1] + text[-1:] in {"()", "[]", "{}", "<>"} and not re.search(r"\d, ?-?\d", text):
            text = text[1:-1].strip()
        text = _TOLERANCE.sub("", _CURRENCY_CODE.sub("", text))
        if not _DIGIT.search(text):
            text = self._spelled(text)
        found = next(find_quantities(text, self.convention), None)
        return found if found and found.start == 0 and _is_unit(text[found.end :]) else None

    def whole(self, text: str) -> Reading | None:
        found = self.quantity(_NAME.sub("", text))
        return Reading(str(found)) if found else None

    marked = whole

    def value(self, text: str) -> Reading | None:
        return self.opening(plain(text))

    def opening(self, text: str) -> Reading | None:
        text = _ROUNDED.sub(" ≈ ", _trimmed(text))
        if reading := self.whole(text):
            return reading
        if not _DIGIT.search(text):
            text = with_digits(_PRONOUN_ONE.sub("it", text), self.language or "en")
        if hedge := hedge_between_numbers(text, self.convention):
            return hedge
        sentence = first_sentence(text).rstrip(" .。")
        if not is_expression(sentence) or _GLOSSED_NUMBER.fullmatch(sentence):
            sentence = ASIDE.sub("", sentence)
        clause = EXPLANATION.split(sentence)[0].strip(" .,")
        return self._calculation(clause) or self._leading_number(clause)

    def conclusion(self, text: str, bold: Sequence[str]) -> Reading | None:
        closing = [plain(sentence) for sentence in closing_sentences(text)[-2:]]
        if not closing:
            return None
        if len(closing) > 1 and self._answers_first(text, closing[-1]):
            return self.opening(plain(text[:200].replace("\n", ". ")))
        if len(text) < 200 and not _DIGIT.search(text):
            closing[-1] = with_digits(_PRONOUN_ONE.sub("it", closing[-1]), self.language or "en")
        is_afterthought = not phrases.NEGATION.search(closing[-1]) and not _BREAKS_OFF.search(closing[-1])
        if is_afterthought and not _DIGIT.search(closing[-1]):
            closing = closing[:-1] or closing
        if len(closing) > 1 and phrases.SECOND_GUESS.match(closing[-1]):
            return NO_ANSWER
        sentence = _DEGREES.sub("°", _LIST_MARKER.sub("", closing[-1]))
        ending = _BEFORE_EXPRESSION.sub("", sentence).rstrip(".")
        if _LATEX_OR_POWER.search(ending) and is_expression(ending) and not phrases.NEGATION.search(sentence):
            return self.opening(ending)
        return asserted_number(sentence, bold, self.convention)

    def _answers_first(self, text: str, last: str) -> bool:
        """Whether the reply gives its number and then explains. A leading "1." only starts a list."""
        if re.match(r"\W*1[.)] ", text) or phrases.CONCLUDES.match(last) or self.whole(last):
            return False
        first = plain(first_sentence(text[:200]))
        return bool(_DIGIT.search(first) and self.quantity(first))

    def _spelled(self, text: str) -> str:
        if len(text) > 120:
            return text
        for language in dict.fromkeys((self.language or "en", "en")):
            if (digits := with_digits(text, language)) != text:
                return digits
        return text if self.language else spelled_in_any_language(text)

    def _calculation(self, clause: str) -> Reading | None:
        """An expression as it stands, or the result of working such as `12 + 7 = 19`."""
        exact, *approximations = (side.strip() for side in _ROUGHLY.split(clause))
        if approximations and not _EXACT_FORM.search(exact):
            exact = approximations[-1]
        *working, result = (side.strip() for side in _EQUALS.split(exact))
        if _is_equation(working) and is_expression(exact):
            return Reading(tidy(exact))
        if working and (leading := self.quantity(working[0])):
            last = self.quantity(result)
            is_miscalculated = last and _EXACT_FORM.search(working[0]) and not same_quantity(leading, last)
            return Reading(str(last if is_miscalculated else leading))
        if reading := self.whole(result):
            return reading
        if _LATEX_OR_POWER.search(result):
            result = _TRAILING_UNIT.sub("", result)
        if is_expression(result) and not result.startswith(("<", ">", "≤", "≥")) and not result.endswith("/0"):
            return Reading(tidy(exact if len(working) == 1 and is_expression(exact) else result))
        return self._leading_number(result) if working else None

    def _leading_number(self, clause: str) -> Reading | None:
        clause = clause.lstrip("\"'“«「([")
        found = next(find_quantities(clause, self.convention), None)
        if found and found.start == 0 and is_asserted(clause, found):
            return None if _NOT_THE_VALUE.match(clause, found.end) else Reading(str(found))
        return None


def _trimmed(text: str) -> str:
    return without_filler(_DEGREES.sub("°", _SPACED_MINUS.sub("-", text)))


def _is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text)) and not _NOT_A_UNIT.search(text)


def _is_equation(working: Sequence[str]) -> bool:
    """Whether the answer is an equation, as `2x + y = 4` and `x = 1, y = 2` are, and `x = 4` is not."""
    if any(", " in side for side in working[1:]):
        return True
    return len(working) == 1 and len(working[0]) > 1 and bool(_UNKNOWN.search(working[0]))
