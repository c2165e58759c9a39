"""Sort each item's open answers. Every pair goes before a judge related to neither, in both orders."""

from itertools import combinations, groupby
from typing import Any

from examboard.analysis.verdicts import POINTS_FOR_A
from examboard.graders.judges.merge_sort import ranked
from examboard.graders.judges.pairwise import compare, markdown_marks
from examboard.grading.peers import Peers, in_slot_order, refuse_unreadable_judges
from examboard.grading.scoring import Answer
from examboard.hashing import shuffled
from examboard.progress import note
from examboard.stages import inputs
from examboard.stages.context import Outputs, Run
from examboard.vocabulary import Role

_MOST_IN_ALL_PAIRS = 6


def run(run: Run) -> Outputs:
    settings, peers, rubric = run.settings, Peers(run.settings), inputs.rubric(run)
    answers = inputs.open_answers(run, "comparisons", settings.comparisons)
    sampled = in_slot_order({answer.item for answer in answers})[: settings.comparisons.all_pairs]
    candidates = [slug for slug, model in settings.models.items() if Role.CANDIDATE in model.roles]
    board = [slug for slug in candidates if len(settings.models[slug].roles) > 1]
    joiners = [slug for slug in candidates if slug not in board]

    async def job(by_model: dict[str, Answer]) -> list[dict[str, Any]]:
        item, verdicts = next(iter(by_model.values())).item, dict[tuple[str, str], dict[str, Any]]()

        async def points(a: str, b: str) -> float:
            if (a, b) not in verdicts and (judge := peers.outside_judge(item, a, b)):
                winner, status = await compare(run.gateway, settings, judge, rubric, by_model[a], by_model[b])
                verdicts[a, b] = {"item_id": item.item_id, "judge": judge, "winner": winner, "status": status}
                for side, model in (("a", a), ("b", b)):
                    reply = by_model[model].reply
                    verdicts[a, b] |= {f"model_{side}": model, f"len_{side}": len(reply)}
                    verdicts[a, b][f"markdown_{side}"] = markdown_marks(reply)
            return POINTS_FOR_A.get(verdicts.get((a, b), {}).get("winner", ""), 0.5)

        async def beats(a: str, b: str) -> bool:
            return await points(a, b) > await points(b, a)

        await ranked(shuffled(board, "sort", item.item_id), joiners, beats)
        for pair in combinations([*board, *joiners][:_MOST_IN_ALL_PAIRS], 2) if item in sampled else ():
            await beats(*pair)
        return [verdicts[pair] for pair in sorted(verdicts)]

    by_item = [{each.model: each for each in group} for _, group in groupby(answers, key=lambda answer: answer.item)]
    rows = [row for verdicts in run.gateway.map("Sorting answers", job, by_item) for row in verdicts]
    refuse_unreadable_judges([(row["judge"], row["status"]) for row in rows])
    if answers and not rows:
        note("comparisons: nothing to do, as no pair of candidates has a judge from a third family.")
    return {"verdicts": rows}
