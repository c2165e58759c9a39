"""Array types, and sums, means and codes by group. A group is an integer code from 0."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]


def sums(group: Codes, values: Array | Mask, groups: int) -> Array:
    return np.bincount(group, values, groups).astype(float, copy=False)


def ratio(numerator: Array, denominator: Array, otherwise: float = 0.0) -> Array:
    """Divide, giving `otherwise` where the denominator is not positive."""
    out = np.full(np.broadcast_shapes(numerator.shape, denominator.shape), otherwise, dtype=float)
    return np.asarray(np.divide(numerator, denominator, out=out, where=denominator > 0))


def means(group: Codes, values: Array, weights: Array, groups: int, otherwise: float = 0.0) -> Array:
    """The weighted mean of each group, or `otherwise` for a group of no weight."""
    return ratio(sums(group, weights * values, groups), sums(group, weights, groups), otherwise)


def crosstab(row: Codes, column: Codes, values: Array, shape: tuple[int, int]) -> csr_array:
    """Sum the values into a sparse table."""
    return csr_array((values, (row, column)), shape=shape)


def group_codes(*keys: Codes) -> tuple[Codes, int]:
    """Number the distinct combinations of the keys from 0, in sorted order. Returns the codes and their count."""
    code, count = np.zeros(len(keys[0]), dtype=np.int64), 1
    for key in keys:
        size = int(key.max(initial=0)) + 1
        code, count = code * size + key, count * size
        # Marking the codes in use takes linear time, where sorting them does not.
        if count <= 8 * len(code):
            used = np.zeros(count, dtype=bool)
            used[code] = True
            code, count = (np.cumsum(used) - 1)[code], int(used.sum())
        else:
            distinct, code = np.unique(code, return_inverse=True)
            count = len(distinct)
    return code, count


def representatives(group: Codes, groups: int) -> Codes:
    """The index of one row in each group, for looking up what all its rows share."""
    row = np.zeros(groups, dtype=np.int64)
    row[group] = np.arange(len(group))
    return row
