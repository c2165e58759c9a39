"""Read written numbers exactly: separators, fractions, powers of ten, scale words and percentages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, localcontext
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache

from examboard.graders.rules.phrases import DOT_GROUPING_LANGUAGE, SPACE_GROUPING_LANGUAGE, any_word, caseless

MAX_DIGITS = 400


class Convention(Enum):
    """How a language writes a thousand and a half. It matters only for forms such as `1,450` and `1.450`."""

    POINT = auto()  # 1,000.5
    COMMA = auto()  # 1.000,5
    SPACE = auto()  # 1 000,5
    UNKNOWN = auto()  # as POINT, but `3,5` is a decimal


@dataclass(frozen=True)
class Quantity:
    """An exact number, and where it stands in its text."""

    value: Fraction
    percent: bool = False
    start: int = 0
    end: int = 0

    def __str__(self) -> str:
        return _written(self.value) + ("%" if self.percent else "")


_SCALES = {
    "hundred": 2,
    "thousand|tausend|mil|mila|тыс(?:\\.|яч[аи]?)?|ribu|nghìn|हज़ार|हजार|ألف|آلاف": 3,
    "lakhs?|लाख": 5,
    "millions?|millionen|mio\\.?|mill[oó]n(?:es)?|milh(?:ão|ões)|milion[ei]|miljoen|млн|миллион\\w{0,2}|juta"
    "|triệu|milyon|مليون": 6,
    "crores?|करोड़": 7,
    "billion|bn|milliard(?:e|en|s)?|mrd\\.?|mil millones|bilh(?:ão|ões)|miliard[oi]|miljard|млрд"
    "|миллиард\\w{0,2}|مليار": 9,
    "trillion|billionen": 12,
}
_SCALE = caseless(
    " ?(?:" + "|".join(f"({any_word(words)})" for words in reversed(_SCALES)) + ")"
)  # largest first, so that "mil millones" is not "mil"
_SCALE_POWERS = [*reversed(_SCALES.values())]
_DOZEN = " dozen"
_AND_A_HALF = " and a half"
_MONEY_SCALE = re.compile(r"[kKMB]\b")
_MONEY_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9}
_MYRIAD_POWERS = {
    **dict.fromkeys("十십", 1),
    **dict.fromkeys("百백", 2),
    **dict.fromkeys("千천", 3),
    **dict.fromkeys("万萬만", 4),
    **dict.fromkeys("亿億억", 8),
    **dict.fromkeys("兆조", 12),
}
_MYRIAD = f"[{''.join(_MYRIAD_POWERS)}](?![米克瓦卡帕分각큼])"  # 千米 is a kilometre

_DIGITS = r"\d{1,3}(?:[ ']\d{3})+(?!\d)(?:(?:[.,]|\{[.,]\})\d+)?|\d+(?:(?:[.,]|\{[.,]\})\d+)*|(?<![\w.)])\.\d+"
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿])"
_NUMBER = re.compile(
    rf"(?P<sign>(?<![\w)}}%])-(?: (?=\\frac))?|(?i:minus|negative|moins|menos|минус) |负"
    r"|マイナス|마이너스 ?)?"
    rf"(?P<currency>{CURRENCY} ?)?(?P<late_sign>(?<![\w)}}%])-)?(?P<percent_first>%|百分之)?"
    r"(?<![A-Za-z\d_^])(?<![_^]\{)(?<!\^\{-)(?<!\^-)(?:"
    r"(?:(?P<whole>\d+)(?: ?(?=\\)| (?:and )?(?=\d+/\d)))?"
    rf"(?:\\frac ?(?:\{{ ?(?P<top>-?(?:{_DIGITS})) ?\}}|(?P<top_digit>\d)) ?"
    rf"(?:\{{ ?(?P<bottom>-?(?:{_DIGITS})) ?\}}|(?P<bottom_digit>\d))"
    rf"|(?P<over>{_DIGITS}) ?/ ?(?P<under>-?(?:{_DIGITS})))"
    r"|(?P<parts>\d+) ?(?:分之|分の|분의) ?(?P<taken>\d+)"
    rf"|(?P<myriads>(?:(?:{_DIGITS})(?:{_MYRIAD})+ ?)+(?:\d{{1,4}}(?!\d))?)"
    rf"|(?P<digits>{_DIGITS})(?:\.?\\overline\{{(?P<repeating>\d+)\}})?"
    r"(?:(?:[eE]| ?(?:[x×*·]|\\times|\\cdot) ?10 ?\^ ?[{(]?)(?P<power>[-+]?\d+)(?:(?<![eE]\d)[})])?)?"
    r")"
)
_PERCENT = caseless(
    " ?(?:%|"
    + any_word(
        "per ?cent|prozent|pour ?cent|por ciento|por cento|per cento|procent|процент\\w{0,2}",
        "퍼센트|パーセント",
    )
    + ")"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")  # the second is Indian
_DECIMAL_COMMA = re.compile(r"\d\.\d{3},[\d-]|(?<![\d,.(\[{])\d+,\d\d?(?![\d,)\]}])")


@lru_cache(maxsize=64)
def convention_of(language: str) -> Convention:
    """How the language writes numbers, according to CLDR."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol, get_group_symbol

    code = language.strip().replace("_", "-")
    for attempt in (code, code.partition("-")[0]):
        try:
            locale = Locale.parse(attempt, sep="-")
        except (ValueError, UnknownLocaleError):
            continue
        if get_decimal_symbol(locale) != ",":
            return Convention.POINT
        # Austria and Portugal prescribe a space, but people there write a dot as their neighbours do.
        dotted = "." in {get_group_symbol(locale), get_group_symbol(locale.language)}
        return Convention.COMMA if dotted else Convention.SPACE
    return Convention.UNKNOWN


def convention_for(text: str, language: str | None) -> Convention:
    """The exam's convention, or else the one that the text's own words and other numbers show."""
    if language and (convention := convention_of(language)) is not Convention.UNKNOWN:
        return convention
    text = text[-2000:]
    if not re.search(r"\d[.,]\d{3}(?!\d)", text) or re.search(r"(?i)\b(?:the|is|of|and)\b", text):
        return Convention.UNKNOWN
    if SPACE_GROUPING_LANGUAGE.search(text):
        return Convention.SPACE
    if DOT_GROUPING_LANGUAGE.search(text) or _DECIMAL_COMMA.search(text):
        return Convention.COMMA
    return Convention.UNKNOWN


def find_quantities(text: str, convention: Convention) -> Iterator[Quantity]:
    """The numbers in a short text. Dates, versions and fractions over zero are passed over."""
    position = 0
    while found := _NUMBER.search(text, position):
        position = found.end()
        try:
            value = _value(found, convention)
        except (ValueError, ZeroDivisionError):
            continue
        if text.startswith(_AND_A_HALF, position):
            value, position = value + Fraction(1, 2), position + len(_AND_A_HALF)
        if text.startswith(_DOZEN, position):
            value, position = value * 12, position + len(_DOZEN)
        if scale := _SCALE.match(text, position):
            value, position = value * 10 ** _SCALE_POWERS[(scale.lastindex or 1) - 1], scale.end()
        elif found["currency"] and (scale := _MONEY_SCALE.match(text, position)):
            value, position = value * 10 ** _MONEY_POWERS[scale[0]], scale.end()
        if percent := _PERCENT.match(text, position):
            position = percent.end()
        sign = -1 if found["sign"] or found["late_sign"] else 1
        yield Quantity(sign * value, bool(percent or found["percent_first"]), found.start(), position)


def _value(found: re.Match[str], convention: Convention) -> Fraction:
    """The unsigned value of a match of `_NUMBER`, before any scale word."""
    if len(found[0]) > MAX_DIGITS or abs(int(found["power"] or 0)) > MAX_DIGITS:
        raise ValueError("too large")
    if found["myriads"]:
        return _myriads(found["myriads"], convention)
    if found["digits"]:
        value = _decimal(found["digits"], convention)
        if repeating := found["repeating"]:
            places = len(found["digits"].partition(".")[2])
            value += Fraction(int(repeating), (10 ** len(repeating) - 1) * 10**places)
        return value * Fraction(10) ** int(found["power"] or 0)
    top = found["top"] or found["top_digit"] or found["over"] or found["taken"]
    bottom = found["bottom"] or found["bottom_digit"] or found["under"] or found["parts"]
    return int(found["whole"] or 0) + _decimal(top, convention) / _decimal(bottom, convention)


def _decimal(digits: str, convention: Convention) -> Fraction:
    """The value of digits whose points and commas may be decimal marks or group separators."""
    if digits.startswith("-"):
        return -_decimal(digits[1:], convention)
    if digits.isdigit():
        return Fraction(int(digits))
    if "{.}" in digits or " " in digits or "'" in digits:  # then what remains can only be a decimal mark
        return Fraction(re.sub(r"[ '{}]", "", digits.replace(",", "" if "." in digits else ".")))
    digits = digits.replace("{,}", ",")
    marks = re.findall(r"[.,]", digits)
    whole, mark, decimals = digits.rpartition(marks[-1])
    if len(set(marks)) == 2:
        if mark in whole or not _GROUPED.fullmatch(whole.replace(marks[0], "_")):
            raise ValueError("not a number")
        return Fraction(f"{whole.replace(marks[0], '')}.{decimals}")
    comma_is_decimal = convention in {Convention.COMMA, Convention.SPACE}
    may_group = convention is Convention.COMMA if mark == "." else not comma_is_decimal
    if _GROUPED.fullmatch(digits.replace(mark, "_")) and (may_group or len(marks) > 1):
        return Fraction(digits.replace(mark, ""))
    if len(marks) > 1:
        raise ValueError("a date, a version or a list")
    return Fraction(f"{whole}.{decimals}")


def _myriads(text: str, convention: Convention) -> Fraction:
    """The value of `3万5千` or `1억 2000만`: powers up to a thousand build a section, and larger ones multiply it."""
    total = section = pending = Fraction(0)
    for token in re.findall(r"[\d.,]+|\S", text):
        if (power := _MYRIAD_POWERS.get(token)) is None:
            pending = _decimal(token, convention)
        elif power < 4:
            section, pending = section + pending * 10**power, Fraction(0)
        else:
            multiplier = section + pending
            total = total + multiplier * 10**power if multiplier else total * 10**power
            section = pending = Fraction(0)
    return total + section + pending


def decimal_places(value: Fraction) -> int | None:
    """How many decimals write the value exactly, or None when they never end."""
    denominator, counts = value.denominator, []
    for prime in (2, 5):
        count = 0
        while denominator % prime == 0:
            denominator, count = denominator // prime, count + 1
        counts.append(count)
    return max(counts) if denominator == 1 else None


def _written(value: Fraction) -> str:
    if not decimal_places(value):
        return str(value)
    with localcontext(prec=5 * MAX_DIGITS):
        return f"{Decimal(value.numerator) / value.denominator:f}"


def is_rounding(short: Fraction, exact: Fraction, *, endless: bool = False) -> bool:
    """Whether `short` is `exact` correctly rounded, to enough digits that it cannot be another answer.

    A value whose decimals never end has to be rounded, so three significant digits do. Any other needs
    four, and two decimals.
    """
    places = decimal_places(short)
    if not places:
        return False
    significant = len(str(abs(short * 10**places)))
    enough = significant >= 3 if endless or decimal_places(exact) is None else significant >= 4 and places >= 2
    return enough and abs(short - exact) * 2 * 10**places <= 1


def same_quantity(first: Quantity, second: Quantity) -> bool:
    """Whether two numbers are equal, or one rounds the other. 25% is 0.25, and also 25, as labels omit the sign."""
    pairs = [(first.value, second.value)]
    if first.percent != second.percent:
        percentage, other = (first, second) if first.percent else (second, first)
        pairs.append((percentage.value / 100, other.value))
    return any(one == two or is_rounding(one, two) or is_rounding(two, one) for one, two in pairs)
