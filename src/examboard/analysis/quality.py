"""Those of BenchMaker's ten measures of an exam (arXiv 2502.01683) that need no call."""

import math
import re
from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from examboard.stats.correlation import spearman

_HARDEST_SHARE = 0.2
_NEEDS_BENCHMAKER = "only `writer: benchmaker` states an item's difficulty"
_NEEDS_SECOND_EXAM = "it needs a second exam on a reworded subject; rank one with the other as reference"


def measure(name: str, value: float | None, otherwise: str = "there is too little to measure") -> dict[str, Any]:
    """A row of the table of measures: the value, or the reason why there is none."""
    if value is None or math.isnan(value):
        return {"measure": name, "reason": otherwise}
    return {"measure": name, "value": round(float(value), 9)}


def quality(items: pd.DataFrame, answers: pd.DataFrame, writing_calls: pd.DataFrame) -> list[dict[str, Any]]:
    """Measure diversity, difficulty and cost. `answers` have one score for each item and model."""
    questions = [re.findall(r"\w+", question.casefold()) for question in items["question"].tolist()]
    counts = np.array([*Counter(word for words in questions for word in words).values()] or [1])
    shares = counts / counts.sum()
    right = answers["score"].ge(0.5).groupby(answers["model"])
    # The chance that two items drawn without replacement differ in whether a model gets them right.
    hamming = (2 * right.mean() * (1 - right.mean()) * right.size() / (right.size() - 1)).mean()
    error = 1 - answers.groupby("item_id")["score"].mean()
    rated = items.set_index("item_id")[["difficulty"]].assign(error=error).dropna()
    hardest = rated.nlargest(math.ceil(_HARDEST_SHARE * len(rated)), "difficulty", keep="all")
    made = writing_calls.drop_duplicates("call_id")
    controllability = spearman(rated["difficulty"].to_numpy(float), rated["error"].to_numpy(float))
    return [
        measure("lexical_diversity", -(shares @ np.log2(shares))),
        measure("distinct_bigrams", len({pair for words in questions for pair in pairwise(words)})),
        measure("knowledge_diversity", hamming),
        measure("difficulty_controllability", controllability, "all are alike" if len(rated) else _NEEDS_BENCHMAKER),
        measure("difficulty_boundary", hardest["error"].mean(), _NEEDS_BENCHMAKER),
        measure("dollars_an_item", made["cost"].sum(skipna=False) / len(items), "a model's price is unknown"),
        measure("seconds_an_item", made["latency"].sum() / len(items)),
        measure("robustness", None, _NEEDS_SECOND_EXAM),
    ]
