"""From a project's settings and review sheets to what its judges are calibrated on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from examboard.graders.judges.autocalibrate import Rated, UnusableRatings, gold_set, summary
from examboard.graders.judges.autocalibrate.gold import RatingSplits
from examboard.graders.judges.rubric import Aspect, default_rubric, scored_aspects
from examboard.progress import note, plural
from examboard.rating_ids import RUBRIC, answer_id, split_of
from examboard.readers.criteria import read_criteria
from examboard.readers.review import Rating
from examboard.settings.schema import Settings
from examboard.vocabulary import Role


def starting_rubric(settings: Settings, path: Callable[[str], Path]) -> list[Aspect]:
    """The rubric before calibration. A file of criteria may name a judge by its slug or by its model's id."""
    if not settings.criteria:
        return list(default_rubric(settings))
    judges = {slug: settings.models[slug].model for slug in settings.with_role(Role.JUDGE)}
    given = [Aspect(**row) for row in read_criteria(path(settings.criteria))]
    own = [replace(each, judge=slug) for each in given for slug, model in judges.items() if each.judge in (slug, model)]
    general = {each.aspect: replace(each, judge=None) for each in given} | {e.aspect: e for e in given if not e.judge}
    return [*general.values(), *{(each.aspect, each.judge): each for each in own}.values()]


def gold_by_aspect(ratings: Sequence[Rating], aspects: dict[str, Aspect]) -> dict[str, RatingSplits]:
    """The ratings to calibrate on. They keep the sheet's own text, and so outlast their edition."""
    ours = [each for each in ratings if split_of(each.item_id) == RUBRIC]
    intact = [each for each in ours if answer_id(each.question, each.answer) == each.answer_id]
    if len(intact) < len(ours):
        note(f"rubric: left out {plural(len(ours) - len(intact), 'rating')} whose question or answer was edited.")
    gold = {}
    for name in sorted({each.aspect for each in intact}):
        try:
            gold[name] = gold_set(Rated(e.item_id, e.question, e.answer, e.rating) for e in intact if e.aspect == name)
            note("\n".join(summary.plan(aspects[name], gold[name])))
        except UnusableRatings as problem:
            note(f"rubric: {name} is not calibrated, as {problem}")
    return gold


def rating_rows(ratings: Sequence[Rating], aspects: list[Aspect]) -> list[dict[str, Any]]:
    """One row for each rated answer and aspect, with the mean of its ratings."""
    given: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in ratings:
        given[each.answer_id, split_of(each.item_id)][each.aspect].append(each.rating)
    rows, scored = {}, scored_aspects(aspects)
    for (answer, part), by_aspect in sorted(given.items()):
        means = {aspect: fmean(values) for aspect, values in by_aspect.items()}
        score = (
            fmean(each.share(means[each.aspect]) for each in scored) if all(e.aspect in means for e in scored) else None
        )
        for aspect, rating in sorted(means.items()):
            rows[answer, aspect] = {
                "answer_id": answer,
                "aspect": aspect,
                "part": part,
                "rating": rating,
                "score": score,
            }
    return list(rows.values())
