"""Have the candidates sit the user's reference benchmark, and run whichever audits are turned on."""

from examboard.analysis.quality import measure
from examboard.errors import InputError
from examboard.evaluation.audits import own_wording_points, rated_quality
from examboard.evaluation.diversity import embedding_measures
from examboard.evaluation.grading import Evaluator
from examboard.evaluation.judges import essays
from examboard.evaluation.sitting import in_random_order
from examboard.graders.judges.rubric import Aspect
from examboard.kinds import is_judged
from examboard.kinds.files import items_in
from examboard.pipeline.candidates import sitting_for
from examboard.pipeline.context import Outputs, Run
from examboard.records import Item
from examboard.vocabulary import Role
from examboard.writing.bias_split import Variant, variants


def run(run: Run) -> Outputs:
    gateway, settings, items, reference = run.gateway, run.settings, run.items(), _reference(run)
    exams = [Variant("reference", None, item) for item in reference]
    if reference:
        exams += variants(gateway, settings, reference, run.rows("labels/items"))
    asked = [each.item for each in exams]
    candidates = [slug for slug in settings.with_role(Role.CANDIDATE) if not settings.models[slug].replies]
    answers = list(sitting_for(run, []).answer_all("Sitting the audit", asked, candidates))
    graded = list(Evaluator.for_project(gateway, settings, asked, run.path).grade_all("Grading the audit", answers))
    about = [{"exam": each.exam, "generator": each.generator} for each in exams for _ in candidates]

    rubric = [Aspect(**row) for row in run.rows("rubric/rubric")]
    wording = own_wording_points(gateway, settings, rubric, run.answers_to(essays(items)[: settings.audit.wording]))
    measures = [*rated_quality(gateway, settings, items), *embedding_measures(gateway, settings, items, reference)]
    return {
        "scores": [exam | each.as_row() for exam, each in zip(about, graded, strict=True)],
        "wording": wording,
        "measures": [measure(*each) for each in measures],
    }


def _reference(run: Run) -> list[Item]:
    named = run.settings.reference
    if not named.items:
        return []
    items = [item for item in items_in(run.path(named.items), run.settings.graders) if not is_judged(item)]
    if not items:
        raise InputError(f"{named.items} has no item that can be graded by rule, which a reference needs.")
    return in_random_order(items)[: min(named.count, run.most_items or named.count)]
