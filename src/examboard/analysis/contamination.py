"""Which models do suspiciously well on a public benchmark, given how they do on a fresh one of the same skill."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from examboard.analysis.score_sheet import score_sheet
from examboard.stats.completion import dispersion, full_scores
from examboard.stats.constat import FEWEST_REFERENCES, LEVEL, Measured, constat, holm

_FEWEST_ITEMS = 20
_FIGURES = ["public", "fresh", "expected", "effect", "low", "p", "p_holm"]


def contamination(public: pd.DataFrame, fresh: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """A row for each model in either table of `item_id, model, score`, the most suspicious first.

    The columns are `model, public, fresh, expected, effect, low, p, p_holm, references, suspicious, reason`.
    `low` is the effect's one-sided 95% bound, for that model alone. A model that cannot be tested has a `reason`,
    and nulls for the test. A model that is not in `families` stands alone.
    """
    sides = {"public": _summary(public), "fresh": _summary(fresh)}
    models = sides["public"].index.union(sides["fresh"].index)
    table = pd.DataFrame({name: side["score"] for name, side in sides.items()}, index=models)
    reason = pd.Series(None, index=models, dtype="string")
    for name, side in sides.items():
        too_few = side["items"].reindex(models, fill_value=0) < _FEWEST_ITEMS
        reason[too_few] = f"It has scores on fewer than {_FEWEST_ITEMS} items of the {name} benchmark."

    usable = models[reason.isna()]
    kin = pd.Index([f"family {families[model]}" if model in families else f"model {model}" for model in usable])
    findings = constat(
        _measured(sides["public"].loc[usable]), _measured(sides["fresh"].loc[usable]), pd.factorize(kin)[0]
    )
    table = table.join(pd.DataFrame({**vars(findings), "p_holm": holm(findings.p)}, index=usable))
    reason[table["references"] < FEWEST_REFERENCES] = (
        f"Fewer than {FEWEST_REFERENCES} models from other families have scores on both benchmarks."
    )
    table = table.assign(effect=table["public"] - table["expected"], low=table["public"] - table["ceiling"])
    figures = table[_FIGURES].astype("Float64")
    result = figures.assign(
        references=table["references"].astype("Int64"), suspicious=figures["p_holm"] < LEVEL, reason=reason
    )
    return result.rename_axis("model").reset_index().sort_values(["p", "model"], ignore_index=True)


def _summary(scores: pd.DataFrame) -> pd.DataFrame:
    whole = score_sheet(scores)
    sheet = whole.scored()
    full = full_scores(sheet.scores)
    summary = pd.DataFrame({"score": full, "items": sheet.model_counts}, index=sheet.models).reindex(whole.models)
    return summary.fillna({"items": 0}).assign(dispersion=dispersion(sheet.scores, full))


def _measured(summary: pd.DataFrame) -> Measured:
    return Measured.of(*(summary[name].to_numpy(dtype=np.float64) for name in ("score", "items", "dispersion")))
