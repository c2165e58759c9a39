"""The stages in order, with what each reads and writes. `dvc.yaml`, the flows and the digests all come from here."""

from examboard.pipeline.stage import Stage
from examboard.vocabulary import Role

CRITERIA_FILE = "data/rubric/criteria.yaml"
REPORT_PAGE, REPORT_METRICS = "data/report/index.html", "data/report/metrics.json"
SCORES_PLOT, BIAS_PLOT = "data/report/scores.json", "data/report/bias.json"

_ITEMS, _PASSAGES, _ANSWERS = "labels/items", "topics/passages", "answers/answers"
_RUBRIC, _SCORES = "rubric/rubric", "scores/scores"
_TO_WRITE = ("brief", "language", "seed")
_WHAT_IT_SEES = ("models.sees", "models.answer_path", "models.replies")
_TO_SIT = (
    *("brief", "language", "sitting", "sources.examples", "retrieved_passages"),
    *("models.temperature", "models.shots", "models.images", *_WHAT_IT_SEES),
)

WRITING = (
    Stage(
        "topics",
        "Spread the subject, a taxonomy or documents over topics",
        writes=("topics", "attributes", "passages", "skipped"),
        settings=(
            *(*_TO_WRITE, "subject", "topics", "writer"),
            *("silencer.attribute_integration", "sources.documents", "sources.taxonomy"),
        ),
        calls=(Role.GENERATOR,),
        purposes=("propose_attributes", "merge_attributes", "propose_difficulty"),
    ),
    Stage(
        "questions",
        "Each generator writes its bank",
        reads=("topics/attributes", _PASSAGES),
        writes=("drafts", "rejects"),
        settings=(
            *(*_TO_WRITE, "subject", "size", "anchors", "writer", "benchmaker"),
            *("sources.items", "sources.examples", "sources.avoid", "sources.history", "graders"),
            *("capabilities", "kinds", "levels", "false_premises", "policy"),
        ),
        calls=(Role.GENERATOR,),
        purposes=("write_*", "try_item", "settle_conflict"),
    ),
    Stage(
        "paraphrase",
        "Another family rewords each question",
        reads=("questions/drafts",),
        writes=("paraphrased",),
        settings=(*_TO_WRITE, "silencer.cross_paraphrase", "silencer.paraphraser"),
        calls=(Role.GENERATOR,),
        purposes=("paraphrase",),
    ),
    Stage(
        "labels",
        "All generators solve each item, disputes are adjudicated, and your corrections override",
        reads=("paraphrase/paraphrased",),
        writes=("items", "votes", "rejects"),
        settings=(*_TO_WRITE, "silencer.label_calibration", "silencer.adjudicator", "review"),
        calls=(Role.GENERATOR,),
        purposes=("solve", "adjudicate"),
    ),
)
_EXAMINING = (
    Stage(
        "answers",
        "Every candidate answers every item",
        reads=(_ITEMS, _PASSAGES),
        writes=("answers",),
        settings=_TO_SIT,
        calls=(Role.CANDIDATE,),
        purposes=("answer*",),
    ),
    Stage(
        "rubric",
        "Set the rubric for open items, by AutoCalibrate if you have rated answers",
        writes=("rubric", "calibration", "ratings"),
        files=(CRITERIA_FILE,),
        settings=("brief", "aspects", "review", "criteria", "criteria_drafts"),
        calls=(Role.JUDGE,),
        purposes=("draft_criteria", "revise_criteria", "grade"),
    ),
    Stage(
        "scores",
        "Grade by rule, or by peer judges",
        reads=(_ITEMS, _ANSWERS, _RUBRIC),
        writes=("scores",),
        settings=("brief", "language", "grading", "graders"),
        calls=(Role.JUDGE,),
        purposes=("grade", "settle", "judge_conduct"),
        sees_all_models=True,
    ),
    Stage(
        "followups",
        "Ask deeper questions on answers with full marks",
        reads=(_ITEMS, _PASSAGES, _ANSWERS, _RUBRIC, _SCORES),
        writes=("followups",),
        settings=(*_TO_SIT, "seed", "grading.expected_scores", "followups"),
        calls=(Role.CANDIDATE, Role.JUDGE),
        purposes=("follow_up", "answer", "grade"),
    ),
    Stage(
        "comparisons",
        "Sort open answers by comparing pairs, in both orders",
        reads=(_ITEMS, _ANSWERS, _RUBRIC),
        writes=("verdicts",),
        settings=("brief", "grading.reference", "comparisons"),
        calls=(Role.JUDGE,),
        purposes=("compare",),
        sees_all_models=True,
    ),
    Stage(
        "audit",
        "Have the candidates sit your reference benchmark, and run the optional audits",
        reads=(_ITEMS, _ANSWERS, _RUBRIC),
        writes=("scores", "wording", "measures"),
        settings=(*_TO_SIT, "subject", "seed", "grading", "graders", "reference", "audit"),
        calls=tuple(Role),
        purposes=("answer*", "paraphrase", "settle", "reword_answer", "compare", "rate_item"),
    ),
)
_RESULTS = (
    *("benchmark", "leaderboard", "pairs", "bias", "weights", "robustness", "breakdown", "item_analysis", "judges"),
    *("people", "reference_bias", "reference_models", "drift", "measures", "warnings"),
)
ENSEMBLE = Stage(
    "ensemble",
    "Measure and remove self-bias, weight the banks, draw the benchmark",
    reads=(
        *(_ITEMS, "labels/votes", _SCORES, "rubric/ratings", "followups/followups", "comparisons/verdicts"),
        *("audit/scores", "audit/wording", "audit/measures"),
        *(f"{stage.name}/calls" for stage in WRITING),
        "answers/calls",
    ),
    writes=(*_RESULTS, "rejects"),
    settings=("size", "ensemble", "sources.history", *_WHAT_IT_SEES),
    sees_all_models=True,
)
REPORT = Stage(
    "report",
    "Write the report, the metrics and the plots",
    reads=(
        *("topics/skipped", "questions/rejects", "labels/rejects", _ITEMS, "labels/votes", _ANSWERS),
        *("rubric/calibration", _SCORES, "followups/followups"),
        *(f"ensemble/{table}" for table in _RESULTS),
        *(f"{stage.name}/calls" for stage in (*WRITING, *_EXAMINING)),
    ),
    reads_files=tuple(stage.checks.as_posix() for stage in (*WRITING, *_EXAMINING, ENSEMBLE)),
    files=(REPORT_PAGE, REPORT_METRICS, SCORES_PLOT, BIAS_PLOT),
    settings=("subject", "sources.history", "report"),
    sees_all_models=True,
)
STAGES = {stage.name: stage for stage in (*WRITING, *_EXAMINING, ENSEMBLE, REPORT)}
