"""Weighted least squares with a fixed effect for every item, y = item[i] + x @ coefficients.

Taking each item's mean out of x and y leaves a small system (Frisch, Waugh and Lovell), so the time is linear in the
rows. Rows of weight 0 do not shape the fit, and still get a residual.
"""

import numpy as np
from scipy import sparse

from examboard.stats.arrays import Array, Codes, Mask, crosstab, means, ratio, sums
from examboard.stats.estimates import gram

_TOLERANCE = 1e-9


class WithinEstimator:
    """The fit's coefficients, item effects and residuals. `inverse` is the pseudo-inverse of the information."""

    def __init__(self, x: sparse.csr_array, y: Array, weights: Array, item: Codes, ridge: Array) -> None:
        items = int(item.max()) + 1
        self._x, self._item = x, item
        total = sums(item, weights, items)
        self.x_by_item = crosstab(item, np.arange(len(y)), ratio(weights, total[item]), (items, len(y))) @ x
        y_by_item = means(item, y, weights, items)
        raw = gram(sparse.diags_array(np.sqrt(weights)) @ x)
        information = raw - gram(sparse.diags_array(np.sqrt(total)) @ self.x_by_item) + np.diag(ridge)
        # Scaled to a unit diagonal, so that one tolerance serves a column of ten rows and one of a million.
        unit = ratio(np.ones(len(raw)), np.sqrt(np.diag(raw) + ridge), otherwise=1)
        eigenvalues, directions = np.linalg.eigh(information * np.outer(unit, unit))
        known = eigenvalues > _TOLERANCE
        self._unit, self._free = unit, directions[:, ~known]
        basis = unit[:, None] * directions[:, known]
        self.inverse: Array = basis / eigenvalues[known] @ basis.T
        self.coefficients: Array = self.inverse @ (x.T @ (weights * (y - y_by_item[item])))
        self.item_effects: Array = y_by_item - self.x_by_item @ self.coefficients
        self.residuals: Array = y - self.item_effects[item] - x @ self.coefficients

    def identifies(self, gradients: Array) -> Mask:
        """Which linear combinations of the coefficients, one a row, the data determine uniquely."""
        scaled = gradients * self._unit
        return np.asarray(np.abs(scaled @ self._free).sum(axis=1) <= 1e-6 * np.abs(scaled).sum(axis=1) + 1e-12)

    def summed(self, group: Codes, values: Array, groups: int) -> sparse.csr_array:
        """For each group, the sum of values * (x - x's mean in the item)."""
        rows = crosstab(group, np.arange(len(values)), values, (groups, len(values)))
        items = crosstab(group, self._item, values, (groups, self.x_by_item.shape[0]))
        return sparse.csr_array(rows @ self._x - items @ self.x_by_item)
