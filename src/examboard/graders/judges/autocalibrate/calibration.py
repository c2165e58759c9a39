"""Calibrate a judge's criteria: draft, filter, refine and select them, then test the best on held-out ratings."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from examboard.gateway.calls import Request
from examboard.gateway.gateway import Gateway
from examboard.graders.judges.autocalibrate.criteria import drafting_request, revising_request
from examboard.graders.judges.autocalibrate.gold import Rated, RatingSplits, stratified_order
from examboard.graders.judges.autocalibrate.halving import (
    best_first,
    mean_error,
    objective,
    ratings_of,
    successive_halving,
)
from examboard.graders.judges.autocalibrate.scorer import CriteriaScorer
from examboard.graders.judges.rubric import Aspect, rubric_for
from examboard.hashing import shuffled
from examboard.stats.arrays import Mask
from examboard.stats.correlation import jackknife_interval, spearman, spearman_on
from examboard.vocabulary import Status

# The paper's five sizes of sample, with twelve drafts from each.
DRAFTS = 60
_EXAMPLES_SHOWN, _MISSES_SHOWN = (4, 6, 8, 10, 12), (1, 2, 4)
_SURVIVORS = 3
_DRAFTS_PER_REVISION = 10
_MAX_SEARCHED_FOR_MISSES = 30
# A grade is a miss if it is this share of the scale from the rating.
_MISS = 0.25
# Criteria may leave this much more of the test without a grade than the starting ones do.
_MAX_GRADES_LOST = 0.1


@dataclass(frozen=True)
class Outcome:
    """The result for one judge and aspect. The figures are from the test split alone, and NaN where undefined."""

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
    gateway: Gateway,
    judge: str,
    rubric: Sequence[Aspect],
    gold: Mapping[str, RatingSplits],
    *,
    drafts: int,
    brief: bool,
) -> tuple[list[Aspect], list[Outcome]]:
    """Calibrate each aspect in `gold`. Returns the judge's own versions of those that improved, and every outcome.

    `overall` comes last, and is calibrated under the others' new criteria.
    """
    current = rubric_for(judge, rubric)
    improved, outcomes = [], []
    for position, aspect in enumerate(current):
        if aspect.aspect in gold:
            scorer = CriteriaScorer(gateway, judge, tuple(current), aspect, brief=brief)
            outcome = _calibrate(scorer, gold[aspect.aspect], drafts)
            outcomes.append(replace(outcome, ratings=len(gold[aspect.aspect]), calls=scorer.calls))
            if outcome.adopted:
                current[position] = replace(aspect, criteria=outcome.criteria, judge=judge)
                improved.append(current[position])
    return improved, outcomes


def _calibrate(scorer: CriteriaScorer, gold: RatingSplits, count: int) -> Outcome:
    """Search for better criteria for one aspect, starting from `count` drafts."""
    start = scorer.aspect.criteria
    kept = Outcome(scorer.judge, scorer.aspect.aspect, start, "no draft did better in selection")
    # First, so that a judge that cannot grade is found before much is paid for.
    (baseline,) = scorer.grade("starting criteria", [start], gold.selection)
    if np.isnan(baseline).all():
        lost = "could not be read" if scorer.statuses[Status.UNREADABLE] else "failed"
        return replace(kept, reason=f"all {len(baseline):,} of its grades {lost}", graded=False)
    written = scorer.write("drafting", list(_drafting(scorer, gold, count)))
    drafts = [each for each in written if each != start]
    if not drafts:
        return _tested(scorer, gold.test, replace(kept, reason="the judge wrote no criteria that could be read"))
    survivors = successive_halving(scorer, "filtering", drafts, gold.selection, _SURVIVORS)
    requests = _revising(scorer, gold, survivors, math.ceil(count / _DRAFTS_PER_REVISION))
    written = scorer.write("refining", list(requests))
    revisions = [each for each in written if each not in (start, *drafts)]
    finalists = [*survivors, *successive_halving(scorer, "filtering revisions", revisions, gold.selection, 1)]
    best = best_first(scorer, "selecting", finalists, gold.selection)[0]
    ratings = ratings_of(gold.selection)
    wins = objective(scorer.grade("selecting", [best], gold.selection)[0], ratings) > objective(baseline, ratings)
    selected = replace(kept, challenger=best if wins else None, drafts=len(drafts) + len(revisions))
    return _tested(scorer, gold.test, selected)


def _drafting(scorer: CriteriaScorer, gold: RatingSplits, count: int) -> Iterator[Request]:
    for number in range(count):
        sample = stratified_order(gold.drafting, "draft", number)[: _EXAMPLES_SHOWN[number % len(_EXAMPLES_SHOWN)]]
        yield drafting_request(scorer.aspect, shuffled(sample, "shown", number), number, brief=scorer.brief)


def _revising(scorer: CriteriaScorer, gold: RatingSplits, survivors: Sequence[str], count: int) -> Iterator[Request]:
    """Requests to revise each survivor on its misses in the drafting split, which has no part in selection."""
    aspect, examples = scorer.aspect, stratified_order(gold.drafting, "misses")[:_MAX_SEARCHED_FOR_MISSES]
    for draft, grades in zip(survivors, scorer.grade("finding misses", survivors, examples), strict=True):
        errors = np.nan_to_num(np.abs(grades - ratings_of(examples))) / (aspect.high - aspect.low)
        misses = [(examples[at], float(grades[at])) for at in np.argsort(-errors, kind="stable") if errors[at] >= _MISS]
        for number in range(count if misses else 0):
            size = _MISSES_SHOWN[number % len(_MISSES_SHOWN)]
            # The worst first, and the next worst for the next revision of the same size.
            first = number // len(_MISSES_SHOWN) * size % len(misses)
            shown = (misses[first:] + misses[:first])[:size]
            yield revising_request(replace(aspect, criteria=draft), shown, number, brief=scorer.brief)


def _tested(scorer: CriteriaScorer, test: Sequence[Rated], outcome: Outcome) -> Outcome:
    """Compare the challenger with the starting criteria on the test split, and adopt it if it is clearly better."""
    grades = scorer.grade("testing", list(filter(None, [outcome.criteria, outcome.challenger])), test)
    both: Mask = np.asarray(~np.isnan(grades).any(axis=0))
    old, new, ratings = grades[0, both], grades[-1, both], ratings_of(test)[both]
    outcome = replace(outcome, n=len(ratings), before=spearman(old, ratings), error_before=mean_error(old, ratings))
    if outcome.challenger is None:
        return outcome
    before, after = spearman_on(old, ratings), spearman_on(new, ratings)

    def gain(rows: Mask) -> float:
        # Equal grades put nothing in order, which is what a correlation of 0 means.
        return float(np.nan_to_num(after(rows)) - np.nan_to_num(before(rows)))

    low, high = jackknife_interval(gain, np.array([each.group for each in test])[both])
    outcome = replace(outcome, after=spearman(new, ratings), error_after=mean_error(new, ratings))
    outcome = replace(outcome, gain=gain(np.ones(len(ratings), dtype=bool)), low=max(low, -2.0), high=min(high, 2.0))
    if len(set(ratings)) < 2 or math.isnan(low):
        return replace(outcome, low=math.nan, high=math.nan, reason="the test has too few different ratings to tell")
    if np.isnan(grades[1]).mean() > np.isnan(grades[0]).mean() + _MAX_GRADES_LOST:
        return replace(outcome, reason="the best draft left too many of the judge's grades unreadable")
    # Merely undoing a judge's perverse order is no reason to trust it.
    if low <= 0 or not outcome.after > 0:
        return replace(outcome, reason="the best draft was not clearly better in the test")
    return replace(outcome, criteria=outcome.challenger or "", adopted=True, reason="the best draft won the test")
