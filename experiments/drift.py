"""False alarms and power of the tests for drift and memorising, among ten models on a harder edition. Simulated.

python experiments/drift.py [SEEDS]
"""

import sys

import numpy as np
import pandas as pd
from panels import long
from scipy.special import expit

from examboard.analysis.drift import drift


def trial(seed, anchors, change="none"):
    """The fresh items are four times as many, a logit harder, and spread the models more. There is a guessing floor."""
    random = np.random.default_rng(seed)
    ability, ease, is_fresh = (
        random.normal(size=10),
        random.normal(0.5, 1, (5 * anchors, 1)),
        np.arange(5 * anchors)[:, None] >= anchors,
    )
    ability[0] = 0

    def sat(ability):
        return (
            pd.DataFrame(
                random.random((len(ease), 10)) < 0.2 + 0.8 * expit(ability * (1 + 0.3 * is_fresh) + ease - is_fresh)
            )
            * 1.0
        )

    before, now = sat(ability)[:anchors], sat(ability - 2 * (np.arange(10) == 0) * (change == "worse"))
    if change == "memorised":
        now.iloc[:anchors, 0] = 1.0
    found = drift(long(before), long(now), range(anchors))
    return (
        found[["drifted", "memorised"]].any(axis=None)
        if change == "none"
        else found.at[0, "drifted" if change == "worse" else change]
    )


if __name__ == "__main__":
    seeds = int([*sys.argv, 1000][1])
    cases = {
        "any false alarm": ("none", seeds),
        "two logits worse, found": ("worse", seeds // 5),
        "memorised, found": ("memorised", seeds // 5),
    }
    table = {
        n: {name: np.mean([trial(s, n, change) for s in range(count)]) for name, (change, count) in cases.items()}
        for n in (20, 100)
    }
    print((100 * pd.DataFrame(table)).round(1).rename_axis(columns="anchors"))
