"""How hard each item is, how well it tells models apart, and whether it seems to reward the weak ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from examboard.analysis.score_matrix import ScoreMatrix, score_matrix
from examboard.stats.imputation import imputed_means
from examboard.stats.irt import abilities, fit_items, rest_correlation

_MIN_MODELS, _PLENTY_OF_MODELS = 5, 20
_MIN_ITEMS = 10
_FLAG_LEVEL = 0.05
_ABILITY_POINTS = 10
_NUMERIC = ("share_right", "difficulty", "discrimination", "information")
_TYPES = dict.fromkeys(_NUMERIC, "Float64") | {"reversed": "boolean"}
_NEED_MANY_MODELS = ["discrimination", "information", "reversed"]


@dataclass(frozen=True)
class ItemAnalysis:
    """A table of `item_id, models, share_right, difficulty, discrimination, information, reversed`, and warnings."""

    items: pd.DataFrame
    warnings: list[str]


def analyse_items(scores: pd.DataFrame) -> ItemAnalysis:
    """From `item_id, model, score`, a row for each item in order of id. The warnings explain every null.

    `reversed` marks an item that strong models miss and weak ones pass, which is what a wrong label looks like.
    """
    whole = score_matrix(scores)
    matrix = whole.scored()
    figures = _figures(matrix) if len(matrix.items) else pd.DataFrame(columns=list(_TYPES))
    items = figures.reindex(whole.items).astype(_TYPES)
    items.insert(0, "models", whole.item_counts)

    warnings = []
    if unscored := len(whole.items) - len(matrix.items):
        warnings.append(f"No model has a score on {unscored} of the items, so they are not analysed.")
    thin = items["models"].between(1, _MIN_MODELS - 1)
    items.loc[thin, _NEED_MANY_MODELS] = pd.NA
    if len(matrix.items) < _MIN_ITEMS:
        items.loc[:, _NEED_MANY_MODELS] = pd.NA
        warnings.append(f"Under {_MIN_ITEMS} items cannot say which models are strong, so none has a discrimination.")
    elif thin.any():
        warnings.append(
            f"Fewer than {_MIN_MODELS} models have a score on {thin.sum()} of the items, so these have a rough "
            "difficulty and no discrimination."
        )
    if items["discrimination"].notna().any() and np.median(matrix.item_counts) < _PLENTY_OF_MODELS:
        warnings.append(
            f"With under {_PLENTY_OF_MODELS} models an item, discriminations stay close to their average, and many "
            "wrong labels go unflagged."
        )
    return ItemAnalysis(items.rename_axis("item_id").reset_index(), warnings)


def _figures(matrix: ScoreMatrix) -> pd.DataFrame:
    imputed = imputed_means(matrix.scores)
    ability = abilities(imputed, len(matrix.items))
    curves = fit_items(matrix.scores, ability)
    typical = np.quantile(ability, (np.arange(_ABILITY_POINTS) + 0.5) / _ABILITY_POINTS)
    # Were the scores dealt to the models at random, the correlation would have variance 1 / (n - 1).
    z = rest_correlation(matrix.scores, imputed) * np.sqrt(matrix.item_counts - 1)
    columns = {
        "share_right": matrix.scores.sum(axis=1) / matrix.item_counts,
        "difficulty": curves.difficulty,
        "discrimination": curves.discrimination,
        "information": curves.information(typical).mean(axis=1),
        "reversed": z < ndtri(_FLAG_LEVEL),
    }
    return pd.DataFrame(columns, index=matrix.items)
