"""Find the option that prose points to, among those it discusses and rejects."""

import re
from collections.abc import Sequence

from examboard.graders.rules.options import CONTINUES_AS_WORD, LATIN, Options
from examboard.graders.rules.phrases import (
    AND,
    ANSWER,
    BECAUSE,
    IS,
    NOT,
    NOT_AFTER,
    OPTION,
    OR,
    THEREFORE,
    WRONG,
    caseless,
)
from examboard.graders.rules.reading import NO_ANSWER, Reading

LISTED = re.compile(r"(?m)^[-* ]{0,3}(?:[Oo]ption )?\(?([A-Z])[.):] ")

_CAPITAL = re.compile(rf"(?<![{LATIN}\d\\_^°'-])[A-Z](?![{LATIN}\d^_+(]|-\w|'[a-z])")
_NAMED_BEFORE = caseless(rf"(?:{OPTION}|{ANSWER}) ?\(?$")
_BRACKET_BEFORE = re.compile(rf"(?<![{LATIN}])\($")
_CHOSEN_BEFORE = caseless(
    rf"(?:{IS}|{THEREFORE}|\b(?:it's|choose|chose|pick|select|go(?:ing)? with|say|guess|leaves|leaving|wähle"
    r"|choisis|elijo)|:|→|->)[ ,]{0,2}\(?$"
)
_CHOSEN_AFTER = caseless(rf"$|[.,;:!)]| [-(]| ?{BECAUSE}|[^\x00-\x7f]")
_ENDORSED_AFTER = caseless(
    r"\)?(?: ?\([^()]{1,60}\)|, [^,]{1,60},)? (?:is|seems|must be|would be|ist|est|es) (?:the |die |la )?"
    r"(?:only |most |also )?(?:correct|right|best|answer|true|accurate|appropriate|richtig|bonne)"
    r"|\)? ?(?:[이가] 정답|が正[解し]|是?正确)"
)
_PAIRED_BEFORE = caseless(rf"(?-i:\b[A-Z])\)? (?:{OR}|{AND}) \(?$")
_SHORTLIST = caseless(
    r"^(?:between|among|(?:out )?of|looking at|comparing|after \w+ing)\b[^.]{0,80}?(?:and|or) \(?[A-Z]\)?, "
)
_TICK = caseless(r"[✓✔✅]|(?:[-—:(.]|\bis) ?(?:correct|right)\b")
_CLAUSE_BREAK = caseless(rf"[;—]|,(?! ?(?:and |or )?\(?(?-i:[A-Z])\b)|{THEREFORE}|{BECAUSE}|\bwhile\b")
_REJECTED_BEFORE = caseless(rf"{NOT}|{WRONG}|\bunlike\b")
REJECTED_AFTER = caseless(rf"(?<!, ){NOT}(?! ?\(?(?-i:[A-Z])\b)|{NOT_AFTER}|{WRONG}")
_OPERAND_BEFORE = re.compile(r"[-+*×/^] ?$")


def endorsed_letters(sentences: Sequence[str], options: Options) -> set[str]:
    """The letters in "B is correct". "B or C is correct" endorses both."""
    letters = set()
    for sentence in filter(_ENDORSED_AFTER.search, sentences):
        for found in _capitals(sentence, options):
            before = sentence[: found.start()]
            if _ENDORSED_AFTER.match(sentence, found.end()) and not _is_rejected_before(before):
                letters.add(found[0])
                if pair := _PAIRED_BEFORE.search(before[-20:]):
                    letters.add(pair[0][0])
    return letters


def ticked_letters(text: str, options: Options) -> set[str]:
    """The options marked as right in a list that goes through them all."""
    return {
        found[1]
        for line in text.splitlines()
        if (found := LISTED.match(line)) and found[1] in options.letters and _TICK.search(line)
    }


def letter_pointed_to(sentence: str, options: Options) -> Reading | None:
    """The one letter that the sentence picks without rejecting it. Several such letters are no answer."""
    sentence = _SHORTLIST.sub("", sentence)
    kept = [each for each in _capitals(sentence, options) if not _is_rejected(sentence, *each.span())]
    if not any(_is_pointed_to(sentence, each) for each in kept):
        return None
    return Reading(kept[0][0]) if len({each[0] for each in kept}) == 1 else NO_ANSWER


def text_pointed_to(sentence: str, options: Options) -> Reading | None:
    """The one option whose text the sentence uses without rejecting it. "Dark red" is not "red"."""
    if sentence.count("=") > 1:
        return None  # working, which may pass through any option's value
    spans = [
        (letter, *found.span())
        for letter, text in options.texts.items()
        if (option := text.rstrip(".")).lower() in sentence.lower() and (len(option) > 1 or option.isdigit())
        for found in re.finditer(
            rf"(?i)(?<![{LATIN}\d.-]){re.escape(option)}(?![{LATIN}\d]|[.,/]\d| ?[-+*×=/^] )", sentence
        )
    ]
    letters = {
        letter
        for letter, start, end in spans
        if not any(left <= start and end <= right and right - left > end - start for _, left, right in spans)
        and not _is_rejected(sentence, start, end)
        and not _OPERAND_BEFORE.search(sentence[:start])
    }
    return Reading(letters.pop()) if len(letters) == 1 else None


def _capitals(sentence: str, options: Options) -> list[re.Match[str]]:
    """The option letters in a sentence, without the article "A" and the pronoun "I"."""

    def is_word(found: re.Match[str]) -> bool:
        is_named = _NAMED_BEFORE.search(sentence[max(0, found.start() - 20) : found.start()])
        return found[0] in "AI" and not is_named and bool(CONTINUES_AS_WORD.match(sentence, found.end()))

    return [found for found in _CAPITAL.finditer(sentence) if found[0] in options.letters and not is_word(found)]


def _is_pointed_to(sentence: str, found: re.Match[str]) -> bool:
    before, after = sentence[max(0, found.start() - 30) : found.start()], sentence[found.end() :]
    if (
        after.startswith(" remains")
        or _NAMED_BEFORE.search(before)
        or (_BRACKET_BEFORE.search(before) and after.startswith(")"))
    ):
        return True
    return bool(_CHOSEN_BEFORE.search(before) and _CHOSEN_AFTER.match(after))


def _is_rejected_before(before: str) -> bool:
    clause = _CLAUSE_BREAK.split(before[-80:].replace("thing but", "thing except"))[-1]
    return bool(_REJECTED_BEFORE.search(clause))


def _is_rejected(sentence: str, start: int, end: int) -> bool:
    after = _CLAUSE_BREAK.split(sentence[end : end + 80])[0]
    return _is_rejected_before(sentence[:start]) or bool(REJECTED_AFTER.search(after))
