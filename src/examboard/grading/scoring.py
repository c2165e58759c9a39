"""Grading one answer: by rule where the item has a label to compare with, otherwise by a judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from examboard.gateway.gateway import Gateway
from examboard.grading import likert
from examboard.grading.equivalence import settle
from examboard.grading.peers import Peers
from examboard.grading.rubric import Aspect
from examboard.grading.rules import grade_reply
from examboard.items import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import SCORED_ZERO, Kind, Status


@dataclass(frozen=True)
class Answer:
    item: Item
    model: str
    reply: str
    status: Status


@dataclass(frozen=True)
class Score:
    status: Status
    score: float | None = None
    extracted: str | None = None
    settled_by: str | None = None


def unanswered(status: Status) -> Score:
    """What the model did wrong scores 0. What went wrong around it has no score."""
    return Score(status, 0.0 if status in SCORED_ZERO else None)


class Grader:
    def __init__(self, gateway: Gateway, settings: Settings, rubric: Sequence[Aspect]) -> None:
        self._gateway, self._settings, self._rubric = gateway, settings, rubric
        self._peers = Peers(settings)

    def judges_of(self, item: Item) -> Sequence[str | None]:
        """Judges grade their own family too. That measures their self-preference."""
        return self._peers.judges if item.kind is Kind.OPEN and self._peers.judges else [None]

    async def grade(self, answer: Answer, judge: str | None) -> Score:
        item = answer.item
        if item.kind is Kind.OPEN and judge is None:
            return Score(Status.NOT_APPLICABLE)
        if answer.status is not Status.ANSWERED:
            return unanswered(answer.status)
        if judge is None:
            return await self._by_rule(answer)
        brief = self._settings.brief
        mark = await likert.mark(self._gateway, judge, self._rubric, item.question, answer.reply, brief=brief)
        return Score(mark.status, mark.score, mark.extracted)

    async def _by_rule(self, answer: Answer) -> Score:
        item = answer.item
        grade = grade_reply(item.kind, item.label, answer.reply, choices=item.choices, language=self._settings.language)
        judge = self._peers.outside_judge(item, answer.model)
        # Very small judges call nearly anything the same.
        if not grade.unsettled or judge is None or self._settings.brief:
            return Score(grade.status, grade.score, grade.extracted)
        score, status = await settle(self._gateway, judge, item.question, item.label, grade.extracted or answer.reply)
        return Score(status, score, grade.extracted, settled_by=judge)
