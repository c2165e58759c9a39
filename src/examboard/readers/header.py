"""Find a table's header among its first rows, below any title."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from examboard.readers.cells import as_text
from examboard.readers.layout import Layout, Row
from examboard.readers.source import Source

HEAD_ROWS = 60


@dataclass(frozen=True)
class Header:
    names: list[str]
    # How many rows come before the data: the title and the header itself, if there is one.
    rows_above: int
    # Whether it has every required column, and how many known ones. The best fit picks the separator or sheet.
    fit: tuple[bool, int]
    in_file: bool = True


def is_blank(row: Row) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in row)


def filled_width(row: Row) -> int:
    """The width of a row without the blank cells at its end."""
    width = len(row)
    while width and is_blank(row[width - 1 : width]):
        width -= 1
    return width


def find_header(head: Sequence[Row], layout: Layout) -> Header:
    """Pick the row that names most of the layout's columns, unless the layout recognises a file with no header."""
    filled = [index for index, row in enumerate(head) if not is_blank(row)]
    if not filled:
        return Header([], 0, (False, -1))
    widths = Counter(filled_width(head[index]) for index in filled)
    usual_width = max(widths, key=lambda width: (widths[width], width))
    start = next(index for index in filled if filled_width(head[index]) >= min(usual_width, 3))
    if names := layout.headerless([head[index] for index in filled if index >= start]):
        return Header(names, start, (True, len(layout.recognised(names))), in_file=False)

    def fit(index: int) -> tuple[bool, int]:
        return not layout.missing(head[index]), len(layout.recognised(head[index]))

    best = max(filled, key=lambda index: (fit(index), filled_width(head[index]) >= min(usual_width, 3)))
    return Header([as_text(cell).strip("\ufeff \t\xa0") for cell in head[best]], best + 1, fit(best))


def accept_header(header: Header, head: Sequence[Row], layout: Layout, source: Source) -> None:
    """Refuse a header that lacks a required column. Otherwise record where the table starts, for the user."""
    if not header.names:
        raise source.error(f"it is empty. Check that the {layout.holds} were saved.")
    if missing := layout.missing(header.names):
        raise source.error(layout.explain_missing(missing[0], header.names), header.rows_above)
    if not header.in_file:
        source.form.append("no header")
    title_rows = header.rows_above - header.in_file
    if not all(is_blank(row) for row in head[:title_rows]):
        source.form.append(f"table starts in row {title_rows + 1}")
