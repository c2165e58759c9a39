"""What every ranking method gives, whether it read scores or verdicts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from examboard.analysis.coded import Rows
from examboard.stats.arrays import Array, Codes
from examboard.stats.estimates import Estimates, Support
from examboard.stats.intervals import Scale
from examboard.vocabulary import Role

# Models differ if the variance of their scores is this many times what chance gives.
_LEAST_SIGNAL = 4


@dataclass(frozen=True)
class Gain:
    """What an examiner's family gains from it: one estimate, and the rows that it rests on."""

    estimate: float
    variance: float
    rows: float
    clusters: float
    effective: float


@dataclass(frozen=True)
class Standing:
    """`rows` are those that count, with their `weights`. Their values are net of `ease` and of the judge."""

    scores: Estimates
    rows: Rows
    weights: Array
    ease: Array
    scale: Scale
    # Models in different groups were never compared, however indirectly.
    groups: Codes
    parts: dict[str, Array] = field(default_factory=dict)
    known_support: Support | None = None

    @cached_property
    def support(self) -> Support:
        return self.known_support or Support.of(self.rows.model, self.rows.cluster, self.weights, len(self.groups))


@dataclass(frozen=True)
class SelfBias:
    gains: dict[tuple[str, Role], Gain]
    # The models whose score still holds what their family did for them.
    left_in: dict[Role, list[str]]
    # Whether any related row was kept out of the scores.
    any_removed: bool
    # What all families gain alike, where the design shows only that.
    pooled: dict[Role, Gain] = field(default_factory=dict)


def gains(estimates: Estimates, support: Support) -> list[Gain]:
    columns = (estimates.value, np.diag(estimates.covariance()), support.rows, support.clusters, support.effective)
    return [Gain(*map(float, figures)) for figures in zip(*columns, strict=True)]


def differ_beyond_chance(scores: Estimates) -> bool:
    centred = scores.combined(np.eye(len(scores.value)) - 1 / len(scores.value))
    return bool(centred.value @ centred.value > _LEAST_SIGNAL * np.trace(centred.covariance()))


def linked(model: Codes, other: Codes, models: int) -> Codes:
    """A group for each model. Two are in one group if a chain of shared `other` codes joins them."""
    others = int(other.max()) + 1
    # Joining each model to one of those that share its code keeps the graph as small as the models.
    first = np.zeros(others, dtype=np.int64)
    first[other] = model
    return met(model, first[other], models)


def met(first: Codes, second: Codes, models: int) -> Codes:
    """A group for each model, from pairs that were compared."""
    pairs = np.bincount(first * models + second, minlength=models**2).reshape(models, models)
    return connected_components(sparse.csr_array(pairs), directed=False)[1].astype(np.int64)
