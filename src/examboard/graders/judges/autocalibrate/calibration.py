"""Draft, filter, refine, select; then the test, whose result is the only one reported."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from examboard.gateway.calls import Request
from examboard.gateway.gateway import Gateway
from examboard.graders.judges.autocalibrate.bench import Bench
from examboard.graders.judges.autocalibrate.criteria import drafting_request, revising_request
from examboard.graders.judges.autocalibrate.gold import Gold, Rated, across_the_scale
from examboard.graders.judges.autocalibrate.race import best_first, mean_error, merit, race, ratings_of
from examboard.graders.judges.rubric import Aspect, rubric_for
from examboard.hashing import shuffled
from examboard.stats.correlation import Rows, jackknife_interval, spearman, spearman_on
from examboard.vocabulary import Status

# The paper's five sizes of sample, with twelve drafts from each.
DRAFTS = 60
_EXAMPLES_SHOWN, _MISSES_SHOWN = (4, 6, 8, 10, 12), (1, 2, 4)
_SURVIVORS = 3
_DRAFTS_PER_REVISION = 10
_MOST_SEARCHED_FOR_MISSES = 30
# Of the scale.
_MISS = 0.25
# Criteria may leave this much more of the test without a grade than the starting ones do.
_MOST_GRADES_LOST = 0.1


@dataclass(frozen=True)
class Outcome:
    """The figures are from the test part alone, and NaN where they do not exist."""

    judge: str
    aspect: str
    # What the judge is to use: the challenger if that was adopted, and else the starting criteria.
    criteria: str
    reason: str
    adopted: bool = False
    challenger: str | None = None
    # Spearman's rho with the ratings, under the starting criteria and under the challenger.
    before: float = math.nan
    after: float = math.nan
    gain: float = math.nan
    low: float = math.nan
    high: float = math.nan
    # Mean absolute error in points of the scale, which a correlation does not see.
    error_before: float = math.nan
    error_after: float = math.nan
    # The test ratings that have a grade under both.
    n: int = 0
    ratings: int = 0
    drafts: int = 0
    calls: int = 0
    # False if the judge gave no grade at all.
    graded: bool = True


def calibrate_rubric(
    gateway: Gateway, judge: str, rubric: Sequence[Aspect], gold: Mapping[str, Gold], *, drafts: int, brief: bool
) -> tuple[list[Aspect], list[Outcome]]:
    """The judge's own versions of the aspects that were improved, and an outcome for each aspect in `gold`.

    `overall` comes last, and is calibrated beside the others' new criteria.
    """
    current = rubric_for(judge, rubric)
    improved, outcomes = [], []
    for position, aspect in enumerate(current):
        if aspect.aspect in gold:
            bench = Bench(gateway, judge, tuple(current), aspect, brief=brief)
            outcome = _calibrate(bench, gold[aspect.aspect], drafts)
            outcomes.append(replace(outcome, ratings=len(gold[aspect.aspect]), calls=bench.calls))
            if outcome.adopted:
                current[position] = replace(aspect, criteria=outcome.criteria, judge=judge)
                improved.append(current[position])
    return improved, outcomes


def _calibrate(bench: Bench, gold: Gold, count: int) -> Outcome:
    start = bench.aspect.criteria
    kept = Outcome(bench.judge, bench.aspect.aspect, start, "no draft did better in selection")
    # First, so that a judge that cannot grade is found before much is paid for.
    (baseline,) = bench.grade("starting criteria", [start], gold.selection)
    if np.isnan(baseline).all():
        lost = "could not be read" if bench.statuses[Status.UNREADABLE] else "failed"
        return replace(kept, reason=f"all {len(baseline):,} of its grades {lost}", graded=False)
    drafts = [each for each in bench.write("drafting", list(_drafting(bench, gold, count))) if each != start]
    if not drafts:
        return _tested(bench, gold.test, replace(kept, reason="the judge wrote no criteria that could be read"))
    survivors = race(bench, "filtering", drafts, gold.selection, _SURVIVORS)
    written = bench.write("refining", list(_revising(bench, gold, survivors, math.ceil(count / _DRAFTS_PER_REVISION))))
    revisions = [each for each in written if each not in (start, *drafts)]
    finalists = [*survivors, *race(bench, "filtering revisions", revisions, gold.selection, 1)]
    best = best_first(bench, "selecting", finalists, gold.selection)[0]
    ratings = ratings_of(gold.selection)
    wins = merit(bench.grade("selecting", [best], gold.selection)[0], ratings) > merit(baseline, ratings)
    selected = replace(kept, challenger=best if wins else None, drafts=len(drafts) + len(revisions))
    return _tested(bench, gold.test, selected)


def _drafting(bench: Bench, gold: Gold, count: int) -> Iterator[Request]:
    for number in range(count):
        sample = across_the_scale(gold.drafting, "draft", number)[: _EXAMPLES_SHOWN[number % len(_EXAMPLES_SHOWN)]]
        yield drafting_request(bench.aspect, shuffled(sample, "shown", number), number, brief=bench.brief)


def _revising(bench: Bench, gold: Gold, survivors: Sequence[str], count: int) -> Iterator[Request]:
    """Misses come from the drafting part, so that no revision has seen the ratings that select it."""
    aspect, examples = bench.aspect, across_the_scale(gold.drafting, "misses")[:_MOST_SEARCHED_FOR_MISSES]
    for draft, grades in zip(survivors, bench.grade("finding misses", survivors, examples), strict=True):
        errors = np.nan_to_num(np.abs(grades - ratings_of(examples))) / (aspect.high - aspect.low)
        misses = [(examples[at], float(grades[at])) for at in np.argsort(-errors, kind="stable") if errors[at] >= _MISS]
        for number in range(count if misses else 0):
            size = _MISSES_SHOWN[number % len(_MISSES_SHOWN)]
            # The worst first, and the next worst for the next revision of the same size.
            first = number // len(_MISSES_SHOWN) * size % len(misses)
            shown = (misses[first:] + misses[:first])[:size]
            yield revising_request(replace(aspect, criteria=draft), shown, number, brief=bench.brief)


def _tested(bench: Bench, test: Sequence[Rated], outcome: Outcome) -> Outcome:
    grades = bench.grade("testing", list(filter(None, [outcome.criteria, outcome.challenger])), test)
    both: Rows = np.asarray(~np.isnan(grades).any(axis=0))
    old, new, ratings = grades[0, both], grades[-1, both], ratings_of(test)[both]
    outcome = replace(outcome, n=len(ratings), before=spearman(old, ratings), error_before=mean_error(old, ratings))
    if outcome.challenger is None:
        return outcome
    before, after = spearman_on(old, ratings), spearman_on(new, ratings)

    def gain(rows: Rows) -> float:
        # Equal grades put nothing in order, which is what a correlation of 0 means.
        return float(np.nan_to_num(after(rows)) - np.nan_to_num(before(rows)))

    low, high = jackknife_interval(gain, np.array([each.group for each in test])[both])
    outcome = replace(outcome, after=spearman(new, ratings), error_after=mean_error(new, ratings))
    outcome = replace(outcome, gain=gain(both[both]), low=max(low, -2.0), high=min(high, 2.0))
    if len(set(ratings)) < 2 or math.isnan(low):
        return replace(outcome, low=math.nan, high=math.nan, reason="the test has too few different ratings to tell")
    if np.isnan(grades[1]).mean() > np.isnan(grades[0]).mean() + _MOST_GRADES_LOST:
        return replace(outcome, reason="the best draft left too many of the judge's grades unreadable")
    # Merely undoing a judge's perverse order is no reason to trust it.
    if low <= 0 or not outcome.after > 0:
        return replace(outcome, reason="the best draft was not clearly better in the test")
    return replace(outcome, criteria=outcome.challenger or "", adopted=True, reason="the best draft won the test")
