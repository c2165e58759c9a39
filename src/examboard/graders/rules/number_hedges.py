"""Tell several numbers offered at once from one number that is restated or explained."""

import re

from examboard.graders.rules.numerals import Convention, find_quantities, same_quantity
from examboard.graders.rules.phrases import AND, FILLER, OR, PERHAPS, THEREFORE, caseless
from examboard.graders.rules.reading import NO_ANSWER, Reading

OPERATOR_AFTER = re.compile(
    r" ?(?:[+*×÷^=<>]|\\(?:times|cdot|div)|[-x/] ?[$\d(]|[-/] *$)|:\d"
    r"| (?:(?:times|plus|minus|divided by) \$?\d|squared|cubed|factorial)"
)

_ENCLOSED_NUMBER = re.compile(r"""(?:^|(?<=[^\d%] ))[("“]([-$]{0,2}\d[\d.,/]*%?)[)"”]""")
_PREAMBLE = caseless(r"(?:(?:either|between|from|entweder|soit) )?(?:[a-z] ?= ?)?")
_BETWEEN_NUMBERS = caseless(
    rf"(?P<unit>[^\d,.;(|]{{0,25}}?)(?:[ ,.;(]|{THEREFORE}|\b(?:al)?though\b){{0,6}}"
    rf"(?:(?P<choice>{OR}|{PERHAPS})|(?P<list>{AND}|[、,;|])|(?P<range>\b(?:to|bis|à)\b|[-~〜到至]))"
    rf"(?:[ ,]|{PERHAPS}|{FILLER}|{AND}|\bit(?:'s| is)\b|\b[a-z] ?=){{0,8}}"
)
_OPEN_ENDED = caseless(r" ?(?:\+(?! ?[\w\\(])|(?:\w+ )?or (?:more|less|fewer|higher|lower|above|below)\b)")
_MIXED_UNITS = caseless(r" ?(?:hours?|hrs?|h|minutes?|min|feet|ft|pounds?|lbs?),? (?:and )?\d+ ?(?:min|sec|in|o[uz])")
_WORKING = caseless(rf"(?! ?(?:,|{OR}|{AND}))[^.;]{{0,30}}=")
_CONDITION = caseless(rf"{OR}|\w+ing\b|if\b|when\b")
_CONJUNCTION = caseless(f"{OR}|{AND}")
_ALGEBRA = re.compile(r"[a-z]\b| ?\\")


def hedge_between_numbers(text: str, convention: Convention) -> Reading | None:
    """What to make of a text that opens with a range, a bound or different numbers side by side."""
    text = _PREAMBLE.sub("", _ENCLOSED_NUMBER.sub(r"\1", text), count=1)
    quantities = find_quantities(text, convention)
    first = next(quantities, None)
    if first is None or first.start > 0:
        return None
    if _OPEN_ENDED.match(text, first.end) or _MIXED_UNITS.match(text, first.end):
        return NO_ANSWER
    offered = [first]
    for following in quantities:
        between = _BETWEEN_NUMBERS.fullmatch(text, offered[-1].end, following.start)
        if not between or not _is_alternative(between, text[following.end :]):
            break
        if between["range"]:
            is_subtraction = between[0] == " - " and following.value < first.value
            return None if is_subtraction else NO_ANSWER
        offered.append(following)
    if all(same_quantity(first, other) for other in offered):
        return None
    return Reading(", ".join(map(str, offered)), hedged=True)


def _is_alternative(between: re.Match[str], rest: str) -> bool:
    """Whether the next number is a rival answer, unlike those in "2 hours or 120 minutes" and "19, 7 of them red"."""
    if _WORKING.match(rest) or _ALGEBRA.match(rest):
        return False
    unit = between["unit"].strip().lower()
    next_unit = re.split(r"[.,;)。]|\d", rest)[0].strip().lower()
    if between["choice"]:
        return not unit or not next_unit or unit[:3] == next_unit[:3] or bool(_CONDITION.match(next_unit))
    if between["list"] and "it" in between[0][len(unit) :]:
        return False
    if between["list"]:
        return unit == next_unit or bool(_CONJUNCTION.fullmatch(next_unit)) or not (unit or " " in next_unit)
    return not unit and not OPERATOR_AFTER.match(rest)
