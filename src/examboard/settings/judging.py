"""The settings of how the exam is sat and judged."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from examboard.settings.paths import InputFunction
from examboard.settings.section import Section, Text


class OnOpenItems(Section):
    enabled: bool = True
    """Whether the stage runs. A bare `false` in place of the section is short for it"""
    items: Annotated[int, Field(ge=1)] = 20
    """The most open items that the stage covers"""

    @model_validator(mode="before")
    @classmethod
    def _bare_switch(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, str | bool) else given


class Followups(OnOpenItems):
    rounds: Annotated[int, Field(ge=1, le=10)] = 1
    """The most follow-ups on one answer. Each needs full marks on the one before"""


class Comparisons(OnOpenItems):
    all_pairs: Annotated[int, Field(ge=0)] = 2
    """Items on which the first six candidates meet in all pairs, to count the judges' cycles"""


class Grading(Section):
    reference: bool = False
    """Show judges the author's answer"""
    expected_scores: bool = False
    """Weigh each score by its probability, where the endpoint gives log-probabilities"""
    judges_per_answer: Annotated[int, Field(ge=1)] = 3
    """The most judges from other families that grade one answer"""
    self_grades: Annotated[int, Field(ge=0)] = 60
    """Open items on which judges also grade their own family, to measure their self-preference"""


class OwnAspect(Section):
    criteria: Text
    """What the judge is to look for. A bare text in place of the section is short for it"""
    low: Annotated[int, Field(ge=-1000)] = 1
    """The worst score"""
    high: Annotated[int, Field(le=1000)] = 5
    """The best score"""

    @model_validator(mode="before")
    @classmethod
    def _bare_criteria(cls, given: Any) -> Any:
        return {"criteria": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"runs from {self.low} to {self.high}; set `high` above `low`")
        return self


class Judging(Section):
    """Sitting and judging"""

    sitting: int = 0
    """Change it to ask every candidate afresh"""
    aspects: Annotated[dict[Text, OwnAspect], Field(max_length=20)] = {}
    """Your own aspects to grade open answers on, in place of the paper's five"""
    retrieved_passages: Annotated[int, Field(ge=1, le=20)] = 3
    """Passages shown to a candidate with `sees: retrieved`"""
    graders: dict[Text, InputFunction] = {}
    """[Your own graders](kinds.md#your-own-grader), as `name: FILE.py:NAME`. An item's `grader` column chooses one"""
    grading: Grading = Grading()
    followups: Followups = Followups()
    comparisons: Comparisons = Comparisons()
