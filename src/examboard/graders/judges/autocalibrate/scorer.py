"""Have one judge write criteria for one aspect, and grade rated answers under them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from examboard.gateway.calls import Request
from examboard.gateway.gateway import Gateway
from examboard.gateway.parsing import ask_until_read
from examboard.graders.judges import likert
from examboard.graders.judges.autocalibrate import criteria
from examboard.graders.judges.autocalibrate.gold import Rated
from examboard.graders.judges.rubric import Aspect
from examboard.stats.arrays import Array
from examboard.vocabulary import Status


class CriteriaScorer:
    """Makes calibration's calls. It grades under the whole rubric, so criteria are measured as they are used."""

    def __init__(self, gateway: Gateway, judge: str, rubric: Sequence[Aspect], aspect: Aspect, *, brief: bool) -> None:
        self.judge, self.aspect, self.brief = judge, aspect, brief
        self.statuses: Counter[Status] = Counter()
        self._gateway, self._rubric = gateway, rubric
        self._grades: dict[tuple[str, Rated], float] = {}
        self._calls_before = gateway.calls_made + gateway.calls_recalled

    @property
    def calls(self) -> int:
        """The number of calls so far. Cached ones count too, so that a rerun reports the same."""
        return self._gateway.calls_made + self._gateway.calls_recalled - self._calls_before

    def write(self, step: str, requests: Sequence[Request]) -> list[str]:
        """Send requests for criteria, and return the distinct ones that could be read."""

        async def job(request: Request) -> str | None:
            return (await ask_until_read(self._gateway, self.judge, request, criteria.parse))[0]

        return list(dict.fromkeys(filter(None, self._gateway.map(self._label(step), job, requests))))

    def grade(self, step: str, drafts: Sequence[str], examples: Sequence[Rated]) -> Array:
        """A drafts-by-examples table on the aspect's scale, with NaN where there is no grade."""
        wanted = list(product(drafts, examples))
        if new := [pair for pair in wanted if pair not in self._grades]:
            self._grades.update(zip(new, self._gateway.map(self._label(step), self._grade_one, new), strict=True))
        return np.array([self._grades[pair] for pair in wanted], dtype=float).reshape(len(drafts), len(examples))

    async def _grade_one(self, pair: tuple[str, Rated]) -> float:
        draft, example = pair
        rubric = [replace(each, criteria=draft) if each == self.aspect else each for each in self._rubric]
        manner = likert.Manner(self.brief)
        mark = await likert.mark(self._gateway, self.judge, rubric, example.question, example.answer, manner)
        self.statuses[mark.status] += 1
        return mark.numbers.get(self.aspect.aspect, math.nan)

    def _label(self, step: str) -> str:
        return f"{self.judge}, {self.aspect.aspect}: {step}"
