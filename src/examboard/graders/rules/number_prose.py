"""Find the one number that a sentence asserts, leaving out its working and its circumstances."""

import re
from collections.abc import Sequence

from examboard.graders.rules.cleaning import plain
from examboard.graders.rules.number_hedges import OPERATOR_AFTER, hedge_between_numbers
from examboard.graders.rules.numerals import Convention, Quantity, find_quantities, same_quantity
from examboard.graders.rules.phrases import BECAUSE, FILLER, IS, NOT, NOT_AFTER, OR, PERHAPS, WRONG, any_word, caseless
from examboard.graders.rules.reading import Reading

EXPLANATION = caseless(rf"{BECAUSE}|,? \bas (?=[a-z\d]+ )|,? \b(?:i\.e|that is)\b| - (?=[a-z]{{2}})|—|;")
ASIDE = caseless(rf"(?:(?<=[\w$%€.] )(?<! or )(?<! is )|(?<=[^\x00-\x7f√π]))\((?!{OR}|{PERHAPS})[^()]*\)")

_OPERATOR_BEFORE = re.compile(
    r"(?:\d (?:times|plus|minus|divided by)|[+*×÷^/<≤≥√±]|(?<![-=])>|\\[a-z]+\{?|[\d)%] ?[-x:]) ?\(?$"
)
_NOT_A_VALUE_AFTER = re.compile(r"(?:st|nd|rd|th)\b|[xyn]\b| ?(?:\\(?:pi|sqrt)|[π√])")
_ATTRIBUTE_AFTER = re.compile(r"-[a-z]")  # a 3-day trip
_DENIED_BEFORE = caseless(
    rf"(?:{NOT}(?: (?:be|equal|to|exactly|think|it's|it|is))*|{WRONG}|≠|!="
    r"|\b(?:than|at least|at most|up to|between)|(?:^|is |: )(?:over|under|above|below)) ?$"
)
_DENIED_AFTER = caseless(rf"[^\d,.;]{{0,12}}?(?:{NOT_AFTER}|\b(?:is|was|would be) (?:{WRONG}|not\b|too\b))")
_CIRCUMSTANCE_BEFORE = caseless(
    any_word(
        r"(?<!total )(?<!sum )(?<!profit )(?<!cost )(?<!average )of|for|(?<!results )in|after|over|per|from"
        "|(?<!left )with|on|during|within|across|among|all|the|these|those|each|every|step|question|day|week"
        "|year|für|nach|pour|en|para|por|за|для"
    )
    + r"(?: [a-z]+ing)? $"
)
_RESULT_BEFORE = caseless(
    rf"(?:{IS}|\b(?:are|was|were|be|comes? to|totals?|total of|gets?|gives?|beträgt|ergibt|sind)|:)"
    rf"(?: |{FILLER}){{0,4}}$"
)
_UNDECIDED = caseless(f"{OR}|{PERHAPS}")
_ENCLOSURE = re.compile(r"""[()"“”]""")
_SECOND_NUMBER = caseless(rf"(?:{OR}|{PERHAPS}) \([-$]{{0,2}}\d")
_PREMISE = caseless(r"\W*(?:(?:if|suppose|let|first|next)\b[^,=]*$|check|verif)|.*\?$")
_MAX_NUMBERS = 12


def asserted_number(sentence: str, bold: Sequence[str], convention: Convention) -> Reading | None:
    """The sentence's one result, looked for in bold, after the last equals sign, and after words such as "is"."""
    if _PREMISE.match(sentence):
        return None
    if not _SECOND_NUMBER.search(sentence):
        sentence = ASIDE.sub("", sentence)
    main_clause = EXPLANATION.split(sentence)[0]
    if "=" not in sentence and any(is_asserted(main_clause, each) for each in find_quantities(main_clause, convention)):
        sentence = main_clause
    sentence = _ENCLOSURE.sub("", sentence) if _UNDECIDED.search(sentence) else sentence
    found = list(find_quantities(sentence, convention))[-_MAX_NUMBERS:]
    if _UNDECIDED.search(sentence) or len(found) == 2 or not re.search("[a-z]{2}", sentence):
        for each in found:
            if hedge := hedge_between_numbers(sentence[each.start :], convention):
                return hedge

    last_equals = max(sentence.rfind("="), sentence.rfind("≈"))
    asserted = [each for each in found if is_asserted(sentence, each)]
    results = [each for each in asserted if each.start > last_equals]
    emphasised = {str(each) for part in bold for each in find_quantities(plain(part), convention)}
    for shortlist in (
        [each for each in asserted if str(each) in emphasised],
        results[:1] if last_equals >= 0 else results,
        [each for each in results if not _is_circumstance(sentence, each)],
        [each for each in results if _RESULT_BEFORE.search(_before(sentence, each))],
    ):
        if shortlist and all(same_quantity(shortlist[0], other) for other in shortlist):
            return Reading(str(shortlist[0]))
    return None


def is_asserted(sentence: str, found: Quantity) -> bool:
    """Whether a number stands for itself: not an operand, a coefficient, a bound or a value denied."""
    before = _before(sentence, found)
    return not (
        _OPERATOR_BEFORE.search(before)
        or _DENIED_BEFORE.search(before)
        or any(after.match(sentence, found.end) for after in (OPERATOR_AFTER, _DENIED_AFTER, _NOT_A_VALUE_AFTER))
    )


def _is_circumstance(sentence: str, found: Quantity) -> bool:
    return bool(_CIRCUMSTANCE_BEFORE.search(_before(sentence, found)) or _ATTRIBUTE_AFTER.match(sentence, found.end))


def _before(sentence: str, found: Quantity) -> str:
    return sentence[max(0, found.start - 30) : found.start]
