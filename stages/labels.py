"""All generators solve each item, disputes are adjudicated, and a person's corrections override."""

from dataclasses import replace
from functools import partial

from examboard.kinds import kind_of
from examboard.pipeline.context import Outputs, Run
from examboard.progress import note, plural
from examboard.readers.review import read_corrections
from examboard.records import Item
from examboard.vocabulary import Calibration, Reason
from examboard.writing.calibration import Ruling, calibrate
from examboard.writing.corrections import corrected_label


def run(run: Run) -> Outputs:
    corrections = read_corrections(run.path(run.settings.review))
    rows = run.rows("paraphrase/paraphrased")
    drafts = [Item.from_row(row) for row in rows]
    rulings = _rulings(run, [item for item in drafts if item.is_fresh and kind_of(item).is_voted and not item.image])
    items, votes, rejects = [], [], []
    for row, item in zip(rows, drafts, strict=True):
        ruling = rulings.get(item.item_id) or Ruling(_unchecked(item), item.label)
        reason, who = Reason.INVALID, ruling.adjudicator
        if correction := corrections.pop(item.item_id, None):
            label = corrected_label(replace(item, label=ruling.label or item.label), correction, run.settings.language)
            ruling, who = replace(ruling, calibration=Calibration.CORRECTED, label=label), "a person"
        elif item.expression and ruling.calibration is Calibration.CHANGED:
            ruling, reason = replace(ruling, label=None), Reason.BAD_EXPRESSION
        votes += [{"item_id": item.item_id, **vars(vote)} for vote in ruling.votes]
        if ruling.label is None:
            rejects.append(row | {"reason": reason, "detail": f"found so by {who}"})
        else:
            items.append(row | vars(ruling) | {"draft_label": item.label})
    if corrections:
        note(f"labels: ignored {plural(len(corrections), 'correction')} of items that this exam does not have.")
    return {"items": items, "votes": votes, "rejects": rejects}


def _unchecked(item: Item) -> Calibration:
    if not item.is_fresh:
        return Calibration.SKIPPED if item.anchor_of else Calibration.GIVEN
    # Code works out the label of a chart, and an item with no label is checked by code alone.
    return Calibration.COMPUTED if item.image or not item.label else Calibration.SKIPPED


def _rulings(run: Run, voted: list[Item]) -> dict[str, Ruling]:
    if not run.settings.silencer.label_calibration:
        note("labels: nothing to do, as Label Calibration is turned off.")
        return {}
    if not voted:
        note("labels: nothing to do, as no item has a label that a model wrote.")
        return {}
    ruled = list(run.gateway.map("Checking labels", partial(calibrate, run.gateway, run.settings), voted))
    changed = sum(ruling.calibration is Calibration.CHANGED for ruling in ruled)
    invalid = sum(ruling.label is None for ruling in ruled)
    note(f"labels: changed {plural(changed, 'label')} and dropped {plural(invalid, 'invalid item')}.")
    return {item.item_id: ruling for item, ruling in zip(voted, ruled, strict=True)}
