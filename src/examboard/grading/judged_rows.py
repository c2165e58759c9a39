"""Judges grade the open answers in a table of replies."""

from pathlib import Path
from typing import Any

import pandas as pd

from examboard.errors import InputError
from examboard.gateway.gateway import Gateway
from examboard.graders.judges.rubric import Aspect
from examboard.grading.item_file import as_items
from examboard.grading.peers import refuse_unreadable_judges
from examboard.grading.scoring import Answer, Grader, Score
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Status


def judged(
    gateway: Gateway, settings: Settings, rubric: list[Aspect], graded: pd.DataFrame, source: Path
) -> pd.DataFrame:
    """`graded` is from `grade_recorded`. Each open answer becomes a row for each judge."""
    waiting = graded[graded["kind"].eq(Kind.OPEN) & graded["status"].eq(Status.ANSWERED)]
    if len(waiting) and "question" not in graded:
        raise InputError(f"{source} has no column `question`, which the judges must read.")
    items = as_items(waiting.assign(choices="").drop(columns="image", errors="ignore"), source) if len(waiting) else []
    answers = [Answer(*each, Status.ANSWERED) for each in zip(items, waiting["model"], waiting["reply"], strict=True)]
    grader = Grader(gateway, settings, rubric)

    async def job(grading: tuple[Answer, str]) -> Score:
        return await grader.grade(*grading)

    gradings = [(answer, judge) for answer in answers for judge in settings.models]
    scores = list(gateway.map("Grading", job, gradings, lane=lambda grading: grading[1]))
    refuse_unreadable_judges([(judge, score.status) for (_, judge), score in zip(gradings, scores, strict=True)])
    table = graded.rename(columns={"judge": "recorded_judge"})
    table.insert(2, "judge", pd.Series(None, table.index, "str"))
    found: dict[str, Any] = {
        "judge": pd.array([judge for _, judge in gradings], "str"),
        "extracted": pd.array([score.extracted for score in scores], "str"),
        "status": pd.array([score.status.value for score in scores], "str"),
        "score": pd.array([score.score for score in scores], "Float64").to_numpy(float, na_value=float("nan")),
    }
    rows = table.loc[waiting.index.repeat(len(settings.models))].assign(**found)
    return pd.concat([table.drop(waiting.index), rows]).sort_index(kind="stable")
