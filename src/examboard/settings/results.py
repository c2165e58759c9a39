"""The settings of how the results are worked out."""

from typing import Literal

from examboard.settings.section import Section


class Ensemble(Section):
    method: Literal["corrected", "silencer", "uniform"] = "corrected"
    """Or `silencer`, the paper's reweighting alone, or `uniform`, the plain mean. See [methods](methods.md)"""


class Results(Section):
    """The results"""

    ensemble: Ensemble = Ensemble()
