"""The kind, choices and label of each row, for tables of items and of replies alike."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase

import pandas as pd

from examboard.readers.benchmarks import Published, recognise
from examboard.readers.cells import SPREADSHEET_ERROR
from examboard.readers.choice_labels import letters
from examboard.readers.choices import Options, read_options, split_inline
from examboard.readers.columns import cell_texts, first_row
from examboard.readers.layout import plain_name, quoted
from examboard.readers.number_labels import is_number, plain_numbers
from examboard.readers.table import Table
from examboard.vocabulary import CLOSED_KINDS, Kind

_KIND_NAMES = {
    Kind.CHOICE: "choice choices multiplechoice singlechoice mc mcq",
    Kind.NUMBER: "number numeric numerical integer",
    Kind.TEXT: "text short shortanswer shorttext exactmatch",
    Kind.OPEN: "open openended essay freeform",
    Kind.CONSTRAINED: "constrained",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}
# A longer label is a reference answer for judges: no rule could expect a reply to repeat it.
_SHORT_LABEL_WORDS = 12
_KEY = re.compile(r"\(?[A-Ja-j][).]?|[1-5]")


@dataclass(slots=True)
class _Item:
    row: int
    stated_kind: Kind | None
    question: str
    options: Options
    label: str


def read_item_parts(table: Table, language_mark: str | None = None) -> tuple[pd.DataFrame, Published]:
    """Columns `kind, question, choices, label`. Only replies may lack a choice item's options."""
    _use_type_as_kind(table)
    published = recognise(table)
    questions = _plain_text(table, "question")
    parts = (
        _stated_kinds(table),
        questions.tolist(),
        read_options(table),
        _plain_text(table, "label").tolist(),
    )
    items = [_Item(*row) for row in zip(table.cells.index.tolist(), *parts, strict=True)]
    _lift_inline_options(items, table)
    _explain_bare_letters(items, table)
    kinds = [item.stated_kind or _infer_kind(item, published) for item in items]

    choices: dict[int, tuple[str, Options]] = {}
    numbers: dict[int, str] = {}
    for item, kind in zip(items, kinds, strict=True):
        _check(item, kind, table)
        if kind == Kind.CHOICE:
            choices[item.row] = (
                item.label,
                item.options if item.options.texts else Options(tuple(ascii_uppercase)),
            )
        elif kind == Kind.NUMBER and not published.latex:
            numbers[item.row] = item.label
    labels = letters(choices, published.positions, table.source) | plain_numbers(numbers, table, language_mark)
    _note_unlabelled(items, table)
    frame = pd.DataFrame(
        {
            "kind": pd.array([kind.value for kind in kinds], dtype="str"),
            "question": pd.array([item.question for item in items], dtype="str"),
            "choices": pd.Series([list(item.options.texts) for item in items], table.cells.index, object),
            "label": pd.array([labels.get(item.row, item.label) or None for item in items], dtype="str"),
        },
        index=table.cells.index,
    )
    return frame, published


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
        digest = (
            hashlib.sha256(json.dumps([text.split() for text in (question, *choices)]).encode()).hexdigest()[:12]
            if question
            else ""
        )
        seen[group, digest] += 1
        count = seen[group, digest]
        # The prefix stops spreadsheets from taking 12345e678901 for a number.
        ids.append(stated or (f"item-{count}" if not digest else f"q-{digest}" + (f"-{count}" if count > 1 else "")))
    return pd.Series(ids, index=given.index, dtype="str")


def _plain_text(table: Table, name: str) -> pd.Series:
    cells = table.raw(name)
    if cells.dtype == object:
        values = [cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in cells]
        # A chat of one message, as Inspect allows.
        values = [value.get("content", value) if isinstance(value, dict) else value for value in values]
        cells = pd.Series([None if value == [] else value for value in values], cells.index, object)
        if (row := first_row(cells.map(lambda cell: isinstance(cell, list | dict)))) is not None:
            raise table.source.error(f"the {name} {quoted(cells[row])} has several parts. Give one text.", row)
    texts = cell_texts(cells)
    if (row := first_row(texts.str.fullmatch(SPREADSHEET_ERROR))) is not None and "kind" not in table:
        raise table.source.error(
            f"the {name} is the spreadsheet error {texts[row]}. Correct it, or state the kind.", row
        )
    return texts


def _use_type_as_kind(table: Table) -> None:
    """`type` is the kind in many sheets, the topic in MATH, and neither in TruthfulQA."""
    if "kind" not in table and (header := table.find_unused("type", "question_type", "item_type", "answer_type")):
        names = {plain_name(text) for text in cell_texts(table.cells[header]).unique()} - {""}
        if names and names <= _KINDS.keys():
            table.headers["kind"] = header
        elif plain_name(table.headers.get("question", "")) == "problem":
            table.headers.setdefault("topic", header)


def _stated_kinds(table: Table) -> list[Kind | None]:
    texts = table.text("kind")
    kinds = {text: _KINDS.get(plain_name(text)) for text in texts.unique()}
    for text, kind in kinds.items():
        if text and kind is None:
            remedy = f"Use one of {', '.join(Kind)}, or leave it blank."
            raise table.source.error(f"{quoted(text)} is not a kind of item. {remedy}", first_row(texts == text))
    header = table.headers.get("constraints") or table.find_unused("constraints")
    rules = cell_texts(table.cells[header]).str.startswith("{").tolist() if header else [False] * len(texts)
    return [kinds[text] or (Kind.CONSTRAINED if has else None) for text, has in zip(texts.tolist(), rules, strict=True)]


def _lift_inline_options(items: list[_Item], table: Table) -> None:
    """Take the options out of a question that ends in them, if its label is one of their keys."""
    bare = [item for item in items if item.stated_kind in (None, Kind.CHOICE) and not item.options.texts]
    split = [(item, *split_inline(item.question)) for item in bare if _KEY.fullmatch(item.label)]
    found = [(item, stem, o) for item, stem, o in split if stem and item.label.strip("().").upper() in o.keys]
    # A sum may number its steps and come to 2, so digits are keys only in a file of such questions.
    is_usual = len(found) >= 0.9 * len(bare)
    found = [(i, stem, o) for i, stem, o in found if not i.label.isdigit() or (is_usual and len(o.texts) > 2)]
    for item, stem, options in found:
        item.question, item.options = stem, options
    if found:
        table.source.note("the choices were taken from the end of the question, here and below.", found[0][0].row)


def _explain_bare_letters(items: list[_Item], table: Table) -> None:
    """Where every label is a letter, these are choice items whose options are not in the file."""
    if any(i.stated_kind or i.options.texts or i.label.isdigit() or not _KEY.fullmatch(i.label) for i in items):
        return
    if "reply" in table:
        for item in items:
            item.stated_kind = Kind.CHOICE
        table.source.note("every label is a letter, so these are choice items. Without choices, only letters count.")
    else:
        table.source.note(
            "every label is a letter but no options were found, so the items are short text. "
            "Options go in a column 'choices', or in columns A, B, C."
        )


def _infer_kind(item: _Item, published: Published) -> Kind:
    if item.options.texts:
        return Kind.CHOICE
    if not item.label or published.kind:
        return published.kind or Kind.OPEN
    if published.latex:
        # Expressions, intervals and tuples are compared as mathematics; a name is not.
        is_words = re.fullmatch(r"\\text\w*\{[^\d]*\}|[^\d\\]*", item.label)
        return Kind.TEXT if is_words else Kind.NUMBER
    if is_number(item.label):
        return Kind.NUMBER
    is_short = len(item.label) <= 200 and len(item.label.split()) <= _SHORT_LABEL_WORDS
    return Kind.TEXT if is_short else Kind.OPEN


def _check(item: _Item, kind: Kind, table: Table) -> None:
    if problem := _problem(item, kind, needs_options="reply" not in table, has_labels="label" in table):
        raise table.source.error(problem, item.row)


def _problem(item: _Item, kind: Kind, *, needs_options: bool, has_labels: bool) -> str | None:
    options = item.options.texts
    if kind in CLOSED_KINDS and not item.label:
        remedy = "Fill it in." if has_labels else "Add a column 'label' (or answer, target, key)."
        return f"this {kind} item has no label. {remedy}"
    if kind == Kind.NUMBER and not re.search(r"\d|\\|[π∞¼-¾⅐-⅞]", item.label):
        return f"the label {quoted(item.label)} is not a number. Correct it, or make the kind 'text'."
    if kind != Kind.CHOICE:
        return f"this {kind} item has choices. Remove them, or make the kind 'choice'." if options else None
    if not 2 <= len(options) <= len(ascii_uppercase) and (options or needs_options):
        return f"a choice item needs 2 to 26 options, and this has {len(options)}. Check its choices."
    if "" in options:
        return f"option {ascii_uppercase[options.index('')]} is blank, but a later one is not. Fill it in."
    return None


def _note_unlabelled(items: list[_Item], table: Table) -> None:
    rows = [item.row for item in items if not item.label and item.stated_kind is None]
    if "label" not in table:
        table.source.note("no column holds the label (or answer, target, key), so the items are open.")
    elif rows:
        others = f", like {len(rows) - 1:,} more" if len(rows) > 1 else ""
        table.source.note(f"there is no label, so this was read as an open item{others}.", rows[0])
