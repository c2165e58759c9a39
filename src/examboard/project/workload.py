"""How many tasks each stage will give each model. A task is a request with its retries."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from examboard.grading.peers import Peers
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Role

Task = tuple[str, str, str]
"""Stage, purpose and model."""


@dataclass(frozen=True)
class Rates:
    """The branches that depend on what models say."""

    # Closed items whose label is disputed.
    disputed: float = 0.35
    # Short text answers that go to a judge.
    unsettled: float = 0.3
    # Open answers that earn a follow-up.
    full_marks: float = 0.5


def workload(settings: Settings, items: Mapping[tuple[str, Kind], int], rates: Rates) -> dict[Task, float]:
    """`items` counts the exam's items by generator and kind."""
    kinds: Counter[Kind] = Counter()
    for (_, kind), written in items.items():
        kinds[kind] += written
    tasks: dict[Task, float] = {}
    for stage, purpose, models, count in (*_writing(settings, items, kinds, rates), *_grading(settings, kinds, rates)):
        # The count is shared among the models, as a draw for each item would share it.
        for model in models:
            if count and not settings.models[model].replies:
                tasks[stage, purpose, model] = tasks.get((stage, purpose, model), 0) + count / len(models)
    return tasks


_Share = tuple[str, str, list[str], float]


def _writing(
    settings: Settings, items: Mapping[tuple[str, Kind], int], kinds: Counter[Kind], rates: Rates
) -> Iterator[_Share]:
    generators, families, steps = settings.with_role(Role.GENERATOR), settings.families(), settings.silencer
    yield "topics", "propose_attributes", generators, len(generators)
    if steps.attribute_integration and len(generators) > 1:
        yield "topics", "merge_attributes", generators, len(generators)
    for (generator, kind), count in items.items():
        yield "questions", f"write_{kind}", [generator], count
        others = [model for model in generators if families[model] != families[generator]]
        if steps.cross_paraphrase:
            yield "paraphrase", "paraphrase", others, count
        if steps.label_calibration and kind is not Kind.OPEN:
            yield "labels", "solve", generators, count * len(generators)
            yield "labels", "adjudicate", others or generators, count * rates.disputed


def _grading(settings: Settings, kinds: Counter[Kind], rates: Rates) -> Iterator[_Share]:
    candidates, peers, open_items = settings.with_role(Role.CANDIDATE), Peers(settings), kinds[Kind.OPEN]
    followed, compared = (
        min(open_items, each.items) * each.enabled for each in (settings.followups, settings.comparisons)
    )
    for candidate in candidates:
        yield "answers", "answer", [candidate], kinds.total() - open_items
        yield "answers", "answer_open", [candidate], open_items
        yield "scores", "grade", peers.judges, open_items * len(peers.judges)
        outside = peers.outside_judges(candidate)
        if not settings.brief:
            yield "scores", "settle", outside, kinds[Kind.TEXT] * rates.unsettled
        if outside and not settings.models[candidate].replies:
            for purpose, models in (("follow_up", outside), ("answer", [candidate]), ("grade", outside)):
                yield "followups", purpose, models, followed * rates.full_marks
    for pair in permutations(candidates, 2):
        yield "comparisons", "compare", peers.outside_judges(*pair), compared
