"""The settings of how the exam is written."""

from typing import Annotated

from pydantic import Field, field_validator

from examboard.settings.section import Section
from examboard.vocabulary import Kind


class Topics(Section):
    count: Annotated[int, Field(ge=1, le=200)] = 20
    """Topics that each generator spreads its bank over"""


class Silencer(Section):
    attribute_integration: bool = True
    """Each generator merges every generator's topics and skills"""
    cross_paraphrase: bool = True
    """Another family rewords each question"""
    label_calibration: bool = True
    """All generators solve each item, and disputes are adjudicated"""


class Writing(Section):
    """Writing the exam"""

    kinds: dict[Kind, Annotated[float, Field(ge=0)]] = {
        Kind.CHOICE: 4.0,
        Kind.NUMBER: 2.0,
        Kind.TEXT: 2.0,
        Kind.OPEN: 2.0,
    }
    """The mix of items, as weights. A kind left out is not written"""
    seed: int = 0
    """Change it to write a fresh exam"""
    topics: Topics = Topics()
    silencer: Silencer = Silencer()

    @field_validator("kinds")
    @classmethod
    def _some_kind(cls, kinds: dict[Kind, float]) -> dict[Kind, float]:
        if not any(kinds.values()):
            raise ValueError("must give at least one kind a weight above 0")
        return kinds
