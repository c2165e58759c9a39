"""Sorting the open answers to one item. Every pair goes before a judge related to neither, in both orders."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from examboard.evaluation.judges import Judges
from examboard.gateway.gateway import Gateway
from examboard.graders.judges.merge_sort import ranked
from examboard.graders.judges.pairwise import compare, markdown_marks
from examboard.graders.judges.rubric import Aspect
from examboard.hashing import shuffled
from examboard.records import Transcript
from examboard.settings.schema import Settings

_MOST_IN_ALL_PAIRS = 6
_POINTS_FOR_FIRST = {"a": 1.0, "b": 0.0}


async def sort_answers(
    gateway: Gateway, settings: Settings, rubric: Sequence[Aspect], answers: Mapping[str, Transcript], all_pairs: bool
) -> list[dict[str, Any]]:
    """Return a verdict for each ordered pair that the sort needed. `answers` are by candidate.

    With `all_pairs` the first few candidates meet in every pair, which shows whether a judge's verdicts form cycles.
    """
    item, judges = next(iter(answers.values())).item, Judges(settings)
    verdicts: dict[tuple[str, str], dict[str, Any]] = {}

    async def points(a: str, b: str) -> float:
        if (a, b) not in verdicts and (judge := judges.pick_unrelated(item, a, b)):
            winner, status = await compare(gateway, settings, judge, rubric, answers[a], answers[b])
            row = {"item_id": item.item_id, "judge": judge, "winner": winner, "status": status}
            verdicts[a, b] = row | _about("a", answers[a]) | _about("b", answers[b])
        return _POINTS_FOR_FIRST.get(verdicts.get((a, b), {}).get("winner", ""), 0.5)

    async def beats(a: str, b: str) -> bool:
        return await points(a, b) > await points(b, a)

    # A model that is only a candidate joins the sorted rest, so adding one repeats no comparison.
    candidates = [slug for slug in settings.models if slug in answers]
    examiners = [slug for slug in candidates if len(settings.models[slug].roles) > 1]
    others = [slug for slug in candidates if slug not in examiners]
    await ranked(shuffled(examiners, "sort", item.item_id), others, beats)
    if all_pairs:
        for pair in combinations([*examiners, *others][:_MOST_IN_ALL_PAIRS], 2):
            await beats(*pair)
    return [verdicts[pair] for pair in sorted(verdicts)]


def _about(side: str, answer: Transcript) -> dict[str, Any]:
    facts = {"model": answer.model, "len": len(answer.reply), "markdown": markdown_marks(answer.reply)}
    return {f"{name}_{side}": value for name, value in facts.items()}
