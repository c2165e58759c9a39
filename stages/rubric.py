"""Set the rubric by which judges grade open items, with AutoCalibrate where a person has rated answers."""

from examboard.evaluation.ratings import gold_by_aspect, rating_rows, starting_rubric
from examboard.graders.judges.autocalibrate import Outcome, calibrate_rubric, summary
from examboard.interop.criteria import criteria_text
from examboard.pipeline.context import Outputs, Run
from examboard.pipeline.declarations import CRITERIA_FILE
from examboard.progress import note
from examboard.readers.review import read_sheet_ratings
from examboard.vocabulary import Role


def run(run: Run) -> Outputs:
    rubric = starting_rubric(run.settings, run.path)
    general = {each.aspect: each for each in reversed(rubric)}
    ratings = read_sheet_ratings(run.path(run.settings.review), {name: (a.low, a.high) for name, a in general.items()})
    gold, outcomes = gold_by_aspect(ratings, general) if run.settings.criteria_drafts else {}, list[Outcome]()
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
        "ratings": rating_rows(ratings, list(general.values())),
        CRITERIA_FILE: criteria_text(rubric, outcomes),
    }
