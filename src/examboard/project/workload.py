"""How many tasks each stage will give each model. A task is a request with its retries."""

from collections import Counter
from collections.abc import Mapping

from examboard.project import grading_work, writing_work
from examboard.project.rates import Rates
from examboard.settings.schema import Settings

Task = tuple[str, str, str]
"""Stage, purpose and model."""


TYPICAL_TOKENS = writing_work.TYPICAL_TOKENS | grading_work.TYPICAL_TOKENS


def workload(settings: Settings, items: Mapping[tuple[str, str], int], rates: Rates) -> dict[Task, float]:
    """`items` counts the exam's items by generator and form."""
    forms: Counter[str] = Counter()
    for (_, form), written in items.items():
        forms[form] += written
    tasks: dict[Task, float] = {}
    shares = *writing_work.shares(settings, items, rates), *grading_work.shares(settings, forms, rates)
    for stage, purpose, models, count in shares:
        # The count is shared among the models, as a draw for each item would share it.
        for model in models:
            if count and not settings.models[model].replies:
                tasks[stage, purpose, model] = tasks.get((stage, purpose, model), 0) + count / len(models)
    return tasks
