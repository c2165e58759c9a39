"""Read the table in an Excel or OpenDocument workbook."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from examboard.readers import limits
from examboard.readers.grid import frame_from_grid
from examboard.readers.header import HEAD_ROWS, find_header
from examboard.readers.layout import Layout, quoted
from examboard.readers.sheet_xml import SheetXml
from examboard.readers.source import Source

_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, KeyError, NotImplementedError)


def read_workbook(source: Source, layout: Layout) -> pd.DataFrame:
    """Return the cells of the visible sheet whose header fits the layout best."""
    data = source.read()
    try:
        sheets = dict(_visible_sheets(data, source))
    except _DAMAGE:
        raise source.error(
            "this is not a workbook that can be opened: it is damaged, has a password, or is another kind "
            "of archive. Unpack it, or save it again as XLSX or CSV."
        ) from None
    if not sheets:
        raise source.error("it has no visible sheet. Unhide the one to read.")
    headers = {name: find_header(rows[:HEAD_ROWS], layout) for name, rows in sheets.items()}
    best = max(headers, key=lambda name: (headers[name].fit, len(sheets[name]) > headers[name].rows_above))
    source.form[:0] = ["workbook", f"sheet {quoted(best)}"]
    if others := [quoted(name) for name in headers if name != best and headers[name].fit[0]]:
        source.note(
            f"only the sheet {quoted(best)} was read, though {', '.join(others)} may hold "
            f"{layout.holds} too. To read another, save it as a file of its own."
        )
    return frame_from_grid(sheets[best], headers[best], layout, source)


def _visible_sheets(data: bytes, source: Source) -> Iterator[tuple[str, list[list[Any]]]]:
    """Yield the name and rows of each visible sheet, checking its size first where the format allows."""
    xml = None
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise source.error(limits.LARGE_ARCHIVE)
        if "xl/workbook.xml" in archive.namelist():
            xml = SheetXml(archive)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        if xml:
            _refuse_excess(about.name, *xml.extent(about.name), source)
        sheet = workbook.get_sheet_by_name(about.name)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        if xml:
            xml.restore_shown_text(about.name, rows)
        # A cell merged down several rows belongs to each of them.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                if left < len(row):
                    row[left] = rows[top][left]
        yield about.name, rows


def _refuse_excess(sheet: str, height: int, width: int, source: Source) -> None:
    if height * width > limits.MAX_SHEET_CELLS:
        raise source.error(
            f"the sheet {quoted(sheet)} spans {height:,} rows by {width:,} columns, over the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray cells outside the table, or save it as CSV."
        )
