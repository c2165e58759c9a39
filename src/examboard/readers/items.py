"""The columns of a table of items, with the other names that files give them."""

from dataclasses import replace
from itertools import repeat

import pandas as pd

from examboard.readers.benchmarks import mmlu_columns
from examboard.readers.cells import as_text, as_written
from examboard.readers.columns import first_row
from examboard.readers.item_parts import item_ids
from examboard.readers.layout import Column, Layout
from examboard.readers.table import Table

ITEM_ID = Column("item_id", fallbacks="question_id id qid unique_id uid sample_id problem_id task_id")
QUESTION = Column(
    "question",
    "problem question_text question_stem stem frage pregunta pergunta domanda вопрос 问题 题目 質問 問題 질문 문제",
    "prompt input query ctx instruction task q",
)
LABEL = Column(
    "label",
    "answer target key answer_key gold gold_answer gold_label correct_answer right_answer correct_option "
    "correct_choice ground_truth expected expected_answer expected_output final_answer best_answer ideal",
    "reference_answer reference answer_index answer_idx solution truth answers "
    "lösung antwort réponse respuesta resposta risposta ответ 答案 正解 정답",
)
CHOICES = (
    Column("choices", "options endings alternatives answer_choices answer_options choices_text question_choices"),
    Column("choice_keys", "choices_label"),
)
DESCRIPTIVE = (
    Column("generator"),
    Column("topic", fallbacks="subject category activity_label"),
    Column("capability"),
    Column("cluster"),
    Column("passage", fallbacks="context"),
    Column("image"),
    Column("constraints"),
    Column("form"),
)
ITEMS = Layout(
    "items",
    (
        ITEM_ID,
        Column("kind"),
        replace(QUESTION, required=True),
        *CHOICES,
        replace(LABEL, fallbacks=f"{LABEL.fallbacks} correct"),
        *DESCRIPTIVE,
    ),
    headerless=mmlu_columns,
)


def unique_ids(table: Table, parts: pd.DataFrame) -> pd.Series:
    ids = item_ids(table, parts, repeat(""))
    if (row := first_row(ids.duplicated())) is not None:
        earlier = f"{table.source.unit} {first_row(ids == ids[ids.duplicated()].iloc[0])}"
        raise table.source.error(f"its id is that of {earlier} too. Give each item its own, or remove the ids.", row)
    return ids


def descriptive_columns(table: Table) -> pd.DataFrame:
    """Those optional columns that the file has, as text, with null for a blank."""
    columns = {column.name: table.text(column.name) for column in DESCRIPTIVE if column.name in table}
    if "passage" in columns:
        columns["passage"] = table.raw("passage").map(lambda cell: as_written(as_text(cell))).astype("str")
    return pd.DataFrame({name: texts.replace("", None) for name, texts in columns.items()}, index=table.cells.index)
