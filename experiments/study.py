"""The figures of a finished real study, and with `--ship` its tables as `examboard demo` reads them.

python experiments/study.py PROJECT [--ship]
"""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd

from examboard.pipeline.context import Run
from examboard.pipeline.declarations import STAGES
from examboard.report.demo import FOLDER
from examboard.settings.loading import load_settings
from examboard.stages.report import record_of
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES

project = Path(sys.argv[1])
record = record_of(
    Run(STAGES["report"], project.joinpath, load_settings(project), lambda name: parquet.read(TABLES[name], project))
)
tables = record.tables
board = tables["ensemble/leaderboard"].merge(tables["ensemble/reference_models"][["model", "reference", "bias_left"]])
shown = [board[["model", "rank", "score", "low", "high", "uniform", "silencer", "reference", "bias_left"]]]
shown += [tables[f"ensemble/{name}"] for name in ("weights", "bias", "reference_bias")]
for table in (*shown, tables["ensemble/measures"].dropna(subset="value").drop(columns="reason"), tables["usage"]):
    print(table.round(3).to_string(index=False), end="\n\n")
tokens = tables["usage"].set_index("stage").eval("prompt_tokens + reply_tokens")
merging = pd.read_parquet(project / "data/topics/calls.parquet").query("purpose == 'merge_attributes'")
extra = tokens[["paraphrase", "labels"]].sum() + merging[["prompt_tokens", "completion_tokens"]].sum(axis=None)
print(f"De-biasing took {extra:,} tokens, {extra / (tokens.drop('audit').sum() - extra):.0%} more than the rest.")

if "--ship" in sys.argv:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    (FOLDER / "about.json").write_text(
        json.dumps({"subject": record.subject, "models": record.models}, indent=1) + "\n"
    )
    for name, table in tables.items():
        table.to_parquet(FOLDER / f"{name.replace('/', '.')}.parquet", compression="zstd", index=False)
