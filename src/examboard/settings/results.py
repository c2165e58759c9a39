"""The settings of how the results are worked out."""

from typing import Annotated, Literal

from pydantic import Field

from examboard.settings.paths import InputPath
from examboard.settings.section import Section
from examboard.vocabulary import Method

Count = Annotated[int, Field(ge=0)]


class Ensemble(Section):
    method: Method = Method.CORRECTED
    """Or `silencer`, the paper's reweighting alone, or `uniform`, the plain mean. See [methods](methods.md)"""
    weighting: Literal["consistency", "self_bias", "accuracy"] = "consistency"
    """Silencer's rule for a bank's weight, or one of its two rivals"""
    panel: Literal["candidates", "generators"] = "candidates"
    """Whose scores Silencer's loop correlates. The paper's are the `generators`"""
    control_style: bool = False
    """Take out the judges' liking for length and markdown"""


class Reference(Section):
    items: InputPath | None = None
    """A benchmark that people wrote, which the candidates also sit. Only items graded by rule are used"""
    count: Annotated[int, Field(ge=1)] = 200
    """The most of its items to use, drawn at random"""


class Audit(Section):
    bias_split: Count = 0
    """Items of each bank on which to measure its domain and label bias, as drafted. It needs a `reference`"""
    style_bias: Count = 0
    """Items of the `reference` that each generator rewords, for the third part of that split"""
    wording: Count = 0
    """Answers that each judge rewords, to measure its liking for its own words"""
    quality: Count = 0
    """Items that a judge rates for faithfulness and alignment"""
    embeddings: bool = False
    """Measure semantic diversity, and the distance from the `reference`. It downloads a model of 0.5 GB"""


class Report(Section):
    questions: bool = True
    """Set it to false to leave the questions and answers out, so that the report can be shared"""


class Results(Section):
    """The results"""

    ensemble: Ensemble = Ensemble()
    reference: Reference = Reference()
    audit: Audit = Audit()
    report: Report = Report()
