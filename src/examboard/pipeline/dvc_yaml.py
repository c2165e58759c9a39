"""Writing a project's `dvc.yaml` from the stages' declarations."""

import json

from examboard.pipeline.declarations import BIAS_PLOT, REPORT, REPORT_METRICS, REPORT_PAGE, SCORES_PLOT, STAGES
from examboard.pipeline.stage import STAMP, Stage

STAMP_FILE = "data/stamp/digests.json"
# DVC fails on a setting that is absent, and can only watch `models` whole. It sees the others through their digests.
_WATCHED_BY_DVC = ("subject", "size")


def dvc_yaml() -> str:
    lines = [
        "# The pipeline, as `examboard init` writes it. Settings belong in params.yaml.",
        "stages:",
        f"  {STAMP}:",
        "    desc: Digest each stage's code, prompts and settings, so that DVC sees them change",
        f"    cmd: examboard stage {STAMP}",
        "    always_changed: true",
        "    params: [models]",
        f"    outs: [{STAMP_FILE}]",
    ]
    for stage in STAGES.values():
        lines += [
            f"  {stage.name}:",
            f"    desc: {json.dumps(stage.description)}",
            f"    cmd: examboard stage {stage.name}",
        ]
        watched = [name for name in _WATCHED_BY_DVC if name in stage.settings]
        for field, entries in {
            "deps": [*(f"data/{table}.parquet" for table in stage.reads), *stage.reads_files],
            "params": [*watched, f"{STAMP_FILE}: [{stage.name}]"],
            **_outputs(stage),
        }.items():
            if entries:
                lines += [f"    {field}:", *(f"      - {entry}" for entry in entries)]
    return "\n".join(lines) + "\n"


def _outputs(stage: Stage) -> dict[str, list[str]]:
    if stage is REPORT:
        plots = [
            f"{SCORES_PLOT}: {{template: bar_horizontal, x: score, y: model}}",
            f"{BIAS_PLOT}: {{template: bar_horizontal, x: self_bias, y: examiner}}",
        ]
        return {"outs": [REPORT_PAGE], "metrics": [REPORT_METRICS], "plots": plots}
    # DVC deletes a stage's outputs before it runs. The recorded calls must outlive that to refill the cache.
    files = [f"data/{t}.parquet" + (": {persist: true}" if t.endswith("/calls") else "") for t in stage.tables]
    return {"outs": [*files, *stage.files, stage.checks.as_posix()]}
