"""Grade every answer: by rule, by the user's grader, or by peer judges."""

from typing import Any

from examboard.evaluation.grading import Evaluator, Graded
from examboard.evaluation.judges import unreadable_judges
from examboard.graders.judges.rubric import Aspect
from examboard.kinds import is_essay, is_judged
from examboard.pipeline.context import Outputs, Run
from examboard.progress import note
from examboard.rating_ids import answer_id
from examboard.vocabulary import Status


def run(run: Run) -> Outputs:
    items, rubric = run.items(), [Aspect(**row) for row in run.rows("rubric/rubric")]
    evaluator = Evaluator.for_project(run.gateway, run.settings, items, run.path, rubric)
    scores = [_row(graded) for graded in evaluator.grade_all("Grading", run.answers_to(items))]
    if error := unreadable_judges((row["judge"], row["status"]) for row in scores):
        raise error
    if not evaluator.judges.names and any(map(is_judged, items)):
        note("scores: no model has the judge role, so open items are not graded.")
    return {"scores": scores}


def _row(graded: Graded) -> dict[str, Any]:
    answer, item = graded.answer, graded.answer.item
    row = graded.as_row() | {"generator": item.generator, "kind": item.kind, "length": len(answer.reply)}
    if answer.status is Status.ANSWERED and is_essay(item):
        row["answer_id"] = answer_id(item.question, answer.reply)
    return row
