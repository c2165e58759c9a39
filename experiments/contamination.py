"""False alarms and power of the contamination test, beside those of ConStat's published procedure.

    EXAMBOARD_DATA=FOLDER python experiments/contamination.py [RUNS]

A contaminated model has learnt the answers to a random share of the public items. The published procedure is slow,
so each run puts one model through it, with 100 draws.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from panels import long, mmlu_pro, simulate
from scipy.interpolate import CubicSpline

from examboard.analysis.contamination import contamination

Pair = tuple[pd.DataFrame, pd.DataFrame, dict[str, str]]
Maker = Callable[[np.random.Generator], Pair]

WIDE, SUBJECTS, FAMILIES = mmlu_pro()
DRAWS = 100


def halves(public: int, fresh: int, models: int = 28) -> Maker:
    def make(random: np.random.Generator) -> Pair:
        mixed = WIDE.iloc[random.permutation(len(WIDE)), random.permutation(28)[:models]]
        return mixed[:public], mixed[-fresh:], FAMILIES

    return make


def other_subjects(random: np.random.Generator) -> Pair:
    chosen = SUBJECTS.isin(random.permutation(SUBJECTS.unique())[:7])
    return WIDE[chosen], WIDE[~chosen], FAMILIES


def simulated(models: int, fresh: int, scatter: float = 0, guess: float = 0, gaps: float = 0) -> Maker:
    def make(random: np.random.Generator) -> Pair:
        ability = random.normal(size=models)
        public = simulate(ability + 0.5 + scatter * random.normal(size=models), 1000, random, guess, gaps=gaps)
        return public, simulate(ability, fresh, random, gaps=gaps), {}

    return make


def smoothing_spline(x: np.ndarray, y: np.ndarray, at: float) -> float:
    """Smoothed by generalised cross-validation, and straight beyond the ends. SciPy's own takes ten times as long."""
    gaps = np.diff(x)
    second = np.diff(np.diff(np.eye(len(x)), axis=0) / gaps[:, None], axis=0)
    band = np.diag((gaps[:-1] + gaps[1:]) / 3) + np.diag(gaps[1:-1] / 6, 1) + np.diag(gaps[1:-1] / 6, -1)
    roughness, basis = np.linalg.eigh(second.T @ np.linalg.solve(band, second))
    lost = 1 - 1 / (1 + np.geomspace(1e-7, len(x), 30)[:, None] * np.maximum(roughness, 0))
    best = lost[np.argmin(lost**2 @ (y @ basis) ** 2 / lost.sum(axis=1) ** 2)]
    curve, end = CubicSpline(x, y - basis @ (best * (y @ basis)), bc_type="natural"), np.clip(at, x[0], x[-1])
    return float(curve(end) + curve(end, 1) * (at - end))


def published_p(public: pd.DataFrame, fresh: pd.DataFrame, families: dict[str, str], suspect: str) -> float:
    """Without the optional model at chance level, which a user's results do not determine."""
    random = np.random.default_rng(0)
    others = np.flatnonzero([families.get(m, m) != families.get(suspect, suspect) for m in public])
    if len(others) < 5:
        return np.nan
    own, effects = public.columns.get_loc(suspect), []
    sides = public.to_numpy(), fresh.to_numpy()
    for _ in range(20 * DRAWS):
        y, x = (np.nanmean(side[random.integers(len(side), size=len(side))], axis=0) for side in sides)
        drawn = others if len(others) == 5 else random.choice(others, len(others))
        knots, first = np.unique(np.sort(x[drawn]), return_index=True)
        if len(knots) >= 5:
            effects.append(y[own] - np.clip(smoothing_spline(knots, np.sort(y[drawn])[first], x[own]), 0, 1))
        if len(effects) == DRAWS:
            break
    return float(np.mean(np.array(effects) >= 2 * np.mean(effects))) if effects else np.nan


def leak(public: pd.DataFrame, models: list[str], share: float, random: np.random.Generator) -> pd.DataFrame:
    return public.mask((random.random(public.shape) < share) & public.columns.isin(models) & public.notna(), 1.0)


def trial(make: Maker, seed: int) -> dict[str, float]:
    random = np.random.default_rng(seed)
    public, fresh, families = make(random)
    picked = list(random.permutation(public.columns))

    def test(scores: pd.DataFrame) -> pd.DataFrame:
        return contamination(long(scores), long(fresh), families).set_index("model")

    clean, one = test(public), leak(public, picked[:1], 0.2, random)
    alarms, planted = (clean["p"] < 0.05).astype("Float64"), test(one).astype({"suspicious": "Float64"})
    several = picked[: max(len(picked) // 5, 2)]
    theirs = published_p(public, fresh, families, picked[0])
    return {
        "published: alarm": np.nan if np.isnan(theirs) else theirs < 0.05,
        "alarm": alarms.mean(),
        "best's alarm": alarms[clean["fresh"].idxmax()],
        "any suspicious": clean["suspicious"].any(),
        "planted": (one.mean() - public.mean()).max(),
        "effect": planted.at[picked[0], "effect"],
        "one found": planted.at[picked[0], "suspicious"],
        "a fifth found": test(leak(public, several, 0.2, random)).loc[several, "suspicious"].mean(),
    }


CASES = {
    "MMLU-Pro, halves": halves(3085, 3085),
    "MMLU-Pro, 3,000 and 300": halves(3000, 300),
    "MMLU-Pro, 1,000 and 100": halves(1000, 100),
    "MMLU-Pro, halves, 10 models": halves(3085, 3085, 10),
    "MMLU-Pro, other subjects": other_subjects,
    "simulated, 30 models": simulated(30, 500),
    "simulated, 6 models": simulated(6, 500),
    "simulated, scatter": simulated(30, 500, scatter=0.25),
    "simulated, guessing and gaps": simulated(30, 500, guess=0.25, gaps=0.3),
}

if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    results = {
        name: pd.DataFrame([trial(make, seed) for seed in range(runs)], dtype=object).astype("Float64").mean()
        for name, make in CASES.items()
    }
    print((100 * pd.DataFrame(results).T).round(1).to_string())
    for models in (30, 200):
        public, fresh, _ = simulated(models, 1000)(np.random.default_rng(0))
        tables, start = (long(public), long(fresh)), time.process_time()
        contamination(*tables, {})
        print(f"{models} models, 1,000 items a side: {time.process_time() - start:.2f} s")
