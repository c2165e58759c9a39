"""Tables of items: questions with their labels."""

from dataclasses import replace
from itertools import repeat
from pathlib import Path

from examboard.readers.benchmarks import mmlu_columns
from examboard.readers.columns import first_row
from examboard.readers.item_parts import item_ids, read_item_parts
from examboard.readers.layout import Column, Layout, quoted
from examboard.readers.table import Reading, read_table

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


def read_items(path: Path, *, keep_other_columns: bool = False) -> Reading:
    """`item_id, kind, question, choices, label`, and whichever descriptive columns the file has."""
    table = read_table(path, ITEMS)
    table.text("question", required=True)
    items, published = read_item_parts(table)
    ids = item_ids(table, items, repeat(""))
    if (row := first_row(ids.duplicated())) is not None:
        earlier = f"{table.source.unit} {first_row(ids == ids[ids.duplicated()].iloc[0])}"
        raise table.source.error(f"its id is that of {earlier} too. Give each item its own, or remove the ids.", row)
    items.insert(0, "item_id", ids)
    for column in DESCRIPTIVE:
        if column.name in table:
            items[column.name] = table.text(column.name).replace("", None)
    if keep_other_columns:
        items = items.join(table.cells[[name for name in table.unused() if name not in items]])
    elif unused := table.unused():
        table.source.note(f"not part of an item, and left out: {', '.join(map(quoted, unused[:20]))}.")
    return table.reading(items, published.name)
