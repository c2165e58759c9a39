"""Tables of items by models for the studies of items and contamination: recorded, or simulated."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from examboard.settings.families import known_family


def recorded() -> pd.DataFrame:
    """MMLU-Pro's results: `item_id, subject, model, correct, pred`."""
    if "EXAMBOARD_DATA" not in os.environ:
        raise SystemExit("Set EXAMBOARD_DATA to the folder that holds mmlu_pro.")
    return pd.read_csv(Path(os.environ["EXAMBOARD_DATA"], "mmlu_pro/results.csv.gz"))


def mmlu_pro() -> tuple[pd.DataFrame, "pd.Series[str]", dict[str, str]]:
    """The scores, each item's subject and each model's family."""
    rows = recorded()
    wide = rows.pivot(index="item_id", columns="model", values="correct").astype(float)
    families = {model: known_family(model.replace("mathstral", "mistral")) or model.split("-")[0] for model in wide}
    return wide, rows.groupby("item_id")["subject"].first(), families


def long(wide: pd.DataFrame, topics: "pd.Series[str] | None" = None) -> pd.DataFrame:
    rows = wide.rename_axis(index="item_id", columns="model").stack().rename("score").reset_index()
    return rows if topics is None else rows.assign(topic=rows["item_id"].map(topics))


def simulate(
    ability: np.ndarray,
    items: int,
    random: np.random.Generator,
    guess: float = 0,
    specialism: float = 0,
    marks: int = 1,
    gaps: float = 0,
) -> pd.DataFrame:
    """Items of unequal difficulty and discrimination.

    `guess` is a floor on the chance of success. `specialism` is the spread of a model's ability over five skills that
    the analysis is not told of. A score is the mean of `marks` tries, and a share `gaps` of them is missing.
    """
    skills = ability + specialism * random.normal(size=(5, len(ability)))
    slope, difficulty = random.lognormal(0, 0.5, (items, 1)), random.normal(0, 1.3, (items, 1))
    chance = guess + (1 - guess) * expit(slope * (skills[np.arange(items) % 5] - difficulty))
    scores = np.where(random.random(chance.shape) < gaps, np.nan, random.binomial(marks, chance) / marks)
    return pd.DataFrame(scores, [f"i{n}" for n in range(items)], [f"m{n}" for n in range(len(ability))])
