"""Summarise a run's recorded calls (tokens, cost, served versions) and the results of its data checks."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

CALL_COLUMNS = (
    "call_id",
    "model",
    "served_model",
    "prompt_tokens",
    "cached_tokens",
    "completion_tokens",
    "cost",
    "date",
)


def usage_by_stage(calls: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Calls, tokens and cost by stage. `new_tokens` omits cached prompt tokens; `unmetered` calls gave no usage."""
    rows = []
    for stage, used in calls.items():
        made = used.drop_duplicates("call_id")
        prompt, cached, reply = (int(made[f"{part}_tokens"].sum()) for part in ("prompt", "cached", "completion"))
        rows.append(
            {
                "stage": stage,
                "calls": len(made),
                "prompt_tokens": prompt,
                "reply_tokens": reply,
                "new_tokens": prompt - cached + reply,
                "unmetered": int(made["prompt_tokens"].isna().sum()),
                "dollars": made["cost"].sum(skipna=False),
            }
        )
    return pd.DataFrame(rows)


def served_as(calls: Iterable[pd.DataFrame]) -> dict[str, list[str]]:
    """The versions that each model's endpoint reported."""
    served = pd.concat([each[["model", "served_model"]] for each in calls]).dropna().drop_duplicates()
    return {str(model): sorted(names) for model, names in served.groupby("model")["served_model"]}


def checks_by_table(results: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """How many expectations each table has and passed, from the stages' `checks.json`."""
    rows = [
        (table, len(found["results"]), sum(each["success"] for each in found["results"]))
        for stage in results
        for table, found in stage["tables"].items()
    ]
    return pd.DataFrame(rows, columns=["table", "expectations", "passed"])
