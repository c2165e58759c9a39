"""Telling apart the code pages in which Windows and older Macs save text.

`charset_normalizer` often takes short Western text for Baltic or Central European, and Chinese for Korean.
So each reading is scored by how much of it is spelt with the everyday letters of one language that uses
that code page, and the library is asked only when no reading is.
"""

import re
from collections import Counter
from functools import cache

_WESTERN = ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áâãàçéêíóôõú", "àèéìíòóù", "åäöé", "æøåé", "áðéíóúýþæö")
# Commonest first, which settles ties.
_LATIN = {
    "cp1252": _WESTERN,
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
    "cp1254": ("âçğıİîöşüû",),
    "mac_roman": _WESTERN,
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž", "äõöüšž"),
    "cp850": _WESTERN,
}
# The byte ranges in which each national standard put its punctuation and its commonest characters.
_EAST_ASIAN = {
    "cp949": rb"[\xa1-\xa3\xb0-\xc8][\xa1-\xfe]",
    "gb18030": rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98].",
    "euc_jp": rb"[\xa1-\xa5\xb0-\xcf][\xa1-\xfe]",
    "cp950": rb"[\xa1-\xc6].",
}
_OTHER = ("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8_r", "cp866")
_PUNCTUATION = "‘’“”„«»–—…•·°±×÷€£¥¢§©®™µ²³¼½¾¿¡ºª´‰\xa0\xad"
_BETWEEN_LETTERS = "’–—…·×\xa0\xad"
_RUN = re.compile(r"([A-Za-z]?)([^\x00-\x7f]+)(?=([A-Za-z]?))")
_GOOD_FIT = 0.9


def likeliest_code_page(sample: bytes) -> str | None:
    texts = {page: text for page in (*_LATIN, *_EAST_ASIAN) if (text := _decoded(sample, page))}
    latin = {page: _latin_fit(texts[page], _LATIN[page]) for page in _LATIN if page in texts}
    # English borrows names from many languages, so the commonest page need not fit quite the best.
    latin["cp1252"] = latin.get("cp1252", -1) + 0.03
    asian = {page: _east_asian_fit(texts[page], page) for page in _EAST_ASIAN if page in texts}
    for fits in (latin, asian):
        if fits and fits[best := max(fits, key=fits.__getitem__)] >= _GOOD_FIT:
            return best
    if "cp1252" in texts and _latin_fit(texts["cp1252"], ("".join(_WESTERN),)) >= 0.7:
        return "cp1252"
    return _ask_library(sample)


def _decoded(sample: bytes, page: str) -> str | None:
    try:
        return sample.decode(page)
    except UnicodeDecodeError:
        return None


def _latin_fit(text: str, alphabets: tuple[str, ...]) -> float:
    """The share of characters beyond ASCII that stand where one language could put them."""
    letters: Counter[str] = Counter()
    punctuation = total = 0
    for before, run, after in _RUN.findall(text):
        total += len(run)
        in_word = bool(before or after)
        for character in run if len(run) <= 3 else "":
            if character in _PUNCTUATION:
                stray = before and after and character not in _BETWEEN_LETTERS
                punctuation += not stray and (len(run) == 1 or in_word or set(run) <= set(_PUNCTUATION))
            elif (in_word or len(run) == 1) and not (before.islower() and character.isupper()):
                letters[character] += 1
    spelt = max(sum(letters[letter] for letter in set(each + each.upper())) for each in alphabets)
    return (spelt + punctuation) / max(total, 1)


def _east_asian_fit(text: str, page: str) -> float:
    counts = Counter(character for character in text if not character.isascii())
    return sum(count for character, count in counts.items() if _is_common(character, page)) / counts.total()


@cache
def _is_common(character: str, page: str) -> bool:
    return bool(re.fullmatch(_EAST_ASIAN[page], character.encode(page, errors="replace"), re.DOTALL))


def _ask_library(sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    words = b" ".join(word for word in re.split(rb'[\s,;"]+', sample) if not word.isascii())
    best = from_bytes(words, cp_isolation=[*_OTHER, *_EAST_ASIAN, *_LATIN], threshold=0.4).best()
    return best.encoding if best else None
