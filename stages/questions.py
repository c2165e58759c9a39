"""Every generator writes its bank. Malformed items and duplicates are rejected and replaced."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice

from examboard.capabilities import form_weights
from examboard.grading.item_file import items_in
from examboard.hashing import digest
from examboard.progress import listed, note, plural
from examboard.records import Item
from examboard.stages import inputs
from examboard.stages.context import Outputs, Run
from examboard.vocabulary import Level
from examboard.writing.attributes import Attributes
from examboard.writing.banks import ATTEMPTS, Banks
from examboard.writing.benchmaker import BenchMaker
from examboard.writing.drafting import Rejected, draft
from examboard.writing.material import Material
from examboard.writing.slots import Slot, plan

# Items that nobody got right are more often mislabelled than hard.
_MISSED = 0.01, 0.5


def run(run: Run) -> Outputs:
    settings, sources = run.settings, run.settings.sources
    attributes: dict[str, Attributes] = defaultdict(lambda: defaultdict(list))
    difficulty: dict[str, dict[str, int]] = defaultdict(dict)
    for row in (row for row in run.rows("topics/attributes") if row["step"] == "used"):
        attributes[row["generator"]][row["dimension"]].append(row["value"])
        difficulty[row["generator"]] |= {row["value"]: row["weight"]} if row["weight"] else {}
    own, examples = (items_in(run.path(name)) if name else [] for name in (sources.items, sources.examples))
    earlier, anchors, missed = _from_earlier_editions(run)
    levels = (
        {} if settings.brief else {str(level): settings.levels[level] for level in Level if level in settings.levels}
    )
    planned = plan(max(1, settings.size - len(anchors)), list(attributes), form_weights(settings), levels)
    slots = list(islice(planned, run.most_items))
    material = Material(slots, attributes, inputs.passages(run), examples, missed, settings.seed)
    avoided = [item for name in sources.avoid for item in items_in(run.path(name))]
    banks = Banks(run.gateway, [*own, *examples, *earlier, *avoided])

    async def write(slot: Slot, attempt: int) -> Item | Rejected:
        return await draft(run.gateway, settings, material.assignment(slot, attempt))

    if settings.writer == "benchmaker":
        BenchMaker(run.gateway, settings, material, difficulty).fill(banks, slots)
    else:
        banks.fill("Writing items", slots, write)
    note(f"questions: kept {plural(len(banks.items), 'item')} and rejected {plural(len(banks.rejects), 'draft')}.")
    if empty := len(slots) - len(banks.items):
        reasons = Counter(row["reason"] for row in banks.rejects).most_common(3)
        why = listed(f"{reason} ({count:,})" for reason, count in reasons)
        note(f"questions: {plural(empty, 'slot')} stayed empty after {ATTEMPTS} attempts, mostly for {why}.")
    given = [*anchors, *own][: run.most_items]
    return {"drafts": [vars(item) for item in (*banks.items, *given)], "rejects": banks.rejects}


def _from_earlier_editions(run: Run) -> tuple[list[Item], list[Item], list[Item]]:
    """All their items in both wordings; the anchors; and those that most candidates missed, the latest first."""
    rows = run.history("items").to_dict("records")
    items = [Item.from_row(row) for row in rows]
    drafts = [replace(item, question=row["draft_question"]) for item, row in zip(items, rows, strict=True)]
    lots = [
        (digest("anchor", item.item_id), replace(item, anchor_of=row["edition"]))
        for item, row in zip(items, rows, strict=True)
        if row["may_anchor"]
    ]
    anchors = [item for _, item in sorted(lots, key=lambda lot: lot[0])][
        : round(run.settings.anchors * run.settings.size)
    ]
    missed = [item for item, row in zip(items, rows, strict=True) if _MISSED[0] <= row["share_right"] <= _MISSED[1]]
    return [*items, *drafts], anchors, [item for item in reversed(missed) if not item.image and not item.passage]
