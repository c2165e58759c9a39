"""Tables of recorded replies: items, each with what a model said."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import pandas as pd

from examboard.errors import InputError
from examboard.readers import items
from examboard.readers.cells import as_text
from examboard.readers.columns import first_row
from examboard.readers.item_parts import item_ids
from examboard.readers.items import CHOICES, DESCRIPTIVE, ITEM_ID, QUESTION
from examboard.readers.layout import Column, Layout, plain_name, quoted
from examboard.readers.limits import MAX_SCORE_ROWS
from examboard.readers.names import read_names
from examboard.readers.table import Reading, Table, read_table

MODEL = Column("model", "model_name model_id llm", "candidate system")
# Beside a reply, `answer` is the label. Beside a label and no reply, it is the reply.
_REPLY = Column(
    "reply",
    "response completion model_reply model_response model_output model_outputs model_answer raw_output raw_response",
    "output generation generated_text actual_output prediction pred answer",
    required=True,
)
LABEL = replace(
    items.LABEL, synonyms=items.LABEL.synonyms.removeprefix("answer "), fallbacks=f"answer {items.LABEL.fallbacks}"
)
_FOR_JUDGES = [column for column in DESCRIPTIVE if column.name in ("passage", "capability", "form")]
REPLIES = Layout(
    "replies",
    (ITEM_ID, MODEL, Column("kind"), QUESTION, *CHOICES, _REPLY, LABEL, Column("status"), *_FOR_JUDGES),
    MAX_SCORE_ROWS,
)
_ANSWERS = Layout("replies", (ITEM_ID, MODEL, QUESTION, _REPLY, Column("status")), MAX_SCORE_ROWS)


def question_key(question: str) -> str:
    """A question without what a file may have changed in it, for matching a reply that has no id."""
    return " ".join(unicodedata.normalize("NFC", question).split())


def read_answers(path: Path, model: str) -> Reading:
    """One model's replies to an exam that we already have: `reply` and `status`, with `item_id` or else `question`."""
    table = read_table(path, _ANSWERS)
    key = "item_id" if "item_id" in table else "question"
    if key not in table:
        raise table.source.error(_ANSWERS.explain_missing(ITEM_ID, table.cells.columns))
    keys = table.ids(key) if key == "item_id" else table.text(key).map(question_key)
    answers = pd.DataFrame({key: keys, "reply": _replies(table), "status": table.text("status")})
    if "model" in table and (models := read_names(table, ("model",))["model"]).nunique() > 1:
        if model not in set(models):
            raise table.source.error(f"it holds several models' replies, and none is {quoted(model)}.")
        answers = answers[models == model]
    if (row := first_row(answers.duplicated(key))) is not None:
        raise table.source.error("this item has a reply already. Keep one.", row)
    return table.reading(answers)


def with_replies(table: Table, parts: pd.DataFrame, original: pd.DataFrame) -> pd.DataFrame:
    """Put `item_id, model, reply` before the items' `parts`, and the file's other columns after them."""
    if "model" in table:
        models = read_names(table, ("model",))["model"]
    else:
        name = Path(table.source.path.name.removesuffix(".gz")).stem
        models = pd.Series(name, index=parts.index, dtype="str")
        table.source.note(f"no column names the model, so it is {quoted(name)}, after the file.")
    ids = item_ids(table, parts, models.tolist())
    replies = pd.DataFrame({"item_id": ids, "model": models, "reply": _replies(table)})
    if (row := first_row(replies.duplicated(["item_id", "model"]))) is not None:
        table.source.note("this model has answered this item before. Every reply is kept.", row)
    if table.headers.get("question", "").casefold() != "question":
        del parts["question"]
    if "choices" not in table and not any(parts["choices"]):
        del parts["choices"]
    if "status" in table:
        parts["status"] = table.text("status")
    replies = pd.concat([replies, parts], axis="columns")
    # A column that we only renamed, such as `gold`, stays too: the user's own scripts know it by that name.
    ours = {plain_name(name) for name in replies.columns}
    others = [name for name in original.columns if plain_name(name) not in ours and name != table.headers["reply"]]
    return pd.concat([replies, original[others]], axis="columns")


def _replies(table: Table) -> pd.Series:
    """The replies, untrimmed. A null stays null: no reply is not an empty one."""
    cells = table.raw("reply")
    if isinstance(cells.dtype, pd.StringDtype):
        return cells
    values = [cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in cells.tolist()]
    texts = [None if value is None or value != value else as_text(value) for value in values]
    return pd.Series(texts, index=cells.index, dtype="str")


def decimal_mark(language: str) -> str:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        return get_decimal_symbol(Locale.parse(language.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        raise InputError(f"{quoted(language)} is not a language code. Use one such as en, de or pt-BR.") from None
