"""Read which option a reply picks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from examboard.graders.rules import choice_prose
from examboard.graders.rules.cleaning import plain
from examboard.graders.rules.options import (
    CONTINUES_AS_WORD,
    ENDING,
    Mention,
    Options,
    leading_letter,
    letter_in_brackets,
)
from examboard.graders.rules.phrases import (
    AND,
    CONCLUDES,
    NOT_AFTER,
    OR,
    PERHAPS,
    SECOND_GUESS,
    THEREFORE,
    WRONG,
    caseless,
)
from examboard.graders.rules.reading import (
    MAX_ANSWER_LENGTH,
    NO_ANSWER,
    Reading,
    closing_sentences,
    first_sentence,
    without_filler,
)

_EITHER = caseless(r"^(?:either|both|entweder) ")
_JOINER = caseless(
    rf"(?:[ ,.;()]|{THEREFORE}|\b(?:al)?though\b){{0,6}}(?:(?P<choice>{OR}|{PERHAPS})|{AND}|[,;/、+|])"
    rf"(?:[ ,]|{OR}|{AND}|{PERHAPS}|\balso\b|\b(?:al)?though\b|\bbut\b|\bit(?:'s| is)\b){{0,8}}"
)
_PUNCTUATION = " .:-—(,"
_MORE_LETTERS = re.compile(r"(?: \(?[A-Z]\)?)+\.?")
_NEW_SUBJECT = re.compile(r" (?!(?:and|or|are (?:both |all )?correct|(?:is|are) (?:also|equally) (?!wrong|in))\b)[a-z]")
_WITHDRAWN = caseless(rf" ?(?:(?:is|was) (?:{WRONG}|not (?:the )?(?:correct|right|answer))|.? ?(?:{NOT_AFTER}))")
_VARIABLE = re.compile(r"[=(<>*]\S| [=<>] ")
_NEXT_PART = re.compile(r"[^()]{1,60}\([b-z]\)")  # "(a) 10 amp, (b) 25 amp" numbers the parts of an answer
_SET_OFF = re.compile(r"[.:,]| -|$| (?:because|or)\b")
_SHORT_REPLY = 400
_LIST_WINDOW = 5000


@dataclass(frozen=True)
class ChoiceReader:
    """The `Reader` for multiple-choice items. Its answer is an option's letter."""

    options: Options

    def whole(self, text: str) -> Reading | None:
        text = without_filler(text) or text
        mention = leading_letter(text)
        if mention and mention.letter in self.options.letters and ENDING.match(mention.rest):
            return Reading(mention.letter)
        if letter := self.options.with_text(text):
            return Reading(letter)
        if mention and self.options.with_text(mention.rest.lstrip(_PUNCTUATION)) == mention.letter:
            return Reading(mention.letter)
        return None

    marked = whole

    def value(self, text: str) -> Reading | None:
        """Read a JSON value as an option's text first, even when that is a letter, and then as a letter."""
        letter = self.options.verbatim(text.strip()) or self.options.with_text(plain(text))
        return Reading(letter) if letter else self.opening(plain(text))

    def opening(self, text: str) -> Reading | None:
        if reading := self.whole(text):
            return reading
        text = _EITHER.sub("", without_filler(text))
        if mention := self._leading(text):
            if mention.contradicted or self._offers_another(mention):
                return NO_ANSWER
            return None if _WITHDRAWN.match(mention.rest) else Reading(mention.letter)
        if re.fullmatch(rf"\(?[A-Z]\)?\.?|[{self.options.letters}]{{2,4}}\.?", text):
            return NO_ANSWER  # a letter that is not on offer, or several run together
        letter = None if SECOND_GUESS.search(text) else self.options.at_position(text)
        return Reading(letter) if letter else None

    def conclusion(self, text: str, bold: Sequence[str]) -> Reading | None:
        """Try a last line that is an option, then one that is endorsed, opens the reply, closes it or is in bold."""
        closing = [plain(sentence) for sentence in closing_sentences(text)]
        if not closing:
            return None
        lists_options = len(set(choice_prose.LISTED.findall(text[-_LIST_WINDOW:]))) > 1
        above, _, last_line = text[-MAX_ANSWER_LENGTH:].rstrip().rpartition("\n")
        ends_in_list = lists_options and choice_prose.LISTED.match(last_line) and not _is_set_apart(above, last_line)
        if not ends_in_list and (reading := self.whole(plain(last_line))):
            return reading

        endorsed = choice_prose.endorsed_letters(closing, self.options)
        if lists_options:
            endorsed |= choice_prose.ticked_letters(text[-_LIST_WINDOW:], self.options)
        concludes = CONCLUDES.match(closing[-1])
        if concludes and (reading := choice_prose.letter_pointed_to(closing[-1], self.options)):
            return reading
        if endorsed:
            return Reading(endorsed.pop()) if len(endorsed) == 1 else NO_ANSWER
        if not lists_options and (reading := self._answer_first(text)):
            return reading
        if ends_in_list or closing[-1].endswith("?"):
            return self._emphasised(bold)
        if len(closing) > 1 and SECOND_GUESS.match(closing[-1]):
            return NO_ANSWER
        return self._in_sentence(closing[-1], is_decisive=bool(concludes) or len(text) < _SHORT_REPLY) or (
            self._emphasised(bold)
        )

    def _in_sentence(self, sentence: str, *, is_decisive: bool) -> Reading | None:
        """The option named by its letter, or by its text if the sentence decides and is not mere working."""
        by_letter = choice_prose.letter_pointed_to(sentence, self.options)
        return by_letter or (choice_prose.text_pointed_to(sentence, self.options) if is_decisive else None)

    def _answer_first(self, text: str) -> Reading | None:
        line = plain(text[:MAX_ANSWER_LENGTH].lstrip().partition("\n")[0])
        mention = leading_letter(line)
        if mention and (mention.enclosed or _SET_OFF.match(mention.rest)):
            return None if choice_prose.REJECTED_AFTER.match(mention.rest.lstrip(_PUNCTUATION)) else self.opening(line)
        letter = self.options.with_text(first_sentence(line))
        return self.opening(line) if letter else None

    def _emphasised(self, bold: Sequence[str]) -> Reading | None:
        return self.whole(plain(bold[0])) if len(bold) == 1 else None

    def _leading(self, text: str) -> Mention | None:
        """The option that the text begins with, by its text, its letter or both."""
        if described := self.options.leading_text(text):
            return replace(described, contradicted=letter_in_brackets(described.rest) not in {None, described.letter})
        mention = leading_letter(text)
        if not mention or mention.letter not in self.options.letters:
            return None
        described = self.options.leading_text(mention.rest.lstrip(" .:-—(").removesuffix(")"))
        if described and not _JOINER.match(mention.rest):
            if self.options.texts[described.letter] == self.options.texts[mention.letter]:
                return replace(mention, rest=described.rest)
            if not _is_word(text, mention):
                return replace(mention, contradicted=True)
        return None if _is_word(text, mention) else mention

    def _offers_another(self, mention: Mention) -> bool:
        """Whether the option is followed by a rival, as in "B or C"."""
        if _MORE_LETTERS.fullmatch(mention.rest):
            return bool(set(mention.rest) & set(self.options.letters) - {mention.letter})
        joiner = _JOINER.match(mention.rest)
        other = joiner and self._leading(mention.rest[joiner.end() :])
        if not joiner or not other or other.letter == mention.letter:
            return False
        if choice_prose.REJECTED_AFTER.search(other.rest[:40].partition(",")[0]):
            return False
        return bool(joiner["choice"]) or not _NEW_SUBJECT.match(other.rest)


def _is_word(text: str, mention: Mention) -> bool:
    """Whether a leading letter is an article, a pronoun, a variable or the number of a part."""
    if mention.enclosed:
        return text.startswith("(a)") and bool(_NEXT_PART.match(mention.rest)) and not _JOINER.match(mention.rest)
    may_be_word = mention.letter in "AI" or text[0].islower()
    return bool((may_be_word and CONTINUES_AS_WORD.match(mention.rest)) or _VARIABLE.match(mention.rest))


def _is_set_apart(above: str, last_line: str) -> bool:
    """Whether a line such as "B. tin" repeats an option after the list, rather than ending the list."""
    letters = choice_prose.LISTED.findall(f"{above}\n{last_line}")
    return len(letters) > 1 and letters[-1] <= letters[-2]
