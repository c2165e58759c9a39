"""How many tasks each stage will give each model. A task is a request with its retries."""

from collections import Counter
from collections.abc import Mapping

from examboard.project import grading_work, writing_work
from examboard.project.rates import Rates
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind

Task = tuple[str, str, str]
"""Stage, purpose and model."""


TYPICAL_TOKENS = writing_work.TYPICAL_TOKENS | grading_work.TYPICAL_TOKENS


def workload(settings: Settings, items: Mapping[tuple[str, Kind], int], rates: Rates) -> dict[Task, float]:
    """`items` counts the exam's items by generator and kind."""
    kinds: Counter[Kind] = Counter()
    for (_, kind), written in items.items():
        kinds[kind] += written
    tasks: dict[Task, float] = {}
    shares = *writing_work.shares(settings, items, kinds, rates), *grading_work.shares(settings, kinds, rates)
    for stage, purpose, models, count in shares:
        # The count is shared among the models, as a draw for each item would share it.
        for model in models:
            if count and not settings.models[model].replies:
                tasks[stage, purpose, model] = tasks.get((stage, purpose, model), 0) + count / len(models)
    return tasks
