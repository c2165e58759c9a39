"""Measure self-bias, remove it, weight the banks and draw the benchmark."""

import pandas as pd

from examboard.analysis.results import results
from examboard.kinds.flags import with_kind_flags
from examboard.pipeline.context import Outputs, Run
from examboard.pipeline.declarations import WRITING


def run(run: Run) -> Outputs:
    tables = {name: run.frame(name) for name in run.stage.reads if not name.endswith(("/calls", "/votes"))}
    tables |= {f"history/{name}": run.history(name) for name in ("items", "scores", "leaderboards")}
    writing_calls = [run.frame(f"{stage.name}/calls", "call_id", "cost", "latency") for stage in WRITING]
    tables |= {
        "labels/items": with_kind_flags(tables["labels/items"]),
        "labels/votes": run.frame("labels/votes", "item_id", "model", "vote"),
        "answers/calls": run.frame("answers/calls", "model", "purpose", "cost", "latency", "date"),
        "writing/calls": pd.concat(writing_calls),
    }
    return results(tables, run.settings)
