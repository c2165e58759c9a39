"""A million verdicts on 100 models, ranked with intervals by examboard and by two peers. Simulated verdicts.

    uv run --with arena-rank --with evalica python experiments/rank_speed.py

Each starts from a DataFrame, after a small run that warms it up. The best of five runs counts, and evalica's one.
Only ours are clustered by question.
"""

import time

import numpy as np
import pandas as pd
from scipy.special import expit

from examboard.analysis.ranking import rank

RESAMPLES, RESAMPLES_TIMED = 1000, 10


def verdicts(count):
    random, names = np.random.default_rng(0), np.array([f"model-{n}" for n in range(100)])
    a, strength = random.integers(100, size=count), random.normal(size=100)
    b = (a + random.integers(1, 100, count)) % 100
    winner = np.array(["b", "tie", "a"])[random.binomial(2, expit(strength[a] - strength[b]))]
    questions = (np.arange(count) // 20).astype(str)
    return pd.DataFrame(
        {"item_id": questions, "judge": "judge", "model_a": names[a], "model_b": names[b], "winner": winner}
    )


def ours(table):
    return lambda: rank(table, {})


def arena_rank(table):
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    theirs = table.assign(winner=table["winner"].map({"a": "model_a", "b": "model_b", "tie": "tie"}))
    return lambda: BradleyTerry(n_competitors=100).compute_ratings_and_cis(PairDataset.from_pandas(theirs))


def evalica(table):
    import evalica

    winners = table["winner"].map({"a": evalica.Winner.X, "b": evalica.Winner.Y, "tie": evalica.Winner.Draw})
    options = {"n_resamples": RESAMPLES_TIMED, "bootstrap_method": "percentile"}
    return lambda: evalica.bootstrap(evalica.bradley_terry, table["model_a"], table["model_b"], winners, **options)


def seconds(prepare, table, repeats):
    prepare(table[:5000])()
    work, times = prepare(table), []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


if __name__ == "__main__":
    table = verdicts(1_000_000)
    print(
        f"examboard: {seconds(ours, table, 5):.2f} s; a tenth of the rows: {seconds(ours, table[:100_000], 5):.2f} s",
        flush=True,
    )
    print(f"arena-rank: {seconds(arena_rank, table, 5):.2f} s", flush=True)
    print(f"evalica: {seconds(evalica, table, 1):.2f} s for {RESAMPLES_TIMED} of its default {RESAMPLES:,} resamples")
