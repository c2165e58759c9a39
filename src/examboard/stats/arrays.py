"""Array types, and sums and means by group."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]


def sums(group: Codes, values: Array | Mask, groups: int) -> Array:
    return np.bincount(group, values, groups).astype(float, copy=False)


def ratio(above: Array, below: Array, otherwise: float = 0.0) -> Array:
    out = np.full(np.broadcast_shapes(above.shape, below.shape), otherwise, dtype=float)
    quotient: Array = np.divide(above, below, out=out, where=below > 0)
    return quotient


def means(group: Codes, values: Array, weights: Array, groups: int, otherwise: float = 0.0) -> Array:
    return ratio(sums(group, weights * values, groups), sums(group, weights, groups), otherwise)


def renumbered(*keys: Codes) -> tuple[Codes, int]:
    """A code from 0 for each distinct combination of the keys, in sorted order, and how many there are."""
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


def one_of_each(group: Codes, groups: int) -> Codes:
    """A row of each group, for looking up what all its rows share."""
    row = np.zeros(groups, dtype=np.int64)
    row[group] = np.arange(len(group))
    return row
