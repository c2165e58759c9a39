"""The settings of how a person's corrections and ratings are used."""

from typing import Annotated

from pydantic import Field

from examboard.settings.paths import InputName, InputPath
from examboard.settings.section import Section


class Ratings(Section):
    """A person's ratings"""

    review: InputPath = InputName("review")
    """The folder of [review sheets](guides/judges.md)"""
    criteria: InputPath | None = None
    """A file that `examboard calibrate` wrote, to start the rubric from"""
    criteria_drafts: Annotated[int, Field(ge=0, le=1000)] = 60
    """Criteria that each judge drafts for each rated aspect. 0 turns AutoCalibrate off"""
