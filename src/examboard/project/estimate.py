"""What the rest of a run will take: its workload, less what is cached, at the usage of the cached calls."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from examboard.gateway.dry_run import Tally
from examboard.gateway.prices import PriceList
from examboard.kinds import KINDS
from examboard.kinds.mix import form_weights
from examboard.project.workload import TYPICAL_TOKENS, Rates, Task, workload
from examboard.settings.schema import LARGEST_SIZE, Settings
from examboard.tables.catalogue import CALLING_STAGES
from examboard.vocabulary import Role, Status
from examboard.writing.slots import form_counts

_BRIEF_TOKENS, _OTHER_TOKENS = (110, 25), (400, 250)
# A guessed rate counts as this many observations.
_PRIOR_WEIGHT = 1


@dataclass(frozen=True)
class Evidence:
    """What a dry run found in the cache."""

    tallies: Mapping[Task, Tally]
    tables: Mapping[str, pd.DataFrame]
    # By stage, the ids of the cached calls that the run would use.
    found: Mapping[str, set[str]]

    def has_all_calls(self, until: str) -> bool:
        stages = CALLING_STAGES[: CALLING_STAGES.index(until) + 1]
        lacking = any(tally.lacks_a_call for (stage, *_), tally in self.tallies.items() if stage in stages)
        return until in self.found and not lacking


def remaining(settings: Settings, evidence: Evidence, size: int | None = None) -> pd.DataFrame:
    """`stage, model, calls, tokens, price, measured` for the calls to come. `size` tries another size."""
    rows = list(_rows(settings, evidence, size))
    table = pd.DataFrame(rows, columns=["stage", "model", "calls", "tokens", "price", "measured"])
    groups = table.groupby(["stage", "model"], sort=False)
    totals = groups[["calls", "tokens", "price"]].sum(skipna=False).join(groups["measured"].all()).reset_index()
    return totals.assign(order=totals["stage"].map(CALLING_STAGES.index)).sort_values(["order", "model"])


def price_of(estimate: pd.DataFrame) -> float:
    """The total in dollars. NaN if any model's price is unknown."""
    return float(estimate["price"].sum(skipna=False))


def largest_size(settings: Settings, evidence: Evidence, allowance: float) -> int:
    """The largest `size` whose remaining calls fit the allowance. 0 if none does."""
    fits, too_large = 0, LARGEST_SIZE + 1
    while too_large - fits > 1:
        size = (fits + too_large) // 2
        if price_of(remaining(settings, evidence, size)) <= allowance:
            fits = size
        else:
            too_large = size
    return fits


def _rows(settings: Settings, evidence: Evidence, size: int | None) -> Iterator[dict[str, Any]]:
    generators = settings.with_role(Role.GENERATOR)
    planned = form_counts(size or settings.size, len(generators), form_weights(settings))
    items = {(generator, kind): count for generator in generators for kind, count in planned.items()}
    if size is None and evidence.has_all_calls("labels"):
        written = evidence.tables["labels/items"]
        items = Counter(zip(written["generator"], written["form"].fillna(written["kind"]), strict=True))
    expected = workload(settings, items, _rates(settings, evidence))
    prices = {slug: PriceList(model) for slug, model in settings.models.items()}
    for task in {**expected, **(evidence.tallies if size is None else {})}:
        stage, _, model = task
        tally = evidence.tallies.get(task, Tally())
        left = max(0, expected.get(task, 0) - tally.done)
        if size is None:
            left = 0 if evidence.has_all_calls(stage) else max(left, tally.missing, tally.lacks_a_call)
        if left > 0:
            calls = left * (tally.calls / tally.done if tally.done else 1)
            prompt, completion, measured = _tokens_per_call(settings, evidence, task)
            each = tally.cost / tally.priced if tally.priced else prices[model].cost(prompt, completion)
            price = math.nan if each is None else calls * each
            totals = {"calls": calls, "tokens": calls * (prompt + completion), "price": price}
            yield {"stage": stage, "model": model, **totals, "measured": measured}


def _tokens_per_call(settings: Settings, evidence: Evidence, task: Task) -> tuple[float, float, bool]:
    """The model's own usage for this purpose, or else the other models', or else a guess."""
    own = [evidence.tallies.get(task, Tally())]
    alike = [tally for other, tally in evidence.tallies.items() if other[:2] == task[:2]]
    for tallies in (own, alike):
        if metered := sum(tally.metered for tally in tallies):
            prompt = sum(tally.prompt_tokens for tally in tallies)
            return prompt / metered, sum(tally.completion_tokens for tally in tallies) / metered, True
    return *(_BRIEF_TOKENS if settings.brief else TYPICAL_TOKENS.get(task[1], _OTHER_TOKENS)), False


def _rates(settings: Settings, evidence: Evidence) -> Rates:
    def asked(purpose: str, *, only_done: bool = False) -> int:
        tallies = [tally for task, tally in evidence.tallies.items() if task[1] == purpose]
        return sum(tally.done + (0 if only_done else tally.missing) for tally in tallies)

    def smoothed(count: float, among: float, guess: float) -> float:
        return min(1.0, (count + _PRIOR_WEIGHT * guess) / (among + _PRIOR_WEIGHT))

    rated = evidence.tables.get("rubric/ratings", pd.DataFrame({"aspect": [], "part": []}))
    guesses = Rates(ratings=tuple(rated.loc[rated["part"] == "rubric", "aspect"].value_counts()))
    if "followups/followups" not in evidence.tables:
        return guesses
    solved = asked("solve", only_done=True) / len(settings.with_role(Role.GENERATOR))
    scores = evidence.tables["scores/scores"]
    kinds = [name for name, kind in KINDS.items() if kind.grader.may_be_unsettled]
    texts = scores["kind"].isin(kinds) & (scores["status"].ne(Status.FAILED) | scores["settled_by"].notna())
    return Rates(
        ratings=guesses.ratings,
        disputed=smoothed(asked("adjudicate"), solved, guesses.disputed),
        unsettled=smoothed(asked("settle"), texts.sum(), guesses.unsettled),
        full_marks=smoothed(
            asked("follow_up"), evidence.tables["followups/followups"]["round"].eq(0).sum(), guesses.full_marks
        ),
    )
