"""Predicting how many requests each stage will send to each model, for the estimate of a run's price."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from examboard.evaluation.judges import Judges
from examboard.kinds import FORMS, KINDS
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Role

# A stage, a purpose and a model.
Task = tuple[str, str, str]
# A stage, a purpose, the models that share the requests, and how many there are.
_Share = tuple[str, str, list[str], float]

# Guesses at a call's prompt and reply tokens, for a model that does not reason at length.
TYPICAL_TOKENS = {
    "propose_attributes": (110, 200),
    "merge_attributes": (750, 200),
    **{f"write_{name}": form.tokens for name, form in FORMS.items()},
    "paraphrase": (140, 70),
    "solve": (110, 200),
    "adjudicate": (850, 250),
    "answer": (110, 200),
    "answer_open": (80, 300),
    "grade": (520, 150),
    "settle": (140, 10),
    "follow_up": (430, 50),
    "compare": (800, 10),
}
# Calibration grades about a third of the selection part, which is two fifths of the ratings, under each draft.
_GRADES_A_DRAFT, _DRAFTS_WITH_REVISIONS = 0.4 / 3, 1.3


@dataclass(frozen=True)
class Rates:
    """The shares that depend on what models say. The defaults are guesses."""

    # Voted items whose label is disputed.
    disputed: float = 0.35
    # Short text answers that go to a judge.
    unsettled: float = 0.3
    # Open answers that earn a follow-up.
    full_marks: float = 0.5
    # For each aspect, the ratings that its criteria are calibrated on.
    ratings: tuple[int, ...] = ()


def workload(settings: Settings, items: Mapping[tuple[str, str], int], rates: Rates) -> dict[Task, float]:
    """`items` counts the exam's items by generator and form."""
    forms: Counter[str] = Counter()
    for (_, form), written in items.items():
        forms[form] += written
    essays = sum(count for name, count in forms.items() if _judge_purpose(name) == "grade")
    tasks: dict[Task, float] = {}
    for stage, purpose, models, count in (
        *_writing(settings, items, rates),
        *_answers_and_scores(settings, forms, rates),
        *_on_essays(settings, essays, rates),
        *_calibration_and_audits(settings, rates),
    ):
        for model in models:
            if count and not settings.models[model].replies:
                tasks[stage, purpose, model] = tasks.get((stage, purpose, model), 0) + count / len(models)
    return tasks


def _judge_purpose(form: str) -> str | None:
    return (FORMS[form].grader or KINDS[FORMS[form].kind].grader).judge_purpose


def _writing(settings: Settings, items: Mapping[tuple[str, str], int], rates: Rates) -> Iterator[_Share]:
    generators, families, steps = settings.with_role(Role.GENERATOR), settings.families(), settings.silencer
    benchmaker = settings.benchmaker if settings.writer == "benchmaker" else None
    yield "topics", "propose_attributes", generators, len(generators)
    yield "topics", "propose_difficulty", generators, len(generators) if benchmaker else 0
    if steps.attribute_integration and len(generators) > 1:
        yield "topics", "merge_attributes", generators, len(generators)
    for (generator, form), count in items.items():
        if generator not in generators:
            continue
        yield "questions", f"write_{form}", [generator], count * (benchmaker.candidates if benchmaker else 1)
        # Code words the question about an image, and works out its label.
        if FORMS[form].capability is Capability.MULTIMODAL:
            continue
        others = [model for model in generators if families[model] != families[generator]]
        is_voted = KINDS[FORMS[form].kind].is_voted
        if benchmaker and is_voted:
            yield "questions", "try_item", generators, count * benchmaker.solves
        if steps.cross_paraphrase:
            yield "paraphrase", "paraphrase", generators if steps.paraphraser == "any" else others, count
        if steps.label_calibration and is_voted:
            adjudicators = [generator] if steps.adjudicator == "author" else others or generators
            yield "labels", "solve", generators, count * len(generators)
            yield "labels", "adjudicate", adjudicators, count * rates.disputed


def _answers_and_scores(settings: Settings, forms: Counter[str], rates: Rates) -> Iterator[_Share]:
    judges = Judges(settings)
    for candidate in settings.with_role(Role.CANDIDATE):
        unrelated = judges.unrelated_to(candidate)
        panel = unrelated or judges.names
        for form, count in forms.items():
            kind = KINDS[FORMS[form].kind]
            yield "answers", kind.purpose, [candidate], count
            if purpose := _judge_purpose(form):
                yield "scores", purpose, panel, count * min(len(panel), settings.grading.judges_per_answer)
            if kind.grader.may_be_unsettled and not settings.brief:
                yield "scores", "settle", unrelated, count * rates.unsettled


def _on_essays(settings: Settings, essays: int, rates: Rates) -> Iterator[_Share]:
    """Judges' grades of their own families, follow-ups, and comparisons."""
    candidates, judges = settings.with_role(Role.CANDIDATE), Judges(settings)
    followed = min(essays, settings.followups.items) if settings.followups.enabled else 0
    followups = followed * sum(rates.full_marks ** (n + 1) for n in range(settings.followups.rounds))
    for candidate in candidates:
        if unrelated := judges.unrelated_to(candidate):
            related = [judge for judge in judges.names if judge not in unrelated]
            yield "scores", "grade", related, min(essays, settings.grading.self_grades) * len(related)
        if unrelated and not settings.models[candidate].replies:
            for purpose, models in (("follow_up", unrelated), ("answer", [candidate]), ("grade", unrelated)):
                yield "followups", purpose, models, followups
    compared = min(essays, settings.comparisons.items) if settings.comparisons.enabled else 0
    sampled, pairs = min(compared, settings.comparisons.all_pairs), max(1, math.comb(len(candidates), 2))
    # A sort makes about log2(n!) comparisons, and on a sampled item up to 15 pairs meet.
    share_met = min(1.0, math.lgamma(len(candidates) + 1) / math.log(2) / pairs)
    met = (compared - sampled) * share_met + sampled * max(share_met, min(1.0, 15 / pairs))
    for pair in permutations(candidates, 2):
        yield "comparisons", "compare", judges.unrelated_to(*pair), met


def _calibration_and_audits(settings: Settings, rates: Rates) -> Iterator[_Share]:
    generators, candidates, judges = (settings.with_role(role) for role in Role)
    audit, drafts = settings.audit, settings.criteria_drafts
    for ratings in rates.ratings if drafts else ():
        yield "rubric", "draft_criteria", judges, drafts * len(judges)
        yield "rubric", "grade", judges, ratings * (2 + _GRADES_A_DRAFT * _DRAFTS_WITH_REVISIONS * drafts) * len(judges)
    reference = settings.reference.count if settings.reference.items else 0
    variants = (2 * audit.bias_split + audit.style_bias) * len(generators)
    yield "audit", "answer", candidates, (reference + variants) * len(candidates)
    yield "audit", "paraphrase", generators, audit.style_bias * len(generators)
    yield "audit", "reword_answer", judges, audit.wording * len(judges)
    yield "audit", "compare", judges, 2 * audit.wording * len(judges)
    yield "audit", "rate_item", judges, audit.quality
