"""What the recorded calls took."""

from collections.abc import Mapping

import pandas as pd


def usage_by_stage(calls: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`new_tokens` leaves out the prompt tokens that a prefix cache served. `unmetered` calls gave no usage."""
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
            }
        )
    return pd.DataFrame(rows)
