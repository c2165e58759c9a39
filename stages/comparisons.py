"""Sort each open item's answers by comparing pairs."""

from itertools import groupby
from typing import Any

from examboard.evaluation.comparisons import sort_answers
from examboard.evaluation.judges import essays_for, unreadable_judges
from examboard.graders.judges.rubric import Aspect
from examboard.pipeline.context import Outputs, Run
from examboard.progress import note
from examboard.records import Transcript


def run(run: Run) -> Outputs:
    items = essays_for("comparisons", run.items(), run.settings.comparisons)
    in_all_pairs = items[: run.settings.comparisons.all_pairs]
    rubric = [Aspect(**row) for row in run.rows("rubric/rubric")]

    async def job(answers: list[Transcript]) -> list[dict[str, Any]]:
        by_model = {answer.model: answer for answer in answers}
        return await sort_answers(run.gateway, run.settings, rubric, by_model, answers[0].item in in_all_pairs)

    by_item = [list(answers) for _, answers in groupby(run.answers_to(items), key=lambda answer: answer.item)]
    rows = [row for verdicts in run.gateway.map("Sorting answers", job, by_item) for row in verdicts]
    if error := unreadable_judges((row["judge"], row["status"]) for row in rows):
        raise error
    if items and not rows:
        note("comparisons: nothing to do, as no pair of candidates has a judge from a third family.")
    return {"verdicts": rows}
