"""What each stage reads, writes and depends on. `dvc.yaml` and the flow's graph both come from here."""

import json
from dataclasses import dataclass
from pathlib import Path

STAMP = "stamp"
STAMP_FILE = "data/stamp/digests.json"

# DVC fails on a setting that is absent, so it watches these itself and sees the optional ones through `stamp`.
_ALWAYS_PRESENT = ("subject", "size", "models")


@dataclass(frozen=True)
class Stage:
    name: str
    does: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    makes_calls: bool = True

    @property
    def tables(self) -> list[str]:
        return [f"{self.name}/{table}" for table in (*self.writes, *(["calls"] if self.makes_calls else []))]

    @property
    def checks(self) -> Path:
        return Path("data", self.name, "checks.json")

    @property
    def after(self) -> list[str]:
        return [STAMP, *sorted({table.split("/")[0] for table in self.reads})]


_CALLING = ("models", "accept_gaps", "brief")
_WRITING = (*_CALLING, "language", "seed")
_ITEMS, _ANSWERS, _RUBRIC, _SCORES = "labels/items", "answers/answers", "rubric/rubric", "scores/scores"

_MAKING_TABLES = (
    Stage(
        "topics",
        "Spread the subject over topics, with Attribute Integration",
        writes=("topics", "attributes"),
        settings=(*_WRITING, "subject", "topics", "silencer"),
    ),
    Stage(
        "questions",
        "Each generator writes its bank",
        reads=("topics/attributes",),
        writes=("drafts", "rejects"),
        settings=(*_WRITING, "subject", "size", "kinds"),
    ),
    Stage(
        "paraphrase",
        "Another family rewords each question",
        reads=("questions/drafts",),
        writes=("paraphrased",),
        settings=(*_WRITING, "silencer"),
    ),
    Stage(
        "labels",
        "All generators solve each item, and disputes are adjudicated",
        reads=("paraphrase/paraphrased",),
        writes=("items", "votes", "rejects"),
        settings=(*_WRITING, "silencer"),
    ),
    Stage(
        "answers",
        "Every candidate answers every item",
        reads=(_ITEMS,),
        writes=("answers",),
        settings=(*_CALLING, "language", "sitting"),
    ),
    Stage("rubric", "Set the rubric for open items", writes=("rubric",), settings=("aspects",), makes_calls=False),
    Stage(
        "scores",
        "Grade by rule, or by peer judges",
        reads=(_ITEMS, _ANSWERS, _RUBRIC),
        writes=("scores",),
        settings=(*_CALLING, "language"),
    ),
    Stage(
        "followups",
        "Ask deeper questions on answers with full marks",
        reads=(_ITEMS, _ANSWERS, _RUBRIC, _SCORES),
        writes=("followups",),
        settings=(*_WRITING, "sitting", "followups"),
    ),
    Stage(
        "comparisons",
        "Compare open answers in pairs, in both orders",
        reads=(_ITEMS, _ANSWERS, _RUBRIC),
        writes=("verdicts",),
        settings=(*_CALLING, "comparisons"),
    ),
    Stage(
        "ensemble",
        "Measure and remove self-bias, weight the banks, draw the benchmark",
        reads=(_ITEMS, _SCORES, "answers/calls", "followups/followups", "comparisons/verdicts"),
        writes=("benchmark", "leaderboard", "pairs", "bias", "weights", "warnings", "rejects"),
        settings=("models", "size", "ensemble"),
        makes_calls=False,
    ),
)

_REPORT = Stage(
    "report",
    "Write the report, the metrics and the plot",
    reads=(
        *("questions/rejects", "labels/rejects", _ITEMS, _ANSWERS, _SCORES),
        *(f"ensemble/{table}" for table in ("benchmark", "leaderboard", "bias", "weights", "warnings")),
        *(f"{stage.name}/calls" for stage in _MAKING_TABLES if stage.makes_calls),
    ),
    settings=("subject",),
    makes_calls=False,
)
REPORT_PAGE, REPORT_METRICS, REPORT_PLOT = (f"data/report/{n}" for n in ("index.html", "metrics.json", "scores.json"))

STAGES = {stage.name: stage for stage in (*_MAKING_TABLES, _REPORT)}


def dvc_yaml() -> str:
    lines = [
        "# The pipeline, as `examboard init` writes it. Settings belong in params.yaml.",
        "stages:",
        f"  {STAMP}:",
        "    desc: Digest each stage's code, prompts and settings, so that DVC sees them change",
        f"    cmd: examboard stage {STAMP}",
        "    always_changed: true",
        f"    outs: [{STAMP_FILE}]",
    ]
    for stage in STAGES.values():
        lines += [
            f"  {stage.name}:",
            f"    desc: {json.dumps(stage.does)}",
            f"    cmd: examboard stage {stage.name}",
        ]
        watched = [name for name in _ALWAYS_PRESENT if name in stage.settings]
        for field, entries in {
            "deps": [f"data/{table}.parquet" for table in stage.reads],
            "params": [*watched, f"{STAMP_FILE}: [{stage.name}]"],
            **_outputs(stage),
        }.items():
            lines += [f"    {field}:", *(f"      - {entry}" for entry in entries)] if entries else []
    return "\n".join(lines) + "\n"


def _outputs(stage: Stage) -> dict[str, list[str]]:
    if stage is _REPORT:
        plot = f"{REPORT_PLOT}: {{template: bar_horizontal, x: score, y: model}}"
        return {"outs": [REPORT_PAGE], "metrics": [REPORT_METRICS], "plots": [plot]}
    # DVC deletes a stage's outputs before it runs. The recorded calls must outlive that to refill the cache.
    files = [f"data/{t}.parquet" + (": {persist: true}" if t.endswith("/calls") else "") for t in stage.tables]
    return {"outs": [*files, stage.checks.as_posix()]}
