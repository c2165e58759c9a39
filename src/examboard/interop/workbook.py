"""An XLSX sheet in which text is only ever text: never a formula, a link, a number or a date."""

import datetime
import io
from collections.abc import Sequence
from typing import IO, Any

import xlsxwriter

from examboard.errors import InputError
from examboard.readers.cells import as_text

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1_048_575, 16_384, 32_767
_REMEDY = "Write CSV, JSON Lines or Parquet instead."


def write_workbook(names: Sequence[str], rows: Sequence[Sequence[object]], stream: IO[bytes]) -> None:
    if len(rows) > _MAX_ROWS or len(names) > _MAX_COLUMNS:
        raise InputError(f"{len(rows):,} rows by {len(names):,} columns do not fit in an Excel sheet. {_REMEDY}")
    # A zip archive is written by seeking, which a gzip stream cannot do.
    archive = io.BytesIO()
    workbook = xlsxwriter.Workbook(archive, {"in_memory": True, "use_zip64": True})
    workbook.set_properties({"created": datetime.datetime(2000, 1, 1)})
    sheet = workbook.add_worksheet()
    # As text, an edited 007 or 1/2 stays what was typed.
    text_style = workbook.add_format({"num_format": "@"})
    sheet.freeze_panes(1, 0)
    bold = workbook.add_format({"bold": True})
    for column, name in enumerate(names):
        longest = max(len(as_text(row[column])) for row in (names, *rows[:100]))
        sheet.set_column(column, column, min(longest + 2, 70))
        _write_text(sheet, 0, column, name, bold)
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if isinstance(value, bool):
                sheet.write_boolean(number, column, value)
            elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
                sheet.write_number(number, column, value)
            elif value != [] and (text := as_text(value)):
                if len(text) > _MAX_CHARACTERS:
                    raise InputError(
                        f"'{names[column]}' in row {number + 1} of the output has {len(text):,} characters, "
                        f"and an Excel cell holds {_MAX_CHARACTERS:,}. {_REMEDY}"
                    )
                # Older versions of Excel show long cells in the text format as ####.
                _write_text(sheet, number, column, text, text_style if len(text) < 256 else None)
    workbook.close()
    stream.write(archive.getvalue())


def _write_text(sheet: Any, row: int, column: int, text: str, style: object) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and copy it into the file unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:-1], text[-1:])
    else:
        sheet.write_string(row, column, text, style)
