"""Which models do suspiciously well on a public benchmark, given how they do on a fresh one of the same skill."""

from collections.abc import Mapping

import pandas as pd

from examboard.analysis.score_matrix import score_matrix
from examboard.stats.constat import LEVEL, MIN_REFERENCES, ArcsineScores, constat, holm
from examboard.stats.imputation import dispersion, imputed_means

_MIN_ITEMS = 20
_FIGURES = ["public", "fresh", "expected", "effect", "low", "p", "p_holm"]


def contamination(public: pd.DataFrame, fresh: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """A row for each model in either table of `item_id, model, score`, the most suspicious first.

    The columns are `model, public, fresh, expected, effect, low, p, p_holm, references, suspicious, reason`.
    `low` is the effect's one-sided 95% bound, for that model alone. A model that cannot be tested has a `reason`,
    and nulls for the test. A model that is not in `families` is its own family.
    """
    sides = {"public": _summary(public), "fresh": _summary(fresh)}
    models = sides["public"].index.union(sides["fresh"].index)
    table = pd.DataFrame({name: side["score"] for name, side in sides.items()}, index=models)
    reason = pd.Series(None, index=models, dtype="string")
    for name, side in sides.items():
        too_few = side["items"].reindex(models, fill_value=0) < _MIN_ITEMS
        reason[too_few] = f"It has scores on fewer than {_MIN_ITEMS} items of the {name} benchmark."

    usable = models[reason.isna()]
    family = pd.Index([f"family {families[model]}" if model in families else f"model {model}" for model in usable])
    results = constat(_arcsine(sides["public"], usable), _arcsine(sides["fresh"], usable), pd.factorize(family)[0])
    table = table.join(pd.DataFrame({**vars(results), "p_holm": holm(results.p)}, index=usable))
    reason[table["references"] < MIN_REFERENCES] = (
        f"Fewer than {MIN_REFERENCES} models from other families have scores on both benchmarks."
    )
    table = table.assign(effect=table["public"] - table["expected"], low=table["public"] - table["ceiling"])
    figures = table[_FIGURES].astype("Float64")
    result = figures.assign(
        references=table["references"].astype("Int64"), suspicious=figures["p_holm"] < LEVEL, reason=reason
    )
    return result.rename_axis("model").reset_index().sort_values(["p", "model"], ignore_index=True)


def _summary(scores: pd.DataFrame) -> pd.DataFrame:
    """Each model's imputed mean score and number of items, with the table's dispersion."""
    whole = score_matrix(scores)
    matrix = whole.scored()
    imputed = imputed_means(matrix.scores)
    summary = pd.DataFrame({"score": imputed, "items": matrix.model_counts}, index=matrix.models).reindex(whole.models)
    return summary.fillna({"items": 0}).assign(dispersion=dispersion(matrix.scores, imputed))


def _arcsine(summary: pd.DataFrame, models: "pd.Index[str]") -> ArcsineScores:
    return ArcsineScores.of(*summary.loc[models, ["score", "items", "dispersion"]].to_numpy(dtype=float).T)
