"""The options of a choice item, and the ways a reply may name one: letter, text, value or position."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

from examboard.graders.rules.cleaning import plain, plain_characters
from examboard.graders.rules.number_reader import NumberReader
from examboard.graders.rules.phrases import AND, ANSWER, BECAUSE, OPTION, OR, caseless

LATIN = "A-Za-zÀ-ɏ"
# After "A" or "I", what shows it to be an article or a pronoun.
CONTINUES_AS_WORD = caseless(rf" (?!{OR}|{AND}|{BECAUSE}|(?:is|as|seems|would be|but)\b)[a-z\d$\\]")
ENDING = re.compile(r"(?:입니다|이다|です|だ|である| है|'d[ıiuü]r)?[ .。!,;:\"'”»」)]{0,6}$")

# Look-alikes in Cyrillic and Greek, and the letters that other scripts number options with.
_ALPHABETS = {"АВСЕБГД": "ABCEBDE", "ΑΒΓΔΕ": "ABCDE", "أبجد": "ABCD", "অবচড": "ABCD"}
_FOREIGN_LETTERS = {
    foreign: latin for alphabet, letters in _ALPHABETS.items() for foreign, latin in zip(alphabet, letters, strict=True)
}
_INTRODUCTION = rf"(?i:(?:the |la |le |die |el |a |l')?(?:{OPTION}|{ANSWER})(?: choice)? ?:? ?)"
_LETTER = re.compile(
    rf"(?P<named>{_INTRODUCTION}|(?:la|die) (?=[A-Z]))?(?:[(\[{{<\"'“«「【]{{1,3}} ?)?"
    rf"(?P<letter>[A-Za-z](?![{LATIN}\d^_+]|-\w\w|'(?:m|d|s|ll|ve)\b|\.[a-z]\.)"
    rf"|[{''.join(_FOREIGN_LETTERS)}](?!\w))(?P<close> ?[)\]}}>\"'”»」】]{{1,3}}(?!d[ıiuü]r))?"
)
_LETTER_IN_BRACKETS = re.compile(rf" ?\({_INTRODUCTION}?([A-Z])\)")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ORDINAL = caseless(rf"(?:the )?({'|'.join(_ORDINALS)}) (?:option|choice|one|answer)\b")
_NUMBERED = caseless(rf"(?:{OPTION}) ?#?(\d\d?)\b|\((\d)\)|(\d) ?[번番]")
_PHRASE_END = caseless(rf"$|[.,;!](?!\d)| ?[(。、]| [-—] | ?(?:{OR}|{AND}|{BECAUSE})|입니다|です")
_OPENING_ARTICLE = caseless(r"^[\"'“«「]?(?:the )?")


@dataclass(frozen=True)
class Mention:
    """An option named at the start of a text."""

    letter: str
    rest: str
    enclosed: bool = False  # as in "(b)" and "option b", which cannot be ordinary words
    contradicted: bool = False  # its letter and its text are those of different options


def leading_letter(text: str) -> Mention | None:
    if not (found := _LETTER.match(text)):
        return None
    letter = _FOREIGN_LETTERS.get(found["letter"], found["letter"].upper())
    return Mention(letter, text[found.end() :], enclosed=bool(found["close"] or found["named"]))


def letter_in_brackets(text: str) -> str | None:
    found = _LETTER_IN_BRACKETS.match(text)
    return found[1] if found else None


class Options:
    """An item's options, looked up by text, value or position. Each look-up gives a letter, or None."""

    def __init__(self, choices: Sequence[str], numbers: NumberReader) -> None:
        self.letters = ascii_uppercase[: len(choices) or None]
        self._choices = dict(zip(self.letters, choices, strict=False))
        self._numbers = numbers

    @cached_property
    def texts(self) -> dict[str, str]:
        return {letter: plain(choice[:2000]) for letter, choice in self._choices.items()}

    def verbatim(self, text: str) -> str | None:
        """The option copied character for character, markup and all."""
        copies = (letter for letter, choice in self._choices.items() if plain_characters(choice).strip() == text)
        return next(copies, None)

    def with_text(self, text: str) -> str | None:
        """The one option that the whole text spells out, or whose number it gives."""
        if not (key := _key(text)):
            return None
        letters = (
            [letter for letter, option in self.texts.items() if option == text.rstrip(".")]
            or [letter for letter, option in self.texts.items() if _key(option) == key]
            or self._with_value(text)
        )
        # Two options that read the same are a fault of the item, not a hedge by the model.
        return letters[0] if len({self.texts[letter] for letter in letters}) == 1 else None

    def at_position(self, text: str) -> str | None:
        """The option in "the second one" or, unless the options are themselves numbers, in "option 2"."""
        if ordinal := _ORDINAL.match(text):
            index = _ORDINALS.index(ordinal[1].lower())
        elif (found := _NUMBERED.match(text)) and not any(re.match(r"\W?\d", each) for each in self.texts.values()):
            index = int(found[found.lastindex or 0]) - 1
        else:
            return None
        return self.letters[index] if 0 <= index < len(self.letters) else None

    def leading_text(self, text: str) -> Mention | None:
        """The longest option that the text begins with as a complete phrase."""
        text = _OPENING_ARTICLE.sub("", text)
        for letter, full in sorted(self.texts.items(), key=lambda pair: -len(pair[1])):
            option = _OPENING_ARTICLE.sub("", full).rstrip(".")
            is_letter = len(option) == 1 and option.isascii() and option.isalpha()
            if option and not is_letter and text[: len(option)].lower() == option.lower():
                rest = text[len(option) :].lstrip("\"'”»」")
                if _PHRASE_END.match(rest):
                    return Mention(letter, rest)
        return None

    def _with_value(self, text: str) -> list[str]:
        if not re.search(r"\d", text) or not (number := self._numbers.quantity(text)):
            return []
        return [
            letter
            for letter, option in self.texts.items()
            if re.search(r"\d", option[:30])
            and (value := self._numbers.quantity(option))
            and value.value == number.value
            and _same_unit(text, option)
        ]


def _key(text: str) -> str:
    """Text without its case, article, spaces, quotes or final stop."""
    text = ENDING.sub("", text.lstrip("\"'“«「( "), count=1).casefold()
    return re.sub(r"^(?:the|an?) (?!and |or )|(?<!\d) | (?!\d)", "", text)


def _same_unit(answer: str, option: str) -> bool:
    units = [re.sub(r"[\W\d_]|frac", "", text).lower().rstrip("s") for text in (answer, option)]
    return not all(units) or units[0] == units[1]
