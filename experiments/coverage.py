"""Coverage of the intervals, false alarms and power of `rank`'s default method. Simulated.

    python experiments/coverage.py [SEEDS] [WORD IN A CASE'S NAME]

Every simulator draws on the logit scale or with a guessing floor, and so none has the form that the estimator fits.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from examboard.analysis.ranking import rank

NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(21)
NODE_WEIGHTS /= NODE_WEIGHTS.sum()


@dataclass(frozen=True)
class Scores:
    models: int
    banks: int = 1
    items: int = 100
    spread: float = 0.6
    cluster: int = 1
    missing: float = 0
    # Points that the first generator gains on its own bank.
    planted: float = 0
    # The spread of the logarithm of the banks' discriminations.
    unequal: float = 0
    guess: float = 0
    judges: int = 0

    def draw(self, random):
        """The table, and the true scores by bank and model."""
        ability, slope = (
            self.spread * random.normal(size=self.models),
            np.exp(self.unequal * random.normal(size=self.banks)),
        )
        mean = random.normal(0.3, 0.4, (self.banks, 1)) + slope[:, None] * ability
        lenient = np.linspace(-0.6, 0.6, self.judges) if self.judges else np.zeros(1)
        clusters = self.items // self.cluster
        # A cluster has an ease, and suits some models better than others.
        noise = random.normal(size=(self.banks, clusters, 1)) + 0.7 * random.normal(
            size=(self.banks, clusters, self.models)
        )
        odds = (mean[:, None] + noise).repeat(self.cluster, axis=1)[..., None] + lenient
        chance = self.guess + (1 - self.guess) * expit(odds)
        everywhere = expit(mean[..., None, None] + lenient[:, None] + np.hypot(1, 0.7) * NODES)
        truth = self.guess + (1 - self.guess) * (everywhere @ NODE_WEIGHTS).mean(axis=-1)
        chance[0, :, 0] += min(1, self.planted / (1 - truth[0, 0])) * (1 - chance[0, :, 0])
        bank, item, model, judge = np.indices(chance.shape).reshape(4, -1)
        names, marks = np.array([f"m{n:03}" for n in range(max(self.models, self.banks))]), 4 if self.judges else 1
        table = {
            "item_id": bank * self.items + item,
            "cluster": bank * self.items + item // self.cluster,
            "model": names[model],
            "score": random.binomial(marks, chance).ravel() / marks,
            **({"generator": names[bank]} if self.banks > 1 else {}),
            **({"judge": names[judge]} if self.judges else {}),
        }
        return pd.DataFrame(table)[random.random(len(bank)) >= self.missing], truth


@dataclass(frozen=True)
class Verdicts:
    models: int
    items: int = 100
    an_item: int = 8
    spread: float = 0.6
    planted: float = 0

    def draw(self, random):
        """Three judges, who are candidates where there are enough, each with a liking for one position."""
        ability, count = self.spread * random.normal(size=self.models), self.items * self.an_item
        item, a, judge = (
            np.arange(count) // self.an_item,
            random.integers(self.models, size=count),
            random.integers(3, size=count),
        )
        b = (a + random.integers(1, self.models, count)) % self.models
        quality = ability + 0.5 * random.normal(size=(self.items, self.models))
        chance = expit(quality[item, a] - quality[item, b] + np.array([0.2, 0, -0.2])[judge])
        names = np.array([f"m{n:03}" for n in range(self.models)])
        judges = names[:3] if self.models > 4 else np.array(["x", "y", "z"])
        winner = np.array(["b", "tie", "a"])[random.binomial(2, chance)]
        table = {"item_id": item, "judge": judges[judge], "model_a": names[a], "model_b": names[b], "winner": winner}
        beats = expit((ability[:, None] - ability)[..., None] + 0.5 * 2**0.5 * NODES) @ NODE_WEIGHTS
        return pd.DataFrame(table), (beats.sum(axis=1, keepdims=True).T - 0.5) / (self.models - 1)


def trial(case, seed: int) -> dict[str, float]:
    table, truth = case.draw(np.random.default_rng(seed))
    found = rank(table, {})
    truth = found.weights["weight"].to_numpy() @ truth if len(truth) > 1 else truth[0]
    truth = pd.Series(truth, [f"m{n:03}" for n in range(len(truth))])
    board, pairs, bias = found.leaderboard.set_index("model").loc[truth.index], found.pairs, found.bias
    gaps = truth[pairs["a"]].to_numpy() - truth[pairs["b"]].to_numpy()
    return {
        "scores covered": truth.between(board["low"], board["high"]).mean(),
        "all pairs covered": ((pairs["low"] <= gaps) & (gaps <= pairs["high"])).all(),
        "equals separated": np.nan if case.spread else pairs["separated"].any(),
        "bias found": np.nan if bias.empty else bias["found"].iloc[0] if case.planted else bias["found"].any(),
        "first's error, plain": board["uniform"].iloc[0] - truth.iloc[0],
        "corrected": board["score"].iloc[0] - truth.iloc[0],
    }


CASES = {
    **{f"{n} models, clusters, gaps": Scores(n, cluster=4, missing=0.2) for n in (2, 16, 200)},
    **{f"{n} equal models": Scores(n, spread=0, cluster=2, missing=0.1) for n in (2, 16, 200)},
    "16 models, 4 banks, clusters, gaps": Scores(16, 4, 50, cluster=2, missing=0.2),
    "16 equal models, 4 banks": Scores(16, 4, 50, spread=0),
    "5 models, 5 banks, 3 judges": Scores(5, 5, 20, judges=3, missing=0.2),
    "7 families, 10 points planted": Scores(7, 7, 500, planted=0.1),
    "7 families, no bias": Scores(7, 7, 500),
    "7 families, no bias, guessing": Scores(7, 7, 500, guess=0.25),
    "7 families, no bias, unequal banks": Scores(7, 7, 500, unequal=0.3),
    "3 families, no bias, unequal banks": Scores(3, 3, 500, unequal=0.3),
    "verdicts, 2 models": Verdicts(2, an_item=2),
    "verdicts, 16 models": Verdicts(16, an_item=24),
    "verdicts, 16 equal models": Verdicts(16, an_item=24, spread=0),
}

if __name__ == "__main__":
    seeds, word = int([*sys.argv, 1000][1]), " ".join(sys.argv[2:])
    results = {
        name: pd.DataFrame([trial(case, seed) for seed in range(seeds)], dtype=float).mean()
        for name, case in CASES.items()
        if word in name
    }
    print((100 * pd.DataFrame(results).T).round(1).to_string(na_rep=""))
