"""Tables of items by models with known item parameters, and the recorded MMLU-Pro results."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from examboard.settings.families import known_family
from readers.kit import DATA


def sit(ability, items, random, slope=None, difficulty=None, marks=1):
    slope = random.lognormal(0, 0.5, items) if slope is None else slope
    difficulty = random.normal(0, 1.3, items) if difficulty is None else difficulty
    scores = random.binomial(marks, expit(np.outer(slope, ability) - difficulty[:, None])) / marks
    return pd.DataFrame(scores, [f"i{n:05}" for n in range(items)], [f"m{n:03}" for n in range(len(ability))])


def long(wide):
    return wide.rename_axis(index="item_id", columns="model").stack().rename("score").reset_index()


def with_gaps(wide, share, random):
    return wide.mask(random.random(wide.shape) < share)


def reordered(rows):
    """The same rows in another order, with names as categories in the order met."""
    rows = rows.sample(frac=1, random_state=0)
    return rows.assign(**{name: pd.Categorical(rows[name], rows[name].unique()) for name in ("item_id", "model")})


@cache
def mmlu_pro():
    """The scores, each item's subject and each model's family."""
    rows = pd.read_csv(DATA / "mmlu_pro/results.csv.gz")
    wide = rows.pivot(index="item_id", columns="model", values="correct").astype(float)
    families = {model: known_family(model.replace("mathstral", "mistral")) or model.split("-")[0] for model in wide}
    return wide, rows.groupby("item_id")["subject"].first(), families
