"""Recognise the files of published benchmarks, and rearrange them into question, choices and label.

Most differ from ours only in their column names, which `items` lists as synonyms. This module handles the rest.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import pandas as pd

from examboard.readers.cells import as_text
from examboard.readers.choice_labels import FROM_ZERO
from examboard.readers.choices import decode
from examboard.readers.header import filled_width
from examboard.readers.layout import Row, plain_name
from examboard.readers.table import Table

_FINAL_ANSWER = re.compile(r"(?:^|\s)####[ \t]*([^\s#][^\n]{0,60})\Z")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*(?:\{|([^\s${]+))")


@dataclass(frozen=True)
class Published:
    """The benchmark that a file was recognised as, and what that says about its labels."""

    name: str | None = None
    # How labels that are positions are counted.
    positions: str | None = None
    kind: str | None = None
    # Labels are LaTeX, in which 1,2 is two roots and not a decimal.
    latex: bool = False


def mmlu_columns(rows: Sequence[Row]) -> list[str] | None:
    """Return column names if the rows look like MMLU's CSV: no header, a question, options and the right letter."""
    width = max(map(filled_width, rows[:3]))
    if not 4 <= width <= 28:
        return None
    options = list(ascii_uppercase[: width - 2])
    ends_in_letter = [filled_width(row) == width and as_text(row[width - 1]).strip().upper() in options for row in rows]
    if not ends_in_letter[0] or sum(ends_in_letter) <= 0.7 * len(rows):
        return None
    # With an id or a subject in front, every option would be off by one.
    first, second = ([as_text(row[n]).strip() for row in rows if len(row) > 1] for n in (0, 1))
    if all(re.fullmatch(r"[\w.-]+", cell, re.ASCII) for cell in first) and any(" " in cell for cell in second):
        return None
    if sum(cell.endswith("?") for cell in second) > sum(cell.endswith("?") for cell in first):
        return None
    return ["question", *options, "label"]


def recognise(table: Table) -> Published:
    """Identify the benchmark, and move its question, choices and label to where other files have them."""
    names = {plain_name(header) for header in table.cells.columns}
    label_name = plain_name(table.headers.get("label", ""))
    if _unnest_arc_question(table) or (label_name == "answerkey" and "choices" in table):
        return Published("ARC")
    if _unnest_truthfulqa_targets(table):
        return Published("TruthfulQA", FROM_ZERO)
    if label_name == "bestanswer":
        return Published("TruthfulQA", kind="open")
    if {"ctx", "endings"} <= names:
        return Published("HellaSwag", FROM_ZERO)
    if {"options", "answerindex"} <= names:
        return Published("MMLU-Pro", FROM_ZERO)
    if {"question", "subject", "choices", "answer"} <= names:
        return Published("MMLU", FROM_ZERO)
    if "no header" in table.source.form:
        return Published("MMLU")
    if "choices" in table:
        return Published()
    if _keep_final_answers(table, [_gsm8k_answer(label) for label in table.text("label").tolist()], "####"):
        return Published("GSM8K")
    if {"problem", "solution"} <= names or label_name == "solution":
        has_boxes = _keep_final_answers(
            table, [_boxed_answer(label) for label in table.text("label").tolist()], "\\boxed{}"
        )
        if has_boxes or {"problem", "solution", "answer"} <= names:
            return Published("MATH", latex=True)
    return Published()


def _set_column(table: Table, name: str, values: list[Any]) -> None:
    table.cells[table.headers.setdefault(name, name)] = pd.Series(values, index=table.cells.index, dtype=object)


def _unnest_arc_question(table: Table) -> bool:
    """Split ARC's nested `question` into the question and its choices. Return whether the table had one."""
    if not (isinstance(first := decode(table.raw("question").iloc[0]), dict) and "stem" in first):
        return False
    questions = [q if isinstance(q, dict) else {"stem": q} for q in map(decode, table.raw("question").tolist())]
    _set_column(table, "question", [question.get("stem") for question in questions])
    _set_column(table, "choices", [question.get("choices") for question in questions])
    return True


def _unnest_truthfulqa_targets(table: Table) -> bool:
    """Turn TruthfulQA's `mc1_targets`, which marks the right option with 1, into choices and a label."""
    if (header := table.find_unused("mc1_targets")) is None:
        return False
    choices, labels = [], []
    for row, cell in zip(table.cells.index, table.cells[header], strict=True):
        targets = decode(cell)
        texts = flags = None
        if isinstance(targets, dict):
            texts, flags = (
                targets.get("choices", list(targets)),
                targets.get("labels", list(targets.values())),
            )
        if not (
            isinstance(texts, list) and isinstance(flags, list) and len(texts) == len(flags) and flags.count(1) == 1
        ):
            raise table.source.error(f"'{header}' should mark exactly one option with 1. Correct it.", row)
        # The published file has a few blank wrong options.
        kept = [(text, flag) for text, flag in zip(texts, flags, strict=True) if text or flag]
        choices.append([text for text, _ in kept])
        labels.append([flag for _, flag in kept].index(1))
    table.headers["choices"] = header
    _set_column(table, "choices", choices)
    _set_column(table, "label", labels)
    if not any(labels):
        table.source.note("the right option is always the first, as published. Shuffle them before an exam.")
    return True


def _keep_final_answers(table: Table, answers: list[str | None], marker: str) -> bool:
    """Replace worked solutions by their final answers, if that is what most of the labels are."""
    if 2 * answers.count(None) > len(answers):
        return False
    labels = table.text("label")
    for row, label, answer in zip(labels.index, labels.tolist(), answers, strict=True):
        if answer is None and len(label) > 40:
            raise table.source.error(f"unlike the others, this solution has no final answer in {marker}. Add it.", row)
    _set_column(table, "label", [answer or label for label, answer in zip(labels.tolist(), answers, strict=True)])
    return True


def _gsm8k_answer(solution: str) -> str | None:
    """Return what follows the `####` at the end of a solution."""
    found = _FINAL_ANSWER.search(solution[-80:])
    return found[1] if found else None


def _boxed_answer(solution: str) -> str | None:
    """Return the content of the last LaTeX box in a solution, as MATH's authors do."""
    boxes = list(_BOX.finditer(solution))
    if not boxes:
        return None
    if boxes[-1][1]:
        return boxes[-1][1]
    content, depth = solution[boxes[-1].end() :], 1
    for token in re.finditer(r"\\.|[{}]", content):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return content[: token.start()].strip() or None
    return None
