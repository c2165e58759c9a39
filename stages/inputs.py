"""The stages' tables, as the records that their methods take."""

from examboard.documents.passages import Passage
from examboard.graders.judges.rubric import Aspect
from examboard.grading.peers import essays
from examboard.grading.scoring import Answer
from examboard.progress import note
from examboard.records import Item
from examboard.settings.judging import OnOpenItems
from examboard.stages.context import Run
from examboard.vocabulary import Status


def answers_to(run: Run, items: list[Item]) -> list[Answer]:
    by_id = {item.item_id: item for item in items}
    return [
        Answer(by_id[row["item_id"]], row["model"], row["reply"], Status(row["status"]))
        for row in run.rows("answers/answers")
        if row["item_id"] in by_id
    ]


def open_answers(run: Run, stage: str, limit: OnOpenItems) -> list[Answer]:
    """The answers that an optional stage covers. If there are none, it says why."""
    answers = answers_to(run, essays(run.items())[: limit.items]) if limit.enabled else []
    if not answers:
        note(f"{stage}: nothing to do, as {'the exam has no open item' if limit.enabled else 'it is turned off'}.")
    return answers


def rubric(run: Run) -> list[Aspect]:
    return [Aspect(**row) for row in run.rows("rubric/rubric")]


def passages(run: Run) -> list[Passage]:
    return [Passage(**row) for row in run.rows("topics/passages")]
