"""Ask deeper questions on answers that got full marks, then grade the replies."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from examboard.evaluation.followups import follow_up, got_full_marks
from examboard.evaluation.judges import Judges, essays_for
from examboard.graders.judges.rubric import Aspect
from examboard.pipeline.candidates import sitting_for
from examboard.pipeline.context import Outputs, Run
from examboard.progress import note
from examboard.records import Transcript
from examboard.vocabulary import Status


def run(run: Run) -> Outputs:
    judges, rubric = Judges(run.settings), [Aspect(**row) for row in run.rows("rubric/rubric")]
    items = essays_for("followups", run.items(), run.settings.followups)
    answers, sitting = run.answers_to(items), sitting_for(run, items)
    scores = run.frame("scores/scores", "item_id", "model", "judge", "score").dropna()
    peer_scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for item_id, model, judge, score in scores.itertuples(index=False):
        if not judges.related(judge, model):
            peer_scores[item_id, model].append(score)

    async def job(answer: Transcript) -> list[dict[str, Any]]:
        given, judge = peer_scores[answer.item.item_id, answer.model], judges.pick_unrelated(answer.item, answer.model)
        rounds = [{"round": 0, "status": Status.GRADED, "score": fmean(given), "full_marks": got_full_marks(given)}]
        if rounds[0]["full_marks"] and judge and not run.settings.models[answer.model].replies:
            rounds += await follow_up(
                run.gateway, run.settings, rubric, answer, judge, sitting.request(answer.item, answer.model)
            )
        return [{"item_id": answer.item.item_id, "model": answer.model} | row for row in rounds]

    graded = [answer for answer in answers if peer_scores[answer.item.item_id, answer.model]]
    rows = [
        row for rounds in run.gateway.map("Following up", job, graded, lane=lambda each: each.model) for row in rounds
    ]
    if answers and not any(row.get("full_marks") for row in rows):
        note("followups: nothing to do, as no answer got full marks from a judge of another family.")
    return {"followups": rows}
