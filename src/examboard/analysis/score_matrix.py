"""A long table of scores as a sparse items-by-models matrix, in an order that does not depend on the rows'."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from examboard.errors import InputError
from examboard.stats.arrays import Codes


@dataclass(frozen=True)
class ScoreMatrix:
    """Scores by item and model. Zeros are stored, and a cell that is not stored has no score."""

    items: "pd.Index[str]"
    models: "pd.Index[str]"
    # An item's topic, or None.
    topics: NDArray[np.object_]
    scores: csr_array

    @property
    def item_counts(self) -> Codes:
        return np.diff(self.scores.indptr).astype(np.int64)

    @property
    def model_counts(self) -> Codes:
        return np.bincount(self.scores.indices, minlength=len(self.models))

    def scored(self) -> "ScoreMatrix":
        """The matrix without the items and models that have no score at all."""
        rows, columns = np.flatnonzero(self.item_counts), np.flatnonzero(self.model_counts)
        if (len(rows), len(columns)) == self.scores.shape:
            return self
        return ScoreMatrix(self.items[rows], self.models[columns], self.topics[rows], self.scores[rows][:, columns])


def score_matrix(scores: pd.DataFrame) -> ScoreMatrix:
    """Check a table of `item_id, model, score` and optionally `topic`, and turn it into a matrix."""
    if absent := [name for name in ("item_id", "model", "score") if name not in scores]:
        raise InputError(f"The scores have no column {absent[0]}.\nThey need item_id, model and score.")
    rows, items = _codes(scores["item_id"])
    columns, models = _codes(scores["model"])
    if (rows < 0).any() or (columns < 0).any():
        raise InputError("A score has no item_id or no model.\nFill it in, or remove the row.")
    values = scores["score"].to_numpy(dtype=float, na_value=np.nan)
    if (outside := (values < 0) | (values > 1)).any():
        raise InputError(f"A score of {values[outside].max():g} is not between 0 and 1.\nRescale the scores.")
    given = ~np.isnan(values)
    matrix = csr_array((values[given], (rows[given], columns[given])), shape=(len(items), len(models)))
    if matrix.nnz < given.sum():
        raise InputError("A model has several scores for one item.\nAverage them first.")
    topics = np.full(len(items), None, dtype=object)
    if "topic" in scores:
        codes, names = _codes(scores["topic"])
        # Of an item's several topics, the last by name.
        last = np.full(len(items), -1)
        np.maximum.at(last, rows, codes)
        topics = np.append(names.to_numpy(dtype=object), np.array([None]))[last]
    return ScoreMatrix(items, models, topics, matrix)


def _codes(column: "pd.Series[str]") -> tuple[Codes, "pd.Index[str]"]:
    """Each row's place among the sorted names, or -1 for none."""
    codes, found = pd.factorize(column)
    places, names = pd.factorize(found.astype(str), sort=True)
    return np.append(places, -1)[codes], pd.Index(names)
