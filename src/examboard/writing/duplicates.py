"""Finding exact and near duplicates without comparing all pairs.

Two items can only be duplicates if they have the same document, image, numbers and negation. Unless their wording is
the same, they also need the same answer. MinHash finds the likely pairs among those, and their words decide.
"""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from examboard.kinds import kind_of
from examboard.records import Item
from examboard.wording import negated, wording

# Pairs that share three fifths of their words meet in at least one band 99.5% of the time.
_BANDS, _ROWS = 12, 2
_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=(_BANDS * _ROWS, 1), dtype=np.uint64) * 2 + 1
# Items on one template all fall into a few buckets, which would bring all pairs back.
_FULL_BUCKET = 8
_SIMILAR, _SIMILAR_IF_OPEN = 0.6, 0.8
_STEM = 6
_FILLERS = """a an the of is are was were do does did to in on for by at as it its that this which what and be
has have called known please
der die das den dem des ein eine einer eines ist sind von zu im und welche welcher welches wird
le la les un une de du est el los las es en"""
_FILLER_WORDS = frozenset(_FILLERS.split())
_TOKEN = re.compile(r"(?=([぀-ヿ一-鿿]{2}))|((?:(?![぀-ヿ一-鿿])\w)+(?:[-+#]\w*)*)")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*|(?<!\w)-(?=\d)|[+*/^=<>%×÷]| - ")


@dataclass(frozen=True, slots=True)
class Signature:
    """What is compared of an item."""

    exact: int
    buckets: tuple[int, ...]
    words: frozenset[str]
    # Capitalised words and codes. A question about another name is another question.
    names: frozenset[str]
    has_answer: bool

    @classmethod
    def of(cls, item: Item) -> "Signature":
        tokens = [pair or word for pair, word in _TOKEN.findall(item.question)]
        named = [not word.isalpha() or (place > 0 and word != word.lower()) for place, word in enumerate(tokens)]
        stems = [word.casefold() if name else _stem(word.casefold()) for word, name in zip(tokens, named, strict=True)]
        kept = [name or word.casefold() not in _FILLER_WORDS for word, name in zip(tokens, named, strict=True)]
        words = frozenset(stem for stem, keep in zip(stems, kept, strict=True) if keep)
        names = frozenset(stem for stem, name in zip(stems, named, strict=True) if name)
        has_answer = kind_of(item).is_voted and bool(item.label)
        answer = wording(item.in_words(item.label)) if has_answer else None
        about = item.document, item.image, None if item.grader else item.spec
        block = _hash(about, sorted(_FIGURE.findall(item.question)), negated(item.question), answer)
        codes = np.array([zlib.crc32(word[:_STEM].encode()) for word in words] or [0], dtype=np.uint64)
        least = (_MULTIPLIERS * (codes + 1)).min(axis=1).reshape(_BANDS, _ROWS)
        buckets = (least[:, 0] ^ (least[:, 1] >> 1) ^ np.uint64(block)).tolist()
        # A stem such as "Which of these is true?" is another question with other options.
        options = sorted(map(wording, item.choices)) if item.choices and len(words) < 3 else None
        return cls(_hash(about, wording(item.question), options), tuple(buckets), words, names, has_answer)

    def resembles(self, other: "Signature") -> bool:
        ours = self._beyond(other)
        shared = len(self.words) - len(ours)
        if ours & self.names or not shared or (theirs := other._beyond(self)) & other.names:
            return False
        similarity = shared / (shared + len(ours) + len(theirs))
        # With no answer to go by, one word put for another may be the whole point.
        return similarity >= _SIMILAR if self.has_answer else similarity >= _SIMILAR_IF_OPEN and not (ours and theirs)

    def _beyond(self, other: "Signature") -> set[str]:
        """Our words that the other lacks. A name is stemmed where it opens a sentence, so both forms match."""
        stems = {_stem(name) for name in other.names}
        plain = other.words - other.names
        return {
            word
            for word in self.words - other.words
            if (_stem(word) not in plain if word in self.names else word not in stems)
        }


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:s|ing|ed)$", "", word)[:_STEM]


def _hash(*parts: object) -> int:
    return int.from_bytes(blake2b(repr(parts).encode(errors="replace"), digest_size=8).digest())


class Seen:
    """A set of signatures, in which `in` also finds a near duplicate."""

    def __init__(self) -> None:
        self._exact: set[int] = set()
        self._buckets: dict[int, list[Signature]] = defaultdict(list)

    def __contains__(self, signature: Signature) -> bool:
        if signature.exact in self._exact:
            return True
        near = {id(other): other for bucket in signature.buckets for other in self._buckets.get(bucket, ())}
        return any(map(signature.resembles, near.values()))

    def add(self, signature: Signature) -> None:
        self._exact.add(signature.exact)
        for bucket in signature.buckets:
            if len(self._buckets[bucket]) < _FULL_BUCKET:
                self._buckets[bucket].append(signature)
