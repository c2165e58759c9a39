"""What a model would have scored on its family's bank, or before its family's judge, were it a stranger.

    logit A[t, m, j] = ability[m] + ease[t] + leniency[j]

is fitted by weighted least squares to the cells where model m is related to neither generator t nor judge j.
Self-bias is how far the related cells lie above that fit. Fitting without them is the same as giving each
its own term, so nothing that a family does for itself can reach its score.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space, pinv

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

_TOLERANCE = 1e-8


class AdditiveFit:
    def __init__(self, weights: Array) -> None:
        """`weights` has one axis for each factor, and is 0 in the cells that the fit must not see."""
        self._shape = weights.shape
        levels = np.indices(self._shape).reshape(weights.ndim, -1)
        self._design = np.hstack([np.eye(size)[level] for size, level in zip(self._shape, levels, strict=True)])
        weighted = self._design.T * weights.ravel()
        information = weighted @ self._design
        self._solver = pinv(information, rtol=_TOLERANCE) @ weighted
        # A cell can be predicted when no change that leaves the fitted cells alone can move it.
        freedom = self._design @ null_space(information, rcond=_TOLERANCE)
        self.identified: Mask = np.abs(freedom).sum(axis=1).reshape(self._shape) < 1e-6

    def predict(self, logits: Array) -> Array:
        """Any axes before the factors' are resamples."""
        coefficients = logits.reshape(-1, len(self._design)) @ self._solver.T
        predicted: Array = (coefficients @ self._design.T).reshape(logits.shape)
        return predicted
