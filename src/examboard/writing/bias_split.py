"""The variants of an exam that split a generator's self-bias into style, domain and label (Silencer, arXiv 2505.20738).

The other families' wording and labels stand in for the paper's neutral party.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from examboard.evaluation.judges import in_slot_order
from examboard.gateway.gateway import Gateway
from examboard.kinds import kind_of
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Role
from examboard.writing.paraphrase import reword


class Variant(NamedTuple):
    exam: str
    # Whose bias it measures.
    generator: str | None
    item: Item


def variants(
    gateway: Gateway, settings: Settings, reference: Sequence[Item], rows: Sequence[Mapping[str, Any]]
) -> list[Variant]:
    """`rows` are the exam's items, with their drafts."""
    generators = [slug for slug in settings.with_role(Role.GENERATOR) if slug in settings.with_role(Role.CANDIDATE)]

    async def in_its_words(task: tuple[str, Item]) -> Variant:
        generator, item = task
        rewording = await reword(gateway, settings, item, generator)
        return Variant("style", generator, replace(item, question=rewording.question))

    tasks = list(product(generators, reference[: settings.audit.style_bias]))
    found = list(gateway.map("Rewording the reference", in_its_words, tasks, lane=lambda task: task[0]))
    drafts = {row["item_id"]: row for row in rows}
    voted = in_slot_order(item for item in map(Item.from_row, rows) if item.is_fresh and kind_of(item).is_voted)
    for generator in generators:
        for item in [item for item in voted if item.generator == generator][: settings.audit.bias_split]:
            own_label = replace(item, label=drafts[item.item_id]["draft_label"])
            drafted = replace(own_label, question=drafts[item.item_id]["draft_question"])
            exams = {"draft": drafted, "label": own_label, "domain": item}
            found += [Variant(exam, generator, each) for exam, each in exams.items()]
    return found
