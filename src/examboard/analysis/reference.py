"""Compare our exam with a reference: a benchmark that people wrote, sat by the same candidates.

Self-bias and effectiveness are Silencer's (arXiv 2505.20738). Separability, agreement and the Brier score are
Arena-Hard's (arXiv 2406.11939).
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from examboard.analysis.contamination import contamination
from examboard.analysis.encoding import UNNAMED, encode_scores
from examboard.analysis.ranking import Ranking, rank
from examboard.analysis.relative import difference_in_relative_performance
from examboard.errors import InputError
from examboard.progress import listed
from examboard.stats import silencer
from examboard.stats.arrays import ratio
from examboard.stats.correlation import pearson, pearson_interval
from examboard.vocabulary import Role

_ADVISED_MODELS = 10
_SCORES = {"effectiveness": "score", "effectiveness_uniform": "uniform", "effectiveness_silencer": "silencer"}
_BANK_COLUMNS = ["generator", "estimate", "low", "high", "effectiveness"]


@dataclass(frozen=True)
class Comparison:
    """The overall measures, a row for each bank, and a row for each model."""

    # measure, value, low, high, reason
    measures: pd.DataFrame
    banks: pd.DataFrame
    # model, reference, bias_left, and the columns of `contamination`
    models: pd.DataFrame
    warnings: list[str]


def separability(leaderboard: pd.DataFrame) -> float:
    """The share of pairs whose own intervals do not overlap."""
    low, high = leaderboard["low"].to_numpy(), leaderboard["high"].to_numpy()
    return float((low[:, None] > high).sum() / max(1, len(low) * (len(low) - 1) / 2))


def compare(
    ranking: Ranking, results: pd.DataFrame, reference: pd.DataFrame, families: Mapping[str, str]
) -> Comparison:
    """Compare a `ranking`, and the `results` that it was made from, with the scores in `reference`."""
    if "score" not in reference:
        raise InputError("The reference must be a table of scores, with item_id, model and score.")
    reference = reference.drop(columns="generator", errors="ignore")
    ours = ranking.leaderboard.set_index("model")
    shared = sorted(set(ours.index) & set(reference.dropna(subset="score")["model"]))
    if len(shared) < 2:
        raise InputError("Fewer than two models have scores in both the results and the reference. Check their names.")
    reference = reference[reference["model"].isin(shared)]
    theirs = rank(reference, families)
    truth, ours = theirs.leaderboard.set_index("model").loc[shared], ours.loc[shared]
    measures = [_effectiveness(name, ours[column], truth["score"]) for name, column in _SCORES.items()]
    measures += [{"measure": name, "value": value} for name, value in _pairwise(ranking, theirs, ours, truth).items()]
    on_ours, on_reference = (silencer.relative_performance(each["score"].to_numpy()) for each in (ours, truth))
    models = pd.DataFrame(
        {"model": shared, "reference": truth["score"].to_numpy(), "bias_left": on_ours - on_reference}
    )
    banks, warnings = pd.DataFrame(columns=_BANK_COLUMNS), []
    if "score" in results:
        results = results[results["model"].isin(shared)].dropna(subset="score")
        if "generator" in results:
            banks = _banks(results, reference.dropna(subset="score"), truth["score"])
        if results["score"].between(0, 1).all() and reference["score"].dropna().between(0, 1).all():
            tested = contamination(_one_score_each(reference, families), _one_score_each(results, families), families)
            models = models.merge(tested.drop(columns="public"), on="model", how="left")
            if suspects := list(tested.loc[tested["suspicious"].fillna(False), "model"]):
                warnings.append(f"{listed(suspects)} did suspiciously well on the reference, which may have leaked.")
    if len(shared) < _ADVISED_MODELS:
        warnings.append(f"A correlation with the reference over {len(shared)} models cannot rank the methods.")
    table = pd.DataFrame(measures, columns=["measure", "value", "low", "high", "reason"])
    return Comparison(table.round(9), banks.round(9), models.round(9), warnings)


def _effectiveness(name: str, ours: "pd.Series[float]", theirs: "pd.Series[float]") -> dict[str, object]:
    """The correlation over the models between our scores and the reference's, as a row of measures."""
    both = pd.concat([ours, theirs], axis=1).dropna().to_numpy(dtype=float).T
    r = pearson(*both) if both.shape[1] >= silencer.MIN_PANEL else np.nan
    reason = "fewer than three models" if both.shape[1] < silencer.MIN_PANEL else "all models score alike on one side"
    low, high = pearson_interval(r, both.shape[1])
    return {"measure": name, "value": r, "low": low, "high": high, "reason": reason if np.isnan(r) else None}


def _pairwise(ranking: Ranking, theirs: Ranking, ours: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    """Arena-Hard's measures of how well our order of each pair of models matches the reference's."""
    pairs = ranking.pairs[ranking.pairs["a"].isin(ours.index) & ranking.pairs["b"].isin(ours.index)]

    def order(board: pd.DataFrame) -> "np.typing.NDArray[np.int64]":
        a, b = (board.loc[pairs[side], ["low", "high"]].to_numpy().T for side in "ab")
        return np.asarray((a[0] > b[1]).astype(int) - (b[0] > a[1]))

    gap, error = pairs["difference"].to_numpy(), pairs["standard_error"].to_numpy()
    p = ndtr(np.where(error > 0, ratio(gap, error), 40 * np.sign(gap)))
    outcome = (1 + np.sign(truth.loc[pairs["a"], "score"].to_numpy() - truth.loc[pairs["b"], "score"].to_numpy())) / 2
    return {
        "reference_separability": separability(theirs.leaderboard),
        "agreement": float(np.mean(order(ours) * order(truth))),
        "brier": float(np.mean((p - outcome) ** 2)),
    }


def _banks(results: pd.DataFrame, reference: pd.DataFrame, truth: "pd.Series[float]") -> pd.DataFrame:
    """Each bank's effectiveness and self-bias, B = R(author | its own bank) - R(author | the reference)."""
    rows = []
    for generator, bank in results.groupby("generator"):
        by_model = bank.groupby("model")["score"].mean().reindex(truth.index)
        gain = difference_in_relative_performance(bank, reference, str(generator), paired=False)
        rows.append((generator, *gain, _effectiveness("", by_model, truth)["value"]))
    return pd.DataFrame(rows, columns=_BANK_COLUMNS)


def _one_score_each(scores: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """One mean score for each item and model, without what the model's family wrote or graded."""
    rows = encode_scores(scores.dropna(subset="score"), families)
    rows = rows.where(~(rows.own(Role.GENERATOR) | rows.own(Role.JUDGE)))
    table = pd.DataFrame({"item_id": rows.item, "model": np.array(rows.levels.models)[rows.model], "score": rows.value})
    return table[table["model"] != UNNAMED].groupby(["item_id", "model"], as_index=False)[["score"]].mean()
