"""Every generator writes its bank. Malformed items and duplicates are rejected and replaced."""

from collections import defaultdict
from itertools import islice

from examboard.progress import note, plural
from examboard.writing.attributes import Attributes
from examboard.writing.banks import ATTEMPTS, write_banks
from examboard.writing.slots import plan

from .context import Outputs, Run


def run(run: Run) -> Outputs:
    attributes: dict[str, Attributes] = defaultdict(lambda: defaultdict(list))
    for row in run.rows("topics/attributes"):
        if row["step"] == "used":
            attributes[row["generator"]][row["dimension"]].append(row["value"])
    slots = list(islice(plan(run.settings.size, list(attributes), run.settings.kinds), run.most_items))
    items, rejects = write_banks(run.gateway, run.settings, slots, attributes)
    note(f"questions: kept {plural(len(items), 'item')} and rejected {plural(len(rejects), 'draft')}.")
    if len(items) < len(slots):
        note(f"questions: {plural(len(slots) - len(items), 'slot')} stayed empty after {ATTEMPTS} attempts.")
    return {"drafts": [vars(item) for item in items], "rejects": rejects}
