"""Each row's question, choices and label, and its kind where the file does not state it. For items and replies."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from examboard.readers.benchmarks import Published, recognise
from examboard.readers.cells import SPREADSHEET_ERROR, as_text, as_written
from examboard.readers.choices import Options, read_options, split_inline
from examboard.readers.columns import cell_texts, first_row
from examboard.readers.layout import plain_name, quoted
from examboard.readers.number_labels import is_number
from examboard.readers.table import Table

_OTHER_NAMES = {
    "choice": "choice choices multiplechoice singlechoice mc mcq",
    "number": "number numeric numerical integer",
    "text": "text short shortanswer shorttext exactmatch",
    "open": "open openended essay freeform",
    "constrained": "constrained",
}
_KINDS = {name: kind for kind, names in _OTHER_NAMES.items() for name in names.split()}
# A longer label is a reference answer for judges: no rule could expect a reply to repeat it.
_SHORT_LABEL_WORDS = 12
_KEY = re.compile(r"\(?[A-Ja-j][).]?|[1-5]")


@dataclass(slots=True)
class Row:
    number: int
    # Empty until it is inferred.
    kind: str
    question: str
    options: Options
    label: str


def recognise_layout(table: Table) -> Published:
    """Find out whether the file is a published benchmark, and which of its columns holds the kind."""
    # `type` is the kind in many sheets, the topic in MATH, and neither in TruthfulQA.
    if "kind" not in table and (header := table.find_unused("type", "question_type", "item_type", "answer_type")):
        names = {plain_name(text) for text in cell_texts(table.cells[header]).unique()} - {""}
        if names and names <= _KINDS.keys():
            table.headers["kind"] = header
        elif plain_name(table.headers.get("question", "")) == "problem":
            table.headers.setdefault("topic", header)
    return recognise(table)


def stated_kinds(table: Table, known: Collection[str]) -> list[str]:
    """Each row's kind as the file states it, or an empty text."""
    texts, names = table.text("kind"), _KINDS | {plain_name(kind): kind for kind in known}
    kinds = {text: names.get(plain_name(text), "") for text in texts.unique()}
    for text, kind in kinds.items():
        if text and not kind:
            remedy = f"Use one of {', '.join(known)}, or leave it blank."
            raise table.source.error(f"{quoted(text)} is not a kind of item. {remedy}", first_row(texts == text))
    return [kinds[text] for text in texts.tolist()]


def read_rows(table: Table, kinds: Sequence[str], labels: Sequence[object], published: Published) -> list[Row]:
    """Put the rows together, and infer each kind that is missing."""
    questions = map(as_written, _single_texts(table, "question", table.raw("question").tolist()))
    label_texts = map(as_written, _single_texts(table, "label", labels))
    parts = zip(table.cells.index.tolist(), kinds, questions, read_options(table), label_texts, strict=True)
    rows = [Row(*each) for each in parts]
    for row in rows:
        if row.label not in row.options.texts:
            row.label = unicodedata.normalize("NFC", row.label.strip())
    _lift_inline_options(rows, table)
    _explain_bare_letters(rows, table)
    _note_unlabelled(rows, table)
    for row in rows:
        row.kind = row.kind or _infer_kind(row, published)
    return rows


def item_ids(table: Table, parts: pd.DataFrame, within: Iterable[str]) -> pd.Series:
    """The file's ids, or else a hash of the item, so that an id survives sorting and conversion.

    An item that recurs `within` one model's replies, or within a file of items, gets a numbered suffix.
    """
    given = table.ids("item_id")
    if (given != "").all():
        return given
    seen: Counter[tuple[str, str]] = Counter()
    ids = []
    rows = zip(given.tolist(), parts["question"].tolist(), parts["choices"].tolist(), within, strict=False)
    for stated, question, choices, group in rows:
        words = [unicodedata.normalize("NFC", text).split() for text in (question, *choices)]
        digest = hashlib.sha256(json.dumps(words).encode()).hexdigest()[:12] if question else ""
        seen[group, digest] += 1
        count = seen[group, digest]
        # The prefix stops spreadsheets from taking 12345e678901 for a number.
        hashed = f"q-{digest}-{count}" if count > 1 else f"q-{digest}"
        ids.append(stated or (hashed if digest else f"item-{count}"))
    return pd.Series(ids, index=given.index, dtype="str")


def _single_texts(table: Table, name: str, cells: Sequence[object]) -> list[str]:
    """Each cell as one text. A list of one, or a chat of one message as Inspect allows, counts as its content."""
    texts = []
    for number, cell in zip(table.cells.index.tolist(), cells, strict=True):
        if isinstance(cell, list) and len(cell) <= 1:
            cell = cell[0] if cell else None
        if isinstance(cell, dict):
            cell = cell.get("content", cell)
        if isinstance(cell, list | dict):
            raise table.source.error(f"the {name} {quoted(cell)} has several parts. Give one text.", number)
        text = as_text(cell)
        if "#" in text and "kind" not in table and re.fullmatch(SPREADSHEET_ERROR, text.strip()):
            problem = f"the {name} is the spreadsheet error {text.strip()}. Correct it, or state the kind."
            raise table.source.error(problem, number)
        texts.append(text)
    return texts


def _lift_inline_options(items: list[Row], table: Table) -> None:
    """Take the options out of a question that ends in them, if its label is one of their keys."""
    bare = [item for item in items if item.kind in ("", "choice") and not item.options.texts]
    split = [(item, *split_inline(item.question)) for item in bare if _KEY.fullmatch(item.label)]
    found = [(item, stem, o) for item, stem, o in split if stem and item.label.strip("().").upper() in o.keys]
    # A sum may number its steps and come to 2, so digits are keys only in a file of such questions.
    is_usual = len(found) >= 0.9 * len(bare)
    found = [(i, stem, o) for i, stem, o in found if not i.label.isdigit() or (is_usual and len(o.texts) > 2)]
    for item, stem, options in found:
        item.question, item.options = stem, options
    if found:
        table.source.note("the choices were taken from the end of the question, here and below.", found[0][0].number)


def _explain_bare_letters(items: list[Row], table: Table) -> None:
    """Where every label is a letter, these are choice items whose options are not in the file."""
    if any(i.kind or i.options.texts or i.label.isdigit() or not _KEY.fullmatch(i.label) for i in items):
        return
    if "reply" in table:
        for item in items:
            item.kind = "choice"
        table.source.note("every label is a letter, so these are choice items. Without choices, only letters count.")
    else:
        table.source.note(
            "every label is a letter but no options were found, so the items are short text. "
            "Options go in a column 'choices', or in columns A, B, C."
        )


def _infer_kind(item: Row, published: Published) -> str:
    if item.options.texts:
        return "choice"
    if not item.label or published.kind:
        return published.kind or "open"
    if published.latex:
        # Expressions, intervals and tuples are compared as mathematics; a name is not.
        is_words = re.fullmatch(r"\\text\w*\{[^\d]*\}|[^\d\\]*", item.label)
        return "text" if is_words else "number"
    if is_number(item.label):
        return "number"
    is_short = len(item.label) <= 200 and len(item.label.split()) <= _SHORT_LABEL_WORDS
    return "text" if is_short else "open"


def _note_unlabelled(items: list[Row], table: Table) -> None:
    rows = [item.number for item in items if not item.label and not item.kind]
    if "label" not in table:
        table.source.note("no column holds the label (or answer, target, key), so the items are open.")
    elif rows:
        others = f", like {len(rows) - 1:,} more" if len(rows) > 1 else ""
        table.source.note(f"there is no label, so this was read as an open item{others}.", rows[0])
