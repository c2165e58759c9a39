"""Turn number words into digits, with the spellings that Unicode's CLDR gives for each language."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import product

_SMALL_NUMBERS = (*range(100), *range(200, 1000, 100))
_THOUSANDS = (100, 1000, 10**6, 10**9)
_SCALES = {
    **dict.fromkeys(("zh", "yue", "ja", "ko"), (100, 1000, 10**4, 10**8)),
    **dict.fromkeys(("hi", "ne"), (100, 1000, 10**5, 10**7)),
}
# Forms that occur only inside larger numbers, or that CLDR does not list.
_VARIANTS = {"zh": {"两": 2, "兩": 2, "萬": 10**4}, "es": {"ciento": 100}, "pt": {"cento": 100}, "fr": {"cents": 100}}
# Tried in turn on an answer that is nothing but a word, when the exam's language is not known.
_COMMON_LANGUAGES = ("en", "zh", "es", "fr", "de", "pt", "ru", "it", "ja", "ko", "nl", "ar", "hi", "tr")
_ALSO_ENGLISH = frozenset({"null", "once", "on", "due", "elf", "bin", "cent", "cents", "seize", "sept", "million"})
_UNSPACED = frozenset({"zh", "ja", "th", "yue"})
_JOINERS = {"en": "and", "de": "und", "nl": "en", "fr": "et", "es": "y", "pt": "e", "it": "e", "ar": "و"}
_WORD = re.compile(r"[^\s\d.,;:!?()\[\]{}\"'$%/=。、-]+")
_LONGEST_NUMBER = 14  # words

_PARTS = "half third quarter fifth sixth seventh eighth ninth tenth"
_DENOMINATORS = {name: size for size, name in enumerate(_PARTS.split(), 2)} | {"fourth": 4, "halve": 2}
_ENGLISH_FRACTION = re.compile(rf"(?<!and )\b(\d+|an?)[ -]({'|'.join(_DENOMINATORS)})s?\b(?! \w)", re.IGNORECASE)
_ENGLISH_ARTICLE = re.compile(r"\ba (?=hundred|thousand|million|billion|dozen)", re.IGNORECASE)
_ENGLISH_POINT = re.compile(r"(\d) point ((?:\d ?)*\d)")


def with_digits(text: str, language: str) -> str:
    """The text with each run of number words replaced by its digits."""
    language = re.split("[-_]", language.lower())[0]
    if not _lexicon(language):
        return text
    if language in _UNSPACED:
        return _run_pattern(language).sub(lambda run: str(_value(run[0], language) or run[0]), text)
    if language == "en":
        text = _ENGLISH_ARTICLE.sub("one ", text)
    words = list(_WORD.finditer(text))
    pieces, position, index = [], 0, 0
    while index < len(words):
        start, length = words[index].start(), 1
        if number := _longest_number(text, words[index : index + _LONGEST_NUMBER], language):
            value, length = number
            pieces += [text[position:start], str(value)]
            position = words[index + length - 1].end()
        index += length
    text = "".join([*pieces, text[position:]])
    return _english_compounds(text) if language == "en" else text


def spelled_in_any_language(text: str) -> str:
    """The digits of a short text that is only a number, if the common languages agree on which."""
    if len(text) > 40 or text.count(" ") > 2 or text.lower() in _ALSO_ENGLISH:
        return text
    stem = re.sub(r"(?:です|입니다|[个個개명])$", "", text)
    values = {digits for language in _COMMON_LANGUAGES if stem and (digits := _value(stem, language))}
    return values.pop() if len(values) == 1 else text


def _longest_number(text: str, words: list[re.Match[str]], language: str) -> tuple[int, int] | None:
    """The value of the longest run of words at the start that makes one number, and how many words it has."""
    longest = None
    for length, word in enumerate(words, 1):
        if length > 1 and word[0].lower() == _JOINERS.get(language):
            continue
        if (value := _value(text[words[0].start() : word.end()], language)) is not None:
            longest = (int(value), length)
        elif longest is None or length > longest[1] + 2:  # "quatre-vingt" is only the start of a number
            break
    return longest


def _english_compounds(text: str) -> str:
    text = _ENGLISH_POINT.sub(lambda found: f"{found[1]}.{found[2].replace(' ', '')}", text)
    text = re.sub(r"(?i)^half\W*$", "1/2", text)
    return _ENGLISH_FRACTION.sub(
        lambda found: str(Fraction(int(found[1]) if found[1].isdigit() else 1, _DENOMINATORS[found[2].lower()])),
        text,
    )


def _normalised(words: str) -> str:
    return re.sub(r"[\s\u00ad\u200b-]", "", words.lower()).replace("一十", "十")


@lru_cache(maxsize=128)
def _lexicon(language: str) -> dict[str, int]:
    """The value of each of the language's number words, or nothing if CLDR lacks the language."""
    from unicode_rbnf import RbnfEngine

    if language not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(language)
    lexicon = dict(_VARIANTS.get(language, {}))
    scales = _SCALES.get(language, _THOUSANDS)
    for number in (*_SMALL_NUMBERS, *scales):
        for spelling in map(_normalised, engine.format_number(number).text_by_ruleset.values()):
            lexicon.setdefault(spelling, number)
    # "two millions" gives "millions", which a language may inflect by the number before it.
    for count, scale in product((1, 2, 5), scales):
        counts = sorted((word for word, value in lexicon.items() if value == count), key=len, reverse=True)
        for spelling in map(_normalised, engine.format_number(count * scale).text_by_ruleset.values()):
            word = spelling.removeprefix(next(filter(spelling.startswith, counts), spelling))
            lexicon.setdefault(word, scale)
    lexicon.pop("", None)
    return lexicon


@lru_cache(maxsize=128)
def _run_pattern(language: str) -> re.Pattern[str]:
    characters = "".join(sorted(set("".join(_lexicon(language)))))
    return re.compile(f"(?<!\\d)[{re.escape(characters)}]{{1,40}}")


@lru_cache(maxsize=128)
def _token_pattern(language: str) -> re.Pattern[str]:
    words = "|".join(map(re.escape, sorted(_lexicon(language), key=lambda word: (-len(word), word))))
    joiner = _JOINERS.get(language, "(?!)")
    # Looking one word ahead keeps "ciento sesenta" from starting with "cientos".
    return re.compile(f"({words})(?=$|{words}|{joiner})|(?<=.){joiner}(?=.)")


def _value(words: str, language: str) -> str | None:
    """The digits of words that make exactly one number: "twenty one", but not "one two"."""
    lexicon, tokens, words = _lexicon(language), _token_pattern(language), _normalised(words)
    if words in lexicon:
        return str(lexicon[words])
    terms: list[int] = []
    position = 0
    while position < len(words):
        if not (token := tokens.match(words, position)):
            return None
        position = token.end()
        if token[1] and not _add_term(terms, lexicon[token[1]], zero_is_filler=language in _UNSPACED):
            return None
    return str(sum(terms)) if terms else None


def _add_term(terms: list[int], term: int, *, zero_is_filler: bool) -> bool:
    """Add the next word's value to the terms of a number, and say whether it can follow them."""
    if term == 0 and terms:
        return zero_is_filler
    if term >= 100 and str(term).rstrip("0") == "1":
        multiplier = 0
        while terms and terms[-1] < term:
            multiplier += terms.pop()
        term *= multiplier or 1
    # A term fits only into the zeros that end the one before it.
    if terms and (terms[-1] == 0 or terms[-1] % 10 ** len(str(term))):
        return False
    terms.append(term)
    return True
