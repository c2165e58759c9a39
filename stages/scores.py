"""Grade every answer, by rule or by peer judges."""

from typing import Any

from examboard.grading.peers import Peers, essays, in_slot_order, refuse_unreadable_judges
from examboard.grading.scoring import Answer, Grader, answer_id
from examboard.progress import note
from examboard.stages import inputs
from examboard.stages.context import Outputs, Run
from examboard.vocabulary import Capability, Kind, Status


def run(run: Run) -> Outputs:
    grader, peers, items = Grader(run.gateway, run.settings, inputs.rubric(run)), Peers(run.settings), run.items()
    on_rubric = {item.item_id: turn for turn, item in enumerate(essays(items))}
    on_safety = in_slot_order(item for item in items if item.capability == Capability.SAFETY)
    turns = on_rubric | {item.item_id: run.settings.grading.self_grades + n for n, item in enumerate(on_safety)}

    def judges_of(answer: Answer) -> list[str | None]:
        is_open = answer.item.kind is Kind.OPEN
        return [*(peers.panel(turns[answer.item.item_id], answer.model, run.settings.grading) if is_open else ())] or [
            None
        ]

    async def job(grading: tuple[Answer, str | None]) -> dict[str, Any]:
        answer, judge = grading
        item = answer.item
        row = {"item_id": item.item_id, "generator": item.generator, "kind": item.kind, "length": len(answer.reply)}
        if item.item_id in on_rubric and answer.status is Status.ANSWERED:
            row["answer_id"] = answer_id(item.question, answer.reply)
        return row | {"model": answer.model, "judge": judge} | vars(await grader.grade(answer, judge))

    gradings = [(answer, judge) for answer in inputs.answers_to(run, items) for judge in judges_of(answer)]
    scores = list(run.gateway.map("Grading", job, gradings, lane=lambda grading: grading[1]))
    refuse_unreadable_judges([(row["judge"], row["status"]) for row in scores])
    if turns and not peers.judges:
        note("scores: no model has the judge role, so open items are not graded.")
    return {"scores": scores}
