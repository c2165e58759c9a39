"""The plan of the banks. A slot's kind and topic depend on its position alone, never on `size`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from examboard.hashing import pick, shuffled
from examboard.vocabulary import Kind


@dataclass(frozen=True)
class Slot:
    index: int
    generator: str
    kind: Kind


def plan(size: int, generators: Sequence[str], kinds: Mapping[Kind, float]) -> list[Slot]:
    """Banks hold a fifth more than their share, to allow for invalid items and unequal weights."""
    per_bank = math.ceil(6 * size / (5 * len(generators)))
    given: Counter[Kind] = Counter()
    slots = []
    for index in range(per_bank):
        # Sainte-Laguë's rule keeps every prefix of a bank close to the mix.
        kind = max(Kind, key=lambda kind: kinds.get(kind, 0) / (2 * given[kind] + 1))
        given[kind] += 1
        slots += [Slot(index, generator, kind) for generator in sorted(generators)]
    return slots


def topic_for(slot: Slot, attempt: int, topics: Sequence[str]) -> str:
    """Each round covers every topic once, in an order of its own, so that no topic is tied to one kind."""
    round_number, place = divmod(slot.index, len(topics))
    return shuffled(topics, "topic", slot.generator, round_number)[(place + attempt) % len(topics)]


def skill_for(slot: Slot, attempt: int, skills: Sequence[str]) -> str | None:
    return pick(skills, "skill", slot.generator, slot.index, attempt) if skills else None
