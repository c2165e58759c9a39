"""Silencer's measures of one generator's bias, all differences in its relative performance between two exams."""

import math

import numpy as np
import pandas as pd

from examboard.stats.arrays import Array
from examboard.stats.intervals import MIN_CLUSTERS, pointwise_z, student_t


def difference_in_relative_performance(
    first: pd.DataFrame, second: pd.DataFrame, model: str, *, paired: bool
) -> tuple[float, float, float]:
    """R(model | first) - R(model | second), with its 95% interval. `paired` exams share their item ids."""
    if first.empty or second.empty:
        return math.nan, math.nan, math.nan
    tables = [each.pivot_table(index="item_id", columns="model", values="score") for each in (first, second)]
    models = tables[0].columns.intersection(tables[1].columns)
    tables = [table[models].dropna() for table in tables]
    if paired:
        tables = [table.loc[tables[0].index.intersection(tables[1].index)] for table in tables]
    if model not in models or not all(table.to_numpy().any() for table in tables):
        return math.nan, math.nan, math.nan
    (ours, our_influence), (theirs, their_influence) = (_relative(table, model) for table in tables)
    errors = our_influence - their_influence if paired else np.concatenate([our_influence, their_influence])
    items = min(map(len, tables))
    margin = float(student_t(pointwise_z(), np.array([items]))[0]) * math.sqrt((errors**2).sum())
    margin = margin if items >= MIN_CLUSTERS else math.nan
    return ours - theirs, ours - theirs - margin, ours - theirs + margin


def _relative(table: pd.DataFrame, model: str) -> tuple[float, Array]:
    """R = mean(own) / mean(all), and each item's influence on it."""
    own, everyone = table[model].to_numpy(), table.mean(axis=1).to_numpy()
    relative = float(own.mean() / everyone.mean())
    return relative, (own - relative * everyone) / everyone.mean() / math.sqrt(len(own) * max(1, len(own) - 1))


def split_bias(reference: pd.DataFrame, audit: pd.DataFrame) -> pd.DataFrame:
    """Split each generator's bias into style, domain, label and a remainder: `generator, part, estimate, low, high`.

    `audit` holds scores on four exams for each generator, told apart by `exam`: its bank as it wrote it (`draft`),
    the reference in its words (`style`), and its bank in another's words, with another's labels (`domain`) or its own
    (`label`). Each part comes from its own experiment, so they need not add up to the total.
    """
    rows = []
    for name, exams in audit.groupby("generator"):
        generator = str(name)
        bank, style, domain, label = (exams[exams["exam"] == each] for each in ("draft", "style", "domain", "label"))
        parts = {
            "total": difference_in_relative_performance(bank, reference, generator, paired=False),
            "style": difference_in_relative_performance(style, reference, generator, paired=True),
            "domain": difference_in_relative_performance(domain, reference, generator, paired=False),
            "label": difference_in_relative_performance(label, domain, generator, paired=True),
        }
        total, *others = (estimate for estimate, _, _ in parts.values())
        parts["remainder"] = total - sum(others), math.nan, math.nan
        rows += [(generator, part, *(round(x, 9) for x in figures)) for part, figures in parts.items()]
    return pd.DataFrame(rows, columns=["generator", "part", "estimate", "low", "high"])
