"""The plan of the banks. A slot's kind and topic depend on its position alone, never on `size`."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from examboard.hashing import pick, shuffled
from examboard.vocabulary import Kind


@dataclass(frozen=True)
class Slot:
    index: int
    generator: str
    kind: Kind


def _bank_size(size: int, generators: int) -> int:
    """Banks hold a fifth more than their share, to allow for invalid items and unequal weights."""
    return math.ceil(6 * size / (5 * generators))


def _next_kind(kinds: Mapping[Kind, float], given: Counter[Kind]) -> Kind:
    """Sainte-Laguë's rule keeps every prefix of a bank close to the mix."""
    return max(Kind, key=lambda kind: kinds.get(kind, 0) / (2 * given[kind] + 1))


def plan(size: int, generators: Sequence[str], kinds: Mapping[Kind, float]) -> Iterator[Slot]:
    given: Counter[Kind] = Counter()
    for index in range(_bank_size(size, len(generators))):
        kind = _next_kind(kinds, given)
        given[kind] += 1
        yield from (Slot(index, generator, kind) for generator in sorted(generators))


def kind_counts(size: int, generators: int, kinds: Mapping[Kind, float]) -> Counter[Kind]:
    """What `plan` gives one bank, without going through it: all but the last few slots follow the weights."""
    slots = _bank_size(size, generators)
    settled = max(0, slots - len(Kind))
    given = Counter({kind: int(settled * weight / sum(kinds.values())) for kind, weight in kinds.items()})
    while given.total() < slots:
        given[_next_kind(kinds, given)] += 1
    return +given


def topic_for(slot: Slot, attempt: int, topics: Sequence[str]) -> str:
    """Each round covers every topic once, in an order of its own, so that no topic is tied to one kind."""
    round_number, place = divmod(slot.index, len(topics))
    return shuffled(topics, "topic", slot.generator, round_number)[(place + attempt) % len(topics)]


def skill_for(slot: Slot, attempt: int, skills: Sequence[str]) -> str | None:
    return pick(skills, "skill", slot.generator, slot.index, attempt) if skills else None
