"""The results that every ranking method returns, whether it read scores or verdicts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from examboard.analysis.encoding import Rows
from examboard.stats.arrays import Array, Codes
from examboard.stats.estimates import Estimates, SampleSize
from examboard.stats.intervals import Scale
from examboard.vocabulary import Role

# Models differ if the variance of their scores is this many times what chance gives.
_MIN_SIGNAL = 4


@dataclass(frozen=True)
class BiasEstimate:
    """What one examiner's family gains from it, with the variance and the size of the sample."""

    estimate: float
    variance: float
    rows: float
    clusters: float
    effective: float


@dataclass(frozen=True)
class RankingFit:
    """The models' scores, and the weighted rows behind them, with values net of item effects and leniency."""

    scores: Estimates
    rows: Rows
    weights: Array
    item_effect: Array
    scale: Scale
    # Each model's connected component. Models in different ones were never compared, however indirectly.
    components: Codes
    # The scores on rule-graded and on judged items alone.
    parts: dict[str, Array] = field(default_factory=dict)
    known_sample: SampleSize | None = None

    @cached_property
    def sample(self) -> SampleSize:
        return self.known_sample or SampleSize.of(
            self.rows.model, self.rows.cluster, self.weights, len(self.components)
        )


@dataclass(frozen=True)
class SelfBias:
    """Each examiner's self-bias in each role, and which of it could not be removed."""

    gains: dict[tuple[str, Role], BiasEstimate]
    # The models whose score still holds what their family did for them.
    uncorrected: dict[Role, list[str]]
    # Whether any related row was kept out of the scores.
    any_removed: bool
    # What all families gain alike, where the design shows only that.
    pooled: dict[Role, BiasEstimate] = field(default_factory=dict)


def bias_estimates(estimates: Estimates, sample: SampleSize) -> list[BiasEstimate]:
    columns = (estimates.value, np.diag(estimates.covariance()), sample.rows, sample.clusters, sample.effective)
    return [BiasEstimate(*map(float, figures)) for figures in zip(*columns, strict=True)]


def differ_beyond_chance(scores: Estimates) -> bool:
    """Whether the scores spread clearly more than their sampling errors alone would make them."""
    centred = scores.combined(np.eye(len(scores.value)) - 1 / len(scores.value))
    return bool(centred.value @ centred.value > _MIN_SIGNAL * np.trace(centred.covariance()))
