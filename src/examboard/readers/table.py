"""Read a table file in any supported format, clean up its rows, and find the expected columns in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from examboard.readers import limits
from examboard.readers.cells import as_text
from examboard.readers.columns import cell_texts, first_row
from examboard.readers.delimited import read_delimited
from examboard.readers.encoding import UTF8, find_encoding, open_text
from examboard.readers.formula_escapes import unescape_formulas
from examboard.readers.layout import Column, Layout, plain_name, quoted
from examboard.readers.parquet import read_parquet
from examboard.readers.records import looks_like_json, read_json
from examboard.readers.source import Source
from examboard.readers.workbook import read_workbook

_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|average|mean|summe|gesamt|mittelwert|moyenne|totale|итого|合计|合計|합계):?",
    re.I,
)


@dataclass(frozen=True)
class Reading:
    """The result of reading a file: its data, indexed by row number, and how the file was interpreted."""

    frame: pd.DataFrame
    origin: str
    # From our name for a column to the file's, where they differ.
    renamed: dict[str, str]
    # Whatever was assumed or passed over, for the user to check.
    notes: tuple[str, ...]

    def account(self, rows: str) -> str:
        """Describe for the user how the file was read. `rows` says what the rows are."""
        lines = [f"Read {self.origin}", f"  {len(self.frame):,} {rows}"]
        if self.renamed:
            lines.append("  " + ", ".join(f"{ours} from {quoted(theirs)}" for ours, theirs in self.renamed.items()))
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


class Table:
    """A file's cells, with the layout's columns found among them."""

    def __init__(self, cells: pd.DataFrame, layout: Layout, source: Source) -> None:
        self.cells = cells
        self.source = source
        # From our name for a column to the file's.
        self.headers: dict[str, str] = {}
        for column in layout.columns:
            self._find(column)
            if column.required and column.name not in self:
                raise source.error(layout.explain_missing(column, cells.columns))

    def _find(self, column: Column) -> None:
        """Match a column to the best unused header. Refuse two equally good headers whose cells differ."""
        for tier in column.tiers:
            if found := [header for header in self.unused() if plain_name(header) in tier]:
                texts = {header: cell_texts(self.cells[header]) for header in found} if found[1:] else {}
                first, *others = [header for header in texts if (texts[header] != "").any()] or found[:1]
                for other in others:
                    if (row := first_row(texts[other] != texts[first])) is not None:
                        raise self.source.error(
                            f"the columns {quoted(first)} and {quoted(other)} could both be "
                            f"the {column.name}, and they differ. Name only the right one '{column.name}'.",
                            row,
                        )
                self.headers[column.name] = first
                return

    def __contains__(self, name: str) -> bool:
        return name in self.headers

    def unused(self) -> list[str]:
        """List the file's headers that no column of the layout has claimed."""
        used = set(self.headers.values())
        return [header for header in self.cells.columns if header not in used]

    def find_unused(self, *names: str) -> str | None:
        plain = {plain_name(name) for name in names}
        return next((header for header in self.unused() if plain_name(header) in plain), None)

    def raw(self, name: str) -> pd.Series:
        """Return a column's cells as the file stores them, or blanks if the file lacks it."""
        if name in self:
            return self.cells[self.headers[name]]
        return pd.Series("", index=self.cells.index, dtype="str")

    def text(self, name: str, *, required: bool = False) -> pd.Series:
        """Return a column as tidied text. With `required`, refuse a blank cell."""
        texts = cell_texts(self.raw(name))
        if required and (row := first_row(texts == "")) is not None:
            raise self.source.error(f"the {name} is blank. Fill it in, or remove the {self.source.unit}.", row)
        return texts

    def ids(self, name: str, *, required: bool = False) -> pd.Series:
        """Return a column like `text`, turning ids that pandas saved as 1.0, 2.0 back into 1, 2."""
        texts = self.text(name, required=required)
        if texts.iloc[0].endswith(".0") and texts.str.fullmatch(r"\d+\.0|").all():
            return texts.str.removesuffix(".0")
        return texts

    def reading(self, frame: pd.DataFrame, layout_name: str | None = None) -> Reading:
        """Wrap the finished frame with the file's format, renamed columns and notes."""
        form = ", ".join([*self.source.form, *([f"{layout_name} layout"] if layout_name else [])])
        renamed = {
            ours: theirs
            for ours, theirs in self.headers.items()
            if plain_name(theirs) not in (plain_name(ours), plain_name(ours.removeprefix("option ")))
        }
        return Reading(frame, f"{self.source.path} ({form})", renamed, tuple(self.source.notes))


def read_table(path: Path, layout: Layout) -> Table:
    cells, source = read_cells(path, layout)
    return Table(cells, layout, source)


def read_cells(path: Path, layout: Layout) -> tuple[pd.DataFrame, Source]:
    """Read the cells under unique column names, without blank rows, blank margins or a row of totals."""
    source = Source(path)
    cells = _parse(source, layout)
    cells = _without_blank_rows(_with_unique_names(cells, source))
    _refuse_long_cells(cells, source)
    if source.separator == "|" and len(cells) and all(re.fullmatch(r":?-+:?", cell.strip()) for cell in cells.iloc[0]):
        cells = cells.iloc[1:]  # The rule under a Markdown table's header.
    cells = _without_totals(_without_repeated_headers(cells, source), source)
    if len(cells) > layout.max_rows:
        raise source.error(limits.too_many_rows(layout.max_rows))
    if cells.empty:
        raise source.error(f"it has no rows of {layout.holds}. Check that they were saved.")
    return unescape_formulas(cells, source) if source.separator else cells, source


def _parse(source: Source, layout: Layout) -> pd.DataFrame:
    """Detect the format from the content, since extensions are often wrong, and parse the file."""
    signature = source.head(4)
    if signature in (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        for _ in source.chunks():
            pass  # Refuses a gzip file that unpacks to too much.
        return read_parquet(source, layout) if signature == b"PAR1" else read_workbook(source, layout)
    lines = source.count_lines()
    encoding = find_encoding(source)
    source.form.append("UTF-8" if encoding == UTF8 else encoding)
    with open_text(source, encoding) as text:
        head = text.read(10_000)
    if head.startswith("version https://git-lfs"):
        raise source.error("this is a Git LFS pointer, not the data. Run `git lfs pull`.")
    if re.match(r"\s*(%PDF|<!doctype|<html|<\?xml)", head, re.I):
        raise source.error("this is a document, not a table. Use CSV, TSV, XLSX, JSON, JSON Lines or Parquet.")
    read = read_json if looks_like_json(head) else read_delimited
    return read(source, encoding, lines, layout)


def _with_unique_names(cells: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Name unnamed columns, drop those that are also blank, and merge identical columns of one name."""
    columns: dict[str, pd.Series] = {}
    for position, (header, column) in enumerate(cells.items(), 1):
        name = str(header).strip()
        if not name and (cell_texts(column) == "").all():
            continue
        if name in columns and (row := first_row(cell_texts(column) != cell_texts(columns[name]))) is not None:
            raise source.error(f"two columns are named {quoted(name)}, and they differ. Rename or remove one.", row)
        columns[name or f"column {position}"] = column
    return pd.DataFrame(columns, index=cells.index, copy=False)


def _rows_where_all(cells: pd.DataFrame, expected: Iterable[str]) -> pd.Index:
    """Find the rows whose cells equal `expected`. For speed, each column is read only in the rows that still match."""
    rows = cells
    for name, text in zip(cells.columns, expected, strict=False):
        matches = (cell_texts(rows[name]) == text).to_numpy()
        if not matches.any():
            return cells.index[:0]
        first = int(matches.argmax())
        rows = rows.iloc[first:][matches[first:]]
    return rows.index


def _without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    blank = _rows_where_all(cells, [""] * cells.shape[1])
    if len(blank) and blank[0] == cells.index[-len(blank)]:
        return cells.iloc[: -len(blank)]  # Usually they are all at the end, and nothing needs copying.
    return cells.drop(blank) if len(blank) else cells


def _without_repeated_headers(cells: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Drop rows that repeat the header, as in files that were joined end to end."""
    if source.separator is None or (repeats := _rows_where_all(cells, cells.columns)).empty:
        return cells
    source.note("the header is repeated here, and was skipped.", repeats[0])
    return cells.drop(repeats)


def _without_totals(cells: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Drop a last row that has a word such as Total, and otherwise only numbers and blanks."""
    if len(cells) < 2 or source.unit != "row":
        return cells
    texts = [as_text(cell).strip() for cell in cells.iloc[-1]]
    word, *rest = [text for text in texts if text] or [""]
    if "" in texts and _TOTAL.fullmatch(word) and all(re.fullmatch(r"[-\d\s.,%]+", text) for text in rest):
        source.note(f"this was taken for a row of totals ({quoted(word)}), and skipped.", cells.index[-1])
        return cells.iloc[:-1]
    return cells


def _refuse_long_cells(cells: pd.DataFrame, source: Source) -> None:
    for _, column in cells.items():
        if column.dtype == object:
            texts = [as_text(cell) if isinstance(cell, str | list | dict) else "" for cell in column]
            column = pd.Series(texts, column.index, "str")
        if isinstance(column.dtype, pd.StringDtype):
            too_long = pc.greater(pc.binary_length(pa.array(column)), limits.MAX_CELL_BYTES)
            if pc.any(too_long).as_py():
                raise source.error(limits.LONG_CELL, column.index[pc.index(too_long, True).as_py()])
