"""Planning the banks as slots, one an item. A slot's form and topic depend on its position, never on `size`."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from examboard.hashing import digest, pick, shuffled
from examboard.kinds import FORMS

Name = TypeVar("Name", bound=str)


@dataclass(frozen=True)
class Slot:
    index: int
    generator: str
    form: str
    # Of an open question.
    level: str | None = None


def _bank_size(size: int, generators: int) -> int:
    """The slots in one bank: a fifth more than its share, to allow for invalid items and unequal weights."""
    return math.ceil(6 * size / (5 * generators))


def _take_turn(weights: Mapping[Name, float], given: Counter[Name]) -> Name:
    """Choose the next name by Sainte-Laguë's rule, which keeps every prefix of a bank close to the mix."""
    name = max(weights, key=lambda name: weights[name] / (2 * given[name] + 1))
    given[name] += 1
    return name


def plan(
    size: int, generators: Sequence[str], forms: Mapping[str, float], levels: Mapping[str, float]
) -> Iterator[Slot]:
    """Every generator's slots, lowest first. `forms` and `levels` are weights."""
    forms_given: Counter[str] = Counter()
    levels_given: Counter[str] = Counter()
    for index in range(_bank_size(size, len(generators))):
        form = _take_turn(forms, forms_given)
        level = _take_turn(levels, levels_given) if levels and FORMS[form].has_levels else None
        yield from (Slot(index, generator, form, level) for generator in sorted(generators))


def form_counts(size: int, generators: int, forms: Mapping[str, float]) -> Counter[str]:
    """What `plan` gives one bank, without going through it: all but the last few slots follow the weights."""
    slots = _bank_size(size, generators)
    settled = max(0, slots - len(forms))
    given = Counter({form: int(settled * weight / sum(forms.values())) for form, weight in forms.items()})
    while given.total() < slots:
        _take_turn(forms, given)
    return +given


def topic_for(slot: Slot, attempt: int, topics: tuple[str, ...]) -> str:
    """A slot's topic. Each round covers all topics in an order of its own, so that none is tied to one kind."""
    round_number, place = divmod(slot.index, len(topics))
    return _round(topics, slot.generator, round_number)[(place + attempt) % len(topics)]


@lru_cache(maxsize=1024)
def _round(topics: tuple[str, ...], generator: str, number: int) -> list[str]:
    return shuffled(topics, "topic", generator, number)


def skill_for(slot: Slot, attempt: int, skills: Sequence[str]) -> str | None:
    return pick(skills, "skill", slot.generator, slot.index, attempt) if skills else None


def documents_for(slots: Iterable[Slot], documents: Sequence[str], seed: int) -> dict[Slot, tuple[str, int]]:
    """Each slot's document, and how many lower slots have it.

    A slot draws among the documents used least, by their names alone. Editing one therefore moves no slot, and
    adding one moves few.
    """
    lots = np.array([int(digest("document", name)[:16], 16) for name in documents], dtype=np.uint64)
    used, assigned = np.zeros(len(documents), dtype=int), {}
    for slot in slots:
        multiplier = np.uint64(int(digest(slot.generator, slot.index, seed)[:16], 16) | 1)
        chosen = int(np.argmax(np.where(used == used.min(), (lots * multiplier) | 1, 0)))
        assigned[slot] = documents[chosen], int(used[chosen])
        used[chosen] += 1
    return assigned
