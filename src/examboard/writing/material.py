"""What the generators write from, and the part of it that one slot is given."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from examboard.documents.passages import Passage, title_of
from examboard.hashing import digest, shuffled
from examboard.kinds import FORMS
from examboard.records import Item
from examboard.writing.attributes import Attributes
from examboard.writing.slots import Slot, documents_for, skill_for, topic_for

_EXAMPLES_SHOWN, _MOST_EXAMPLES = 3, 50


@dataclass(frozen=True)
class Assignment:
    slot: Slot
    attempt: int
    topic: str
    skill: str | None
    passage: Passage | None
    to_imitate: Sequence[Item]
    to_surpass: Sequence[Item]
    # BenchMaker's attributes of difficulty, and which of its drafts this is.
    demands: Sequence[str] = ()
    variant: int = 0


class Material:
    """`missed` are the items of earlier editions that most candidates got wrong."""

    def __init__(
        self,
        slots: Sequence[Slot],
        attributes: Mapping[str, Attributes],
        passages: Sequence[Passage],
        examples: Sequence[Item],
        missed: Sequence[Item],
        seed: int,
    ) -> None:
        self._topics = {generator: tuple(each["topics"]) for generator, each in attributes.items()}
        self._skills = {generator: each.get("skills", []) for generator, each in attributes.items()}
        self._passages = _in_order_of_use(passages, seed)
        citing = [slot for slot in slots if FORMS[slot.form].cites] if passages else []
        self._documents = documents_for(citing, sorted(self._passages), seed)
        self._examples = sorted(examples, key=lambda item: digest("example", item.item_id))[:_MOST_EXAMPLES]
        self._missed = missed[:_MOST_EXAMPLES]

    def assignment(self, slot: Slot, attempt: int) -> Assignment:
        topic, passage = topic_for(slot, attempt, self._topics[slot.generator]), None
        if slot in self._documents:
            document, turn = self._documents[slot]
            passage = self._passages[document][(turn + attempt) % len(self._passages[document])]
            topic = passage.heading or title_of(document)
        skill = skill_for(slot, attempt, self._skills[slot.generator])
        return Assignment(slot, attempt, topic, skill, passage, _few(self._examples, slot), _few(self._missed, slot))


def _few(items: Sequence[Item], slot: Slot) -> list[Item]:
    """A few examples for a slot, of its own kind, where there are any."""
    alike = {item.item_id: item for item in [each for each in items if each.kind == FORMS[slot.form].kind] or items}
    return [alike[item_id] for item_id in shuffled(alike, slot.generator, slot.index)[:_EXAMPLES_SHOWN]]


def _in_order_of_use(passages: Sequence[Passage], seed: int) -> dict[str, list[Passage]]:
    """Each document's passages. Every heading gives one passage before any gives a second."""
    turns: Counter[tuple[str, str | None]] = Counter()
    ordered = defaultdict(list)
    for passage in sorted(passages, key=lambda passage: digest("passage", seed, passage.passage_id)):
        turns[passage.document, passage.heading] += 1
        ordered[passage.document].append((turns[passage.document, passage.heading], passage))
    return {name: [each for _, each in sorted(found, key=lambda pair: pair[0])] for name, found in ordered.items()}
