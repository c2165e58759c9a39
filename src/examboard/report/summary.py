"""The result in plain words and as text, for the top of the page and the end of a run."""

import textwrap
from pathlib import Path

import pandas as pd

from examboard.progress import printable


def percent(share: float | None) -> str:
    return "–" if share is None or pd.isna(share) else f"{100 * share:.1f}"


def verdict(leaderboard: pd.DataFrame) -> str:
    leaders = list(leaderboard.loc[leaderboard["rank"] == 1, "model"])
    if len(leaderboard) == 1:
        return f"{leaders[0]} is the only candidate."
    if len(leaders) == 1:
        return f"{leaders[0]} leads: every other model is behind some rival by more than chance."
    if len(leaders) == len(leaderboard):
        return "This exam separates nobody: every difference could be chance."
    return f"{', '.join(leaders[:-1])} and {leaders[-1]} share the lead: this exam cannot tell them apart."


def summary(leaderboard: pd.DataFrame, warnings: list[str], page: Path) -> str:
    width = max(len("model"), *(len(model) for model in leaderboard["model"]))
    lines = ["", f"rank  {'model':<{width}}  score  95% interval    plain mean"]
    for row in leaderboard.to_dict("records"):
        score, low, high, plain = (f"{percent(row[name]):>5}" for name in ("score", "low", "high", "uniform"))
        lines.append(f"{row['rank']:>4}  {row['model']:<{width}}  {score}  {low} to {high}       {plain}")
    notes = [textwrap.fill(warning, 100, initial_indent="- ", subsequent_indent="  ") for warning in warnings]
    return printable("\n".join([*lines, "", verdict(leaderboard), *notes, "", f"Report: {page}"]))
