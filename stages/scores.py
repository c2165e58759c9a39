"""Grade every answer, by rule or by peer judges."""

from typing import Any

from examboard.grading.scoring import Answer, Grader
from examboard.progress import note
from examboard.vocabulary import Status

from . import inputs
from .context import Outputs, Run


def run(run: Run) -> Outputs:
    grader = Grader(run.gateway, run.settings, inputs.rubric(run))

    async def job(grading: tuple[Answer, str | None]) -> dict[str, Any]:
        answer, judge = grading
        item = {"item_id": answer.item.item_id, "generator": answer.item.generator, "kind": answer.item.kind}
        return item | {"model": answer.model, "judge": judge} | vars(await grader.grade(answer, judge))

    answers = inputs.answers_to(run, run.items())
    gradings = [(answer, judge) for answer in answers for judge in grader.judges_of(answer.item)]
    scores = list(run.gateway.map("Grading", job, gradings, lane=lambda grading: grading[1]))
    if any(row["status"] is Status.NOT_APPLICABLE for row in scores):
        note("scores: no model has the judge role, so open items are not graded.")
    return {"scores": scores}
