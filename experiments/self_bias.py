"""How often the corrected ranking finds a planted self-bias, raises a false alarm, and covers the truth. Simulated.

uv run python experiments/self_bias.py
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from examboard.analysis.ranking import rank

RUNS = 300


def trial(families: int, items: int, advantage: float, seed: int) -> dict[str, float]:
    """Each family writes a bank and sits all. The first gains `advantage` log-odds on its own."""
    random = np.random.default_rng(seed)
    names = [f"m{n}" for n in range(families)]
    ability, ease = random.normal(0.5, 0.5, families), random.normal(0, 0.3, families)
    fair = ability[None, None, :] + ease[:, None, None]
    truth = expit(fair + random.normal(size=(1, 5000, 1))).mean(axis=(0, 1))
    odds = fair + random.normal(size=(families, items, 1))
    odds[0, :, 0] += advantage
    bank, item, model = np.indices(odds.shape).reshape(3, -1)
    scores = pd.DataFrame(
        {
            "item_id": bank * items + item,
            "model": np.take(names, model),
            "generator": np.take(names, bank),
            "judge": None,
            "status": "graded",
            "score": (random.random(odds.shape) < expit(odds)).ravel().astype(float),
        }
    )
    ranking = rank(scores, dict(zip(names, names, strict=True)))
    board = ranking.leaderboard.set_index("model").loc[names]
    return {
        "bias found": ranking.bias["found"].iloc[0] if advantage else ranking.bias["found"].any(),
        "plain mean's error": board["uniform"].iloc[0] - truth[0],
        "corrected error": board["score"].iloc[0] - truth[0],
        "intervals cover": ((board["low"] <= truth) & (truth <= board["high"])).mean(),
    }


if __name__ == "__main__":
    results = {
        (families, items, advantage): pd.DataFrame(trial(families, items, advantage, s) for s in range(RUNS)).mean()
        for families, items in ((3, 40), (5, 200))
        for advantage in (0, 1)
    }
    table = 100 * pd.DataFrame(results).T.rename_axis(["families", "items a bank", "advantage"])
    print(table.round(1).to_string())
