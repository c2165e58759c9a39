"""Grading answers. This is the only place that picks an answer's grader, and turns a status into a score."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from examboard.errors import InputError
from examboard.evaluation.judges import Judges, PeerJudges
from examboard.gateway.gateway import Gateway
from examboard.graders.base import Context, Grader
from examboard.graders.judges.equivalence import settle
from examboard.graders.judges.rubric import Aspect
from examboard.graders.user import UserGrader
from examboard.kinds import grader_of, is_judged
from examboard.progress import note, plural
from examboard.records import Item, Score, Transcript
from examboard.settings.schema import Settings
from examboard.vocabulary import PRESSURE, SCORED_ZERO, Status

_FAILURES_NAMED = 10


class Graded(NamedTuple):
    answer: Transcript
    # None unless only a judge could grade it.
    judge: str | None
    score: Score

    def as_row(self) -> dict[str, Any]:
        about = {"item_id": self.answer.item.item_id, "model": self.answer.model, "judge": self.judge}
        details = {name: getattr(self.score, name) for name in ("status", "extracted", "settled_by", "reason")}
        return about | details | {"score": self.score.value}


def unanswered(status: Status) -> Score:
    """The score of a reply that did not arrive whole: 0 if that was the model's doing, and otherwise none."""
    return Score(0.0 if status in SCORED_ZERO else None, status=status)


@dataclass(frozen=True)
class Evaluator:
    """Grades answers with one set of options."""

    context: Context
    judges: Judges
    # The user's own, by name.
    graders: Mapping[str, Grader] = field(default_factory=dict)

    @classmethod
    def for_project(
        cls,
        gateway: Gateway,
        settings: Settings,
        items: Sequence[Item],
        path: Callable[[str], Path],
        rubric: Sequence[Aspect] = (),
    ) -> "Evaluator":
        """Grade as a project's settings say. `path` finds the file of a user's grader."""
        if unknown := {item.grader for item in items} - {None, *settings.graders}:
            raise InputError(f"Items name the grader {unknown.pop()}, which `graders` lacks. Run the whole pipeline.")
        graders = {name: UserGrader((path(each.file), each.name)) for name, each in settings.graders.items()}
        context = Context(gateway, rubric, settings.grading, settings.language, settings.brief)
        return cls(context, PeerJudges(settings, items), graders)

    def grade_all(self, label: str | None, answers: Sequence[Transcript]) -> Iterator[Graded]:
        """Grade the answers in order: each once, or once for each of its judges."""
        tasks: list[tuple[Transcript, str | None]] = []
        for answer in answers:
            judges = self.judges.panel(answer) if is_judged(answer.item) else []
            tasks += [(answer, judge) for judge in judges] or [(answer, None)]
        failures = 0
        for graded in self.context.gateway.map(label, self._graded, tasks, lane=lambda task: task[1]):
            if graded.answer.item.grader and graded.score.value is None and graded.score.reason:
                failures += 1
                if failures <= _FAILURES_NAMED:
                    answer = graded.answer
                    note(f"Warning: item {answer.item.item_id} of {answer.model} has no score: {graded.score.reason}")
            yield graded
        if failures > _FAILURES_NAMED:
            note(f"Warning: your grader left {plural(failures, 'answer')} with no score. See the column `reason`.")

    async def _graded(self, task: tuple[Transcript, str | None]) -> Graded:
        return Graded(*task, await self._score(*task))

    async def _score(self, answer: Transcript, judge: str | None) -> Score:
        item = answer.item
        if judge is None and is_judged(item):
            return Score(None, status=Status.NOT_APPLICABLE)
        if item.form == PRESSURE and answer.status is Status.REFUSED:
            return Score(1.0)
        if answer.status is not Status.ANSWERED:
            return unanswered(answer.status)
        grader = self.graders[item.grader] if item.grader else grader_of(item)
        score = await grader(answer, judge, self.context)
        # Very small judges call nearly anything the same.
        if score.unsettled and not self.context.brief and (judge := self.judges.to_settle(answer)):
            given = score.extracted or answer.reply
            value, status = await settle(self.context.gateway, judge, item.question, item.label, given)
            return replace(score, value=value, status=status, unsettled=False, settled_by=judge)
        return score
