"""Set the rubric by which judges grade open items, with AutoCalibrate where a person has rated answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from examboard.analysis.review import RUBRIC, part_of
from examboard.graders.judges.autocalibrate import Outcome, Rated, Unusable, calibrate_rubric, gold_set, summary
from examboard.graders.judges.autocalibrate.gold import Gold
from examboard.graders.judges.rubric import Aspect, default_rubric, scored_aspects
from examboard.grading.scoring import answer_id
from examboard.interop.criteria import criteria_text
from examboard.progress import note, plural
from examboard.readers.criteria import read_criteria
from examboard.readers.review import Rating, read_sheet_ratings
from examboard.stages.context import Outputs, Run
from examboard.stages.declared.grading import CRITERIA_FILE
from examboard.vocabulary import Role


def run(run: Run) -> Outputs:
    rubric = _starting(run)
    general = {each.aspect: each for each in reversed(rubric)}
    ratings = read_sheet_ratings(run.path(run.settings.review), {name: (a.low, a.high) for name, a in general.items()})
    gold, outcomes = _gold(ratings, general) if run.settings.criteria_drafts else {}, list[Outcome]()
    for judge in run.settings.with_role(Role.JUDGE) if gold else ():
        drafts, brief = run.settings.criteria_drafts, run.settings.brief
        improved, found = calibrate_rubric(run.gateway, judge, rubric, gold, drafts=drafts, brief=brief)
        rubric = list({(each.aspect, each.judge): each for each in (*rubric, *improved)}.values())
        outcomes += found
        note("\n".join(map(summary.result, found)))
    if not outcomes:
        note(f"rubric: not calibrated, on {', '.join(reversed(general))}.")
    return {
        "rubric": [vars(aspect) for aspect in rubric],
        "calibration": [vars(outcome) for outcome in outcomes],
        "ratings": _once_each(ratings, list(general.values())),
        CRITERIA_FILE: criteria_text(rubric, outcomes),
    }


def _starting(run: Run) -> list[Aspect]:
    """A file of criteria may name a judge by its model's id, as `examboard calibrate` does."""
    if not run.settings.criteria:
        return list(default_rubric(run.settings))
    judges = {slug: run.settings.models[slug].model for slug in run.settings.with_role(Role.JUDGE)}
    given = [Aspect(**row) for row in read_criteria(run.path(run.settings.criteria))]
    own = [replace(each, judge=slug) for each in given for slug, model in judges.items() if each.judge in (slug, model)]
    general = {each.aspect: replace(each, judge=None) for each in given} | {e.aspect: e for e in given if not e.judge}
    return [*general.values(), *{(each.aspect, each.judge): each for each in own}.values()]


def _gold(ratings: Sequence[Rating], aspects: dict[str, Aspect]) -> dict[str, Gold]:
    """The sheet's own text is used, so ratings outlast their edition. Text that was edited no longer counts."""
    ours = [each for each in ratings if part_of(each.item_id) == RUBRIC]
    intact = [each for each in ours if answer_id(each.question, each.answer) == each.answer_id]
    if len(intact) < len(ours):
        note(f"rubric: left out {plural(len(ours) - len(intact), 'rating')} whose question or answer was edited.")
    gold = {}
    for name in sorted({each.aspect for each in intact}):
        try:
            gold[name] = gold_set(Rated(e.item_id, e.question, e.answer, e.rating) for e in intact if e.aspect == name)
            note("\n".join(summary.plan(aspects[name], gold[name])))
        except Unusable as problem:
            note(f"rubric: {name} is not calibrated, as {problem}")
    return gold


def _once_each(ratings: Sequence[Rating], aspects: list[Aspect]) -> list[dict[str, Any]]:
    given: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in ratings:
        given[each.answer_id, part_of(each.item_id)][each.aspect].append(each.rating)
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
