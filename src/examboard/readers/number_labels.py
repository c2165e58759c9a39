"""Recognise labels that are numbers, and rewrite them with a decimal point and no thousands separator."""

import re

from examboard.readers.columns import cell_texts
from examboard.readers.layout import quoted
from examboard.readers.numbers import AMBIGUOUS, evident_mark, spellings
from examboard.readers.table import Table

# Three groups: a sign or currency, the number, and a unit symbol.
_QUANTITY = re.compile(r"([-−+]?[$€£¥₹₩]?\s?)([-−+]?[\d.,][\d.,\s'’]*?(?:[eE][+-]?\d+)?)(\s?[%°$€£¥₹₩]?)")
_FRACTION = re.compile(r"[-−]?(?:\d+ )?\d+ ?/ ?[1-9]\d*|[-−]?\d*[¼-¾⅐-⅞]")
_LATEX_NUMBER = re.compile(r"(?:[-+\d\s{}()./^$]|\\(?:[dt]?frac|sqrt|pi|cdot|times|left|right|circ|%|!))+")


def is_number(label: str) -> bool:
    """Whether a label of unstated kind is a quantity. A leading zero makes it a code, such as 007."""
    if len(label) > 400:
        return False
    if match := _QUANTITY.fullmatch(label):
        return bool(spellings(match[2])) and not re.match(r"0\d", label)
    return bool(_FRACTION.fullmatch(label) or ("\\" in label and _LATEX_NUMBER.fullmatch(label)))


def plain_numbers(labels: dict[int, str], table: Table, language_mark: str | None) -> dict[int, str]:
    """Return the rewritten labels by row. `language_mark` is the decimal mark of the exam's language, if known."""
    matches = {row: _QUANTITY.fullmatch(label) for row, label in labels.items() if len(label) <= 400}
    parts = {row: match for row, match in matches.items() if match}
    column_mark = evident_mark({match[2] for match in parts.values()})
    chosen_marks: dict[str, str] = {}
    plain = {}
    for row, match in parts.items():
        found = spellings(match[2])
        if ambiguous := AMBIGUOUS.fullmatch(match[2]):
            if ambiguous[1] not in chosen_marks:
                chosen_marks[ambiguous[1]] = _choose_decimal_mark(ambiguous, row, table, column_mark, language_mark)
            found = {"": found[chosen_marks[ambiguous[1]]]}
        elif list(found) == [","] and column_mark is None and table.source.separator != ";":
            table.source.note(f"the label {quoted(match[0])} was read as {found[',']}, among decimal points.", row)
        if found:
            plain[row] = f"{match[1].replace('−', '-')}{next(iter(found.values()))}{match[3]}"
    return plain


def _choose_decimal_mark(
    number: re.Match[str], row: int, table: Table, column_mark: str | None, language_mark: str | None
) -> str:
    """Decide whether the mark in 1,450 or 1.450 is a decimal one, from the column, the language or the file's text."""
    source, found = table.source, spellings(number[0])
    has_semicolons = source.separator == ";"
    if column_mark:
        return column_mark
    if number[1] == "." and not has_semicolons:
        # Programs write a decimal point whatever the exam's language, this one included.
        if language_mark == ",":
            source.note(f"the label {quoted(number[0])} was read with a decimal point, not as {found[',']}.", row)
        return "."
    if language_mark:
        return language_mark
    mark = _mark_in_prose(table) or (None if has_semicolons else ".")
    if mark is None:
        raise source.error(
            f"the label {quoted(number[0])} could be {found['.']} or {found[',']}. "
            f"Write it without a thousands separator, or add a zero to its decimals ({number[0]}0).",
            row,
        )
    source.note(f"the label {quoted(number[0])} was read as {found[mark]}, and others like it likewise.", row)
    return mark


def _mark_in_prose(table: Table) -> str | None:
    """The decimal mark that the rest of the file uses, if it clearly prefers one."""
    prose = "\n".join("\n".join(cell_texts(column.head(5000))) for _, column in table.cells.items())
    marks = re.findall(r"(?<![\w.,-])\d+([.,])\d{1,2}(?![\w-]|[.,]\d)", prose)
    return next((mark for mark in ".," if marks.count(mark) >= max(3, 0.9 * len(marks))), None)
