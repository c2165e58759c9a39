"""Every generator writes its bank. Malformed items and duplicates are rejected and replaced."""

from collections import Counter, defaultdict
from itertools import islice

from examboard.documents.passages import Passage
from examboard.kinds.files import items_in
from examboard.kinds.mix import form_weights
from examboard.pipeline.context import Outputs, Run
from examboard.progress import listed, note, plural
from examboard.records import Item
from examboard.vocabulary import Level
from examboard.writing.attributes import Attributes
from examboard.writing.banks import ATTEMPTS, Banks
from examboard.writing.benchmaker import BenchMaker
from examboard.writing.drafting import Rejected, draft
from examboard.writing.earlier_editions import from_earlier_editions
from examboard.writing.material import Material
from examboard.writing.slots import Slot, plan


def run(run: Run) -> Outputs:
    settings, sources = run.settings, run.settings.sources
    attributes: dict[str, Attributes] = defaultdict(lambda: defaultdict(list))
    difficulty: dict[str, dict[str, int]] = defaultdict(dict)
    for row in (row for row in run.rows("topics/attributes") if row["step"] == "used"):
        attributes[row["generator"]][row["dimension"]].append(row["value"])
        if row["weight"]:
            difficulty[row["generator"]][row["value"]] = row["weight"]
    own = items_in(run.path(sources.items), settings.graders) if sources.items else []
    examples = items_in(run.path(sources.examples)) if sources.examples else []
    earlier, anchors, missed = from_earlier_editions(run.history("items"), round(settings.anchors * settings.size))
    levels = (
        {} if settings.brief else {str(level): settings.levels[level] for level in Level if level in settings.levels}
    )
    planned = plan(max(1, settings.size - len(anchors)), list(attributes), form_weights(settings), levels)
    slots = list(islice(planned, run.most_items))
    passages = [Passage(**row) for row in run.rows("topics/passages")]
    material = Material(slots, attributes, passages, examples, missed, settings.seed)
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
    return {"drafts": [item.as_row() for item in (*banks.items, *given)], "rejects": banks.rejects}
