"""Read a short text answer, and compare it with a label as far as rules can."""

import re
import unicodedata
from collections.abc import Sequence

from examboard.graders.rules import phrases
from examboard.graders.rules.cleaning import plain
from examboard.graders.rules.phrases import caseless
from examboard.graders.rules.reading import (
    MAX_ANSWER_LENGTH,
    NO_ANSWER,
    Reading,
    closing_sentences,
    sentences,
    without_filler,
)

_QUOTES = "\"'“”„«»「」『』"
_FINAL_STOP = re.compile(r"(?:[.。,; ]|(?<= )[✓✔✅\U0001f300-\U0001faff]|(?<=[^\W\d])!){1,9}$")
_ARTICLE = re.compile(r"^(?:(?:the|an?|der|die|das|le|la|les|el|los|las|il) (?=\w\w)|l')")
_POLITE_ENDING = re.compile(r"(?<=.)(?:입니다|이에요|예요|이다|です|である| है)$")
_ABOUT_THE_ANSWER = caseless(
    r"(?:based|consistent|correct|derived|supported|because|as follows|below|found|given|not|let's|let me"
    r"|(?:well[- ]|widely )?known|\w+ed (?:by|from|on|in))\b"
)
_EXPLANATION = caseless(rf",? ?{phrases.BECAUSE}(?=.)| [-—] |—|, (?:as|not|who|but not)\b")
_HEDGE = caseless(
    rf"(?<=.)(?!(?-i:[OU])(?![a-zA-Z])){phrases.OR}(?![-'])(?=.)|[,.(;] ?(?:but |though )?{phrases.PERHAPS}"
)
_PREAMBLE = caseless(r"(?:sure|certainly|of course|okay|ok|well|hmm+|(?:good|great) question)\W*$")
_WORKING = caseless(r"(?:let|first|step|we|to|i need|the question|1\.)\b|.*:$")
_COPULA = caseless(
    phrases.any_word(
        r"(?<=[a-z]{2}ed )(?<!based )(?:by|in|at|on)|(?<=written )by|is|are|was|were|it's|would be|called"
        "|known as|named|ist|sind|war|heißt|est|sont|c'est|es|son|fue|é|è|adalah|это",
        "是|は|[은는] |: ",
    )
)
_APPOSITION = re.compile(r", (?:the|an?) [^,]*$")  # Jupiter, the fifth planet
_DEFINITE = caseless(r" (?:the|correct|my|die|der|das|l[ae]|el)\b")
_TRUTH = {
    **dict.fromkeys(("yes", "true", "ja", "oui", "sí", "sim", "да", "是", "はい", "예", "네"), True),
    **dict.fromkeys(("no", "false", "nein", "non", "não", "нет", "否", "いいえ", "아니요", "아니오"), False),
}


class TextReader:
    """The `Reader` for short text items."""

    def whole(self, text: str) -> Reading | None:
        return None  # any words could be an answer, so the other methods decide

    def marked(self, text: str) -> Reading | None:
        text = without_filler(text).rstrip(".! ")
        is_name = re.fullmatch(r"(?!I\b|Yes|No\b|OK)(?:[A-Z\d][\w'-]* ?){1,4}", text)
        return Reading(text) if is_name and not phrases.ABSTENTION.search(text.lower()) else None

    def value(self, text: str) -> Reading | None:
        return None if re.search(r"(?i)answer(?: is|:)", text) else self._short(plain(text))

    def opening(self, text: str) -> Reading | None:
        return None if _ABOUT_THE_ANSWER.match(text) and len(text.split()) > 1 else self._short(text)

    def conclusion(self, text: str, bold: Sequence[str]) -> Reading | None:
        parts = [part for part in closing_sentences(text) if not _PREAMBLE.match(part)]
        if not parts or parts[-1].endswith("?"):
            return None
        if len(parts) > 1 and phrases.SECOND_GUESS.match(parts[-1]):
            return NO_ANSWER
        emphasised = [part for part in bold if not part.endswith(":")]
        if len(emphasised) == 1:
            sentence = next((part for part in parts if emphasised[0].rstrip(".") in part), None)
            if sentence and not phrases.NEGATION.search(sentence) and not _HEDGE.search(sentence):
                return self._short(plain(emphasised[0]))
        ends_on_a_line_of_its_own = text.endswith(f"\n{parts[-1]}") and len(parts[-1].split()) <= 3
        answers_last = phrases.CONCLUDES.match(parts[-1]) or _WORKING.match(parts[0]) or len(text) > MAX_ANSWER_LENGTH
        return self._short(plain(parts[-1] if answers_last or ends_on_a_line_of_its_own else parts[0]))

    def _short(self, text: str) -> Reading | None:
        """The first sentence, without its explanation, quotation marks or final stop."""
        text = text.lstrip(":>•, ")
        first, *later = sentences(text) or [text]
        answer = _FINAL_STOP.sub("", _FINAL_STOP.sub("", _EXPLANATION.split(first)[0] or first).strip(_QUOTES + " "))
        if answer.endswith(":") or not any(unicodedata.category(character)[0] in "LNS" for character in answer):
            return None
        if phrases.REFUSAL.search(first.lower()) or (later and phrases.SECOND_GUESS.match(later[0])):
            return NO_ANSWER
        return Reading(answer, hedged=bool(_HEDGE.search(answer) or phrases.ABSTENTION.search(answer.lower())))


def _words(text: str) -> str:
    """Lower-case words without article or punctuation. Signs that change a meaning (C++, -5, 3.5) stay."""
    text = _POLITE_ENDING.sub("", text.casefold().replace("&", " and ").strip(_QUOTES + " .。"))
    text = re.sub(r"(?<=\d)[.,:/](?=\d)|(?<!\w)-(?=\d)|(?<=\w)-$|[#%]|(?<=\d)!", lambda sign: f"\0{ord(sign[0])}", text)
    text = _ARTICLE.sub("", text).replace("'", "").replace(".", "")
    return " ".join("".join(" " if unicodedata.category(each)[0] == "P" else each for each in text).split())


def _unaccented(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each))


def same_words(first: str, second: str) -> bool:
    """Whether two texts differ only in case, articles, punctuation, spacing or accents left off."""
    one, two = _words(first), _words(second)
    if not one or not two:
        return first == second
    if one.isascii() or two.isascii():  # one side left the accents off; two different accents are two words
        one, two = _unaccented(one), _unaccented(two)
    gaps = r"(?<!\d) | (?!\d)"
    return re.sub(gaps, "", one) == re.sub(gaps, "", two)


def truth_value(text: str) -> bool | None:
    """What "Yes", "False" or "No, it does not" comes to."""
    return _TRUTH.get(re.split(r"[,.!;、]", text.casefold())[0].strip())


def restatements(answer: str) -> list[str]:
    """The answer, then without its gloss, then the two sides of "The capital is Paris"."""
    unglossed = re.sub(r" \([^()]*\)", "", answer)
    forms = [answer, unglossed, without_filler(unglossed)]
    if not phrases.NEGATION.search(unglossed):
        for clause in (unglossed, _APPOSITION.sub("", unglossed)):
            subject, *complements = _COPULA.split(clause)
            if any(len(middle.split()) > 1 for middle in complements[:-1]):
                continue  # two statements, and either may be the answer
            if complements:
                forms.append(without_filler(complements[-1]))
            if not complements or _DEFINITE.match(complements[0]):
                forms.append(subject)
    return [form.strip() for form in dict.fromkeys(forms)]


def denies(answer: str, label: str) -> bool:
    """Whether the answer is the label with a "not" before it."""
    return len(sides := re.split(f"(?i){phrases.NOT}", answer)) > 1 and same_words(sides[-1].strip(), label)
