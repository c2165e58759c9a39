"""Ask deeper questions on answers that got full marks, then grade the replies."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from examboard.grading.followups import follow_up, got_full_marks
from examboard.grading.peers import Peers
from examboard.grading.scoring import Answer
from examboard.progress import note
from examboard.stages import inputs
from examboard.stages.context import Outputs, Run
from examboard.stages.desk import Desk
from examboard.vocabulary import Status


def run(run: Run) -> Outputs:
    peers, rubric = Peers(run.settings), inputs.rubric(run)
    answers = inputs.open_answers(run, "followups", run.settings.followups)
    desk = Desk(run, [answer.item for answer in answers], inputs.passages(run))
    scores = run.frame("scores/scores", "item_id", "model", "judge", "score").dropna()
    peer_scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for item_id, model, judge, score in scores.itertuples(index=False):
        if not peers.related(judge, model):
            peer_scores[item_id, model].append(score)

    async def job(answer: Answer) -> list[dict[str, Any]]:
        given, judge = peer_scores[answer.item.item_id, answer.model], peers.outside_judge(answer.item, answer.model)
        rounds = [{"round": 0, "status": Status.GRADED, "score": fmean(given), "full_marks": got_full_marks(given)}]
        if rounds[0]["full_marks"] and judge and not run.settings.models[answer.model].replies:
            rounds += await follow_up(
                run.gateway, run.settings, rubric, answer, judge, desk.request(answer.item, answer.model)
            )
        return [{"item_id": answer.item.item_id, "model": answer.model} | row for row in rounds]

    graded = [answer for answer in answers if peer_scores[answer.item.item_id, answer.model]]
    rows = [
        row for rounds in run.gateway.map("Following up", job, graded, lane=lambda each: each.model) for row in rounds
    ]
    if answers and not any(row.get("full_marks") for row in rows):
        note("followups: nothing to do, as no answer got full marks from a judge of another family.")
    return {"followups": rows}
