"""Compare open answers in pairs, in both orders, before a judge related to neither."""

from itertools import groupby, permutations
from typing import Any

from examboard.grading.pairwise import compare
from examboard.grading.peers import Peers
from examboard.grading.scoring import Answer
from examboard.progress import note

from . import inputs
from .context import Outputs, Run


def run(run: Run) -> Outputs:
    peers, rubric = Peers(run.settings), inputs.rubric(run)

    async def job(pair: tuple[Answer, Answer, str]) -> dict[str, Any]:
        first, second, judge = pair
        winner, status = await compare(run.gateway, judge, rubric, first, second, brief=run.settings.brief)
        return {
            "item_id": first.item.item_id,
            "judge": judge,
            "model_a": first.model,
            "model_b": second.model,
            "winner": winner,
            "status": status,
            "len_a": len(first.reply),
            "len_b": len(second.reply),
        }

    answers = inputs.open_answers(run, "comparisons", run.settings.comparisons)
    pairs = [
        (first, second, judge)
        for item, to_item in groupby(answers, key=lambda answer: answer.item)
        for first, second in permutations(to_item, 2)
        if (judge := peers.outside_judge(item, first.model, second.model))
    ]
    if answers and not pairs:
        note("comparisons: nothing to do, as no pair of candidates has a judge from a third family.")
    return {"verdicts": list(run.gateway.map("Comparing answers", job, pairs, lane=lambda pair: pair[2]))}
