"""All generators solve each item, and disputes are adjudicated."""

from functools import partial

from examboard.progress import note, plural
from examboard.vocabulary import Calibration, Kind, Reason
from examboard.writing.calibration import Ruling, calibrate

from .context import Outputs, Run


def run(run: Run) -> Outputs:
    closed = [item for item in run.items("paraphrase/paraphrased") if item.kind is not Kind.OPEN]
    rulings: dict[str, Ruling] = {}
    if not run.settings.silencer.label_calibration:
        note("labels: nothing to do, as Label Calibration is turned off.")
    elif not closed:
        note("labels: nothing to do, as open items are graded without a label.")
    else:
        ruled = list(run.gateway.map("Checking labels", partial(calibrate, run.gateway, run.settings), closed))
        rulings = {item.item_id: ruling for item, ruling in zip(closed, ruled, strict=True)}
        changed = sum(ruling.calibration is Calibration.CHANGED for ruling in ruled)
        invalid = sum(ruling.label is None for ruling in ruled)
        note(f"labels: changed {plural(changed, 'label')} and dropped {plural(invalid, 'invalid item')}.")
    items, votes, rejects = [], [], []
    for row in run.rows("paraphrase/paraphrased"):
        ruling = rulings.get(row["item_id"], Ruling(Calibration.SKIPPED, row["label"]))
        votes += [{"item_id": row["item_id"], **vars(vote)} for vote in ruling.votes]
        if ruling.label is None:
            rejects.append(row | {"reason": Reason.INVALID, "detail": f"found so by {ruling.adjudicator}"})
        else:
            items.append(row | vars(ruling) | {"draft_label": row["label"]})
    return {"items": items, "votes": votes, "rejects": rejects}
