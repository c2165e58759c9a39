"""Silencer's ablation for a finished project that has a `reference` and an `audit.bias_split`.

    python experiments/ablation.py PROJECT [DRAWS] [ANOTHER PROJECT ...]

Each row gives the correlation with the reference, and the generators' self-bias in relative performance, over random
draws of generators and items. Attribute Integration changes which items are written, so to see its effect name a
second project that ran without it.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from examboard.analysis.labels import adjust_for_labels
from examboard.analysis.ranking import rank
from examboard.kinds.flags import with_kind_flags
from examboard.settings.loading import load_settings

STEPS = {"draft": "one bank, as drafted", "label": "one bank, reworded", "domain": "one bank, reworded and calibrated"}


def ablation(project: Path, draws: int) -> pd.DataFrame:
    names = ("audit/scores", "scores/scores", "labels/items", "labels/votes")
    audit, scores, items, votes = (pd.read_parquet(project / f"data/{name}.parquet") for name in names)
    truth, families = (
        audit[audit["exam"] == "reference"].groupby("model")["score"].mean(),
        load_settings(project).families(),
    )
    if truth.empty:
        sys.exit(f"{project} has no reference. Set `reference.items` in its params.yaml, and run it again.")
    scores["label_adjusted"] = adjust_for_labels(with_kind_flags(items), votes, scores, families).label_adjusted
    banks, random, rows = items.groupby("generator")["item_id"].unique(), np.random.default_rng(0), []

    def note(step, count, size, estimates, authors):
        estimates = estimates.reindex(truth.index)
        bias = (estimates / estimates.mean() - truth / truth.mean()).reindex(authors)
        rows.append((count, size, step, estimates.corr(truth), bias.mean(), bias.abs().mean()))

    for size in [size for size in (50, 100, 200) if size <= len(items)] or [len(items)]:
        for (exam, author), table in audit[audit["exam"].isin(STEPS)].groupby(["exam", "generator"]):
            wide = table.pivot(index="item_id", columns="model", values="score")
            for _ in range(draws if size <= len(wide) else 0):
                note(STEPS[exam], 1, size, wide.sample(size, random_state=random).mean(), [author])
        for count in range(min(3, len(banks)), min(7, len(banks)) + 1):
            for _ in range(draws):
                authors = list(random.choice(banks.index, count, replace=False))
                drawn = np.concatenate([random.permutation(banks[author])[: size // count] for author in authors])
                board = rank(scores[scores["item_id"].isin(drawn)], families).leaderboard.set_index("model")
                for step, column in (("uniform mix", "uniform"), ("reweighted mix", "silencer"), ("ours", "score")):
                    note(step, count, size, board[column], authors)
    table = pd.DataFrame(rows, columns=["generators", "items", "method", "r", "self-bias", "absolute"])
    return table.groupby(["generators", "items", "method"]).mean()


if __name__ == "__main__":
    draws = int(next((word for word in sys.argv[1:] if word.isdecimal()), 100))
    for folder in (word for word in sys.argv[1:] if not word.isdecimal()):
        print(f"{folder}\n{ablation(Path(folder), draws).round(3).to_string()}")
