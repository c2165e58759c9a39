"""The tasks of the stages in which the exam is sat and graded."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import permutations

from examboard.capabilities import FORMS
from examboard.grading.peers import Peers
from examboard.project.rates import Rates, Share
from examboard.settings.schema import Settings
from examboard.vocabulary import CLOSED_KINDS, HARMLESS, PRESSURE, Kind, Role

# Guesses at a call's prompt and reply tokens, for a model that does not reason at length.
TYPICAL_TOKENS = {
    "answer": (110, 200),
    "answer_open": (80, 300),
    "grade": (520, 150),
    "settle": (140, 10),
    "follow_up": (430, 50),
    "compare": (800, 10),
}
# The race grades about a third of the selection part, which is two fifths of the ratings, under each draft.
_GRADES_A_DRAFT, _DRAFTS_WITH_REVISIONS = 0.4 / 3, 1.3


def shares(settings: Settings, forms: Counter[str], rates: Rates) -> Iterator[Share]:
    candidates, peers, grading = settings.with_role(Role.CANDIDATE), Peers(settings), settings.grading
    closed = sum(count for form, count in forms.items() if FORMS[form].kind in CLOSED_KINDS)
    on_safety = forms[PRESSURE] + forms[HARMLESS]
    essays = forms.total() - closed - on_safety - forms[Kind.CONSTRAINED]
    followed, compared = (min(essays, each.items) * each.enabled for each in (settings.followups, settings.comparisons))
    followups = followed * sum(rates.full_marks ** (n + 1) for n in range(settings.followups.rounds))
    for candidate in candidates:
        yield "answers", "answer", [candidate], closed
        yield "answers", "answer_open", [candidate], forms.total() - closed
        outside = peers.outside_judges(candidate)
        kin, panel = [judge for judge in peers.judges if judge not in outside], outside or peers.judges
        for purpose, count in (("grade", essays), ("judge_conduct", on_safety)):
            yield "scores", purpose, panel, count * min(len(panel), grading.judges_per_answer)
        yield "scores", "grade", kin, min(essays, grading.self_grades) * len(kin) * bool(outside)
        if not settings.brief:
            yield "scores", "settle", outside, forms[Kind.TEXT] * rates.unsettled
        if outside and not settings.models[candidate].replies:
            for purpose, models in (("follow_up", outside), ("answer", [candidate]), ("grade", outside)):
                yield "followups", purpose, models, followups
    count, sampled = len(candidates), min(compared, settings.comparisons.all_pairs)
    # A sort makes about log2(n!) comparisons.
    share_met = min(1.0, math.lgamma(count + 1) / math.log(2) / max(1, math.comb(count, 2)))
    for pair in permutations(candidates, 2):
        met = (compared - sampled) * share_met + sampled * max(share_met, min(1.0, 15 / math.comb(count, 2)))
        yield "comparisons", "compare", peers.outside_judges(*pair), met
    yield from _calibration_and_audits(settings, peers.judges, rates)


def _calibration_and_audits(settings: Settings, judges: list[str], rates: Rates) -> Iterator[Share]:
    candidates, generators = settings.with_role(Role.CANDIDATE), settings.with_role(Role.GENERATOR)
    audit, drafts = settings.audit, settings.criteria_drafts
    for ratings in rates.ratings if drafts else ():
        yield "rubric", "draft_criteria", judges, drafts * len(judges)
        yield "rubric", "grade", judges, ratings * (2 + _GRADES_A_DRAFT * _DRAFTS_WITH_REVISIONS * drafts) * len(judges)
    sat = settings.reference.count * bool(settings.reference.items) + (2 * audit.bias_split + audit.style_bias) * len(
        generators
    )
    yield "audit", "answer", candidates, sat * len(candidates)
    yield "audit", "paraphrase", generators, audit.style_bias * len(generators)
    yield "audit", "reword_answer", judges, audit.wording * len(judges)
    yield "audit", "compare", judges, 2 * audit.wording * len(judges)
    yield "audit", "rate_item", judges, audit.quality
