"""What every grader implements, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from examboard.records import Score, Transcript
from examboard.settings.judging import Grading

if TYPE_CHECKING:
    from examboard.gateway.gateway import Gateway
    from examboard.graders.judges.rubric import Aspect


@dataclass(frozen=True)
class Context:
    """The options of one run of grading, and the gateway to its judges."""

    gateway: "Gateway"
    rubric: "Sequence[Aspect]"
    grading: Grading
    # It decides what 1.450 means. With None, each reply's own numbers decide.
    language: str | None
    brief: bool


class Grader(ABC):
    """Scores one answer. It only meets replies that arrived whole: `evaluation` deals with every other status."""

    # The purpose of its calls, if it needs a judge. It is then called once for each of an answer's judges.
    judge_purpose: str | None = None
    # Whether it may leave an answer for a judge to settle.
    may_be_unsettled = False
    # Whether its scores have a `reason`.
    gives_reasons = False

    @abstractmethod
    async def __call__(self, answer: Transcript, judge: str | None, context: Context) -> Score: ...
