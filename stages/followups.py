"""Ask deeper questions on answers that got full marks, then grade the replies."""

from collections import defaultdict
from typing import Any

from examboard.grading.followups import follow_up, got_full_marks
from examboard.grading.peers import Peers
from examboard.grading.scoring import Answer
from examboard.progress import note
from examboard.vocabulary import Status

from . import inputs
from .context import Outputs, Run


def run(run: Run) -> Outputs:
    peers, rubric = Peers(run.settings), inputs.rubric(run)
    peer_scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for row in run.rows("scores/scores"):
        if row["judge"] and row["score"] is not None and not peers.related(row["judge"], row["model"]):
            peer_scores[row["item_id"], row["model"]].append(row["score"])

    async def job(answer: Answer) -> dict[str, Any]:
        first_round = got_full_marks(peer_scores[answer.item.item_id, answer.model])
        row = {"item_id": answer.item.item_id, "model": answer.model, "first_round": first_round}
        judge = peers.outside_judge(answer.item, answer.model)
        if not first_round or judge is None or run.settings.models[answer.model].replies:
            return row | {"status": Status.NOT_APPLICABLE}
        return row | {"judge": judge} | await follow_up(run.gateway, run.settings, rubric, answer, judge)

    answers = inputs.open_answers(run, "followups", run.settings.followups)
    graded = [answer for answer in answers if peer_scores[answer.item.item_id, answer.model]]
    rows = list(run.gateway.map("Following up", job, graded, lane=lambda answer: answer.model))
    if answers and not any(row["first_round"] for row in rows):
        note("followups: nothing to do, as no answer got full marks from a judge of another family.")
    return {"followups": rows}
