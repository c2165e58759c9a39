"""Read from an XLSX file's XML what calamine does not report: a sheet's size before loading, and number formats.

openpyxl reports the formats too, but takes about three times as long to read a sheet.
"""

import re
import zipfile
from typing import Any
from xml.etree import ElementTree

from examboard.readers.cells import as_text

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
# Cells that hold something. Formatting alone often covers whole rows and columns.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*+(?<!/)>')


class SheetXml:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        targets = {link.get("Id"): link.get("Target", "") for link in self._parse("xl/_rels/workbook.xml.rels")}
        self._members = {}
        for sheet in self._parse("xl/workbook.xml").iterfind(".//{*}sheet"):
            target = next((targets[value] for key, value in sheet.items() if key.endswith("}id")), "")
            self._members[sheet.get("name")] = target[1:] if target.startswith("/") else f"xl/{target}"
        self._formats = self._text_changing_formats()
        self._with_formulas_or_errors: set[str] = set()

    def _parse(self, member: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(member))

    def _text_changing_formats(self) -> dict[str, str]:
        """Map style numbers to the formats that show 0.25 as `25%`, or 7 as `007`."""
        if "xl/styles.xml" not in self._archive.namelist():
            return {}
        styles = self._parse("xl/styles.xml")
        codes = _BUILT_IN_FORMATS | {
            each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(n): code for n, code in enumerate(used) if re.fullmatch(r"00+|[0#.,\\ ]+(?<!\\)%", code)}

    def extent(self, sheet: str) -> tuple[int, int]:
        """Count the rows and columns up to the last filled cell, in constant memory. Note any formulas or errors."""
        height = width = 0
        overlap = b""
        with self._archive.open(self._members[sheet]) as stream:
            while chunk := stream.read(2**20):
                text, overlap = overlap + chunk, chunk[-200:]
                if b't="e"' in text or b"</f>" in text:
                    self._with_formulas_or_errors.add(sheet)
                if cells := _FILLED_CELL.findall(text):
                    height = max(height, int(cells[-1][1]))
                    width = max(width, *(_column_number(name.decode()) for name in {name for name, _ in cells}))
        return height, width

    def restore_shown_text(self, sheet: str, rows: list[list[Any]]) -> None:
        """Put percentages, padded numbers, errors and formulas without a result into `rows` as text."""
        if not self._formats and sheet not in self._with_formulas_or_errors:
            return
        with self._archive.open(self._members[sheet]) as stream:
            for _, element in ElementTree.iterparse(stream):
                if element.tag.endswith("}row"):
                    for cell in element:
                        self._restore_cell(cell, rows)
                    element.clear()

    def _restore_cell(self, cell: ElementTree.Element, rows: list[list[Any]]) -> None:
        """Overwrite one cell of `rows` with the text that a spreadsheet shows, where that differs."""
        code, stored = self._formats.get(cell.get("s", "")), cell.findtext("{*}v")
        # A program that writes the text "=x" makes a formula that nothing has calculated.
        formula = None if stored or cell.get("t") == "str" else cell.findtext("{*}f")
        error = stored if cell.get("t") == "e" else None
        text = f"={formula}" if formula else error
        place = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "")) if text or (code and stored) else None
        if not place:
            return
        number, column = int(place[2]), _column_number(place[1]) - 1
        rows.extend([] for _ in range(number - len(rows)))
        row = rows[number - 1]
        row.extend([""] * (column + 1 - len(row)))
        if text:
            row[column] = text
        elif code and type(value := row[column]) in (int, float):
            row[column] = f"{as_text(value * 100)}%" if code.endswith("%") else as_text(value).zfill(len(code))


def _column_number(letters: str) -> int:
    """Convert a column's letters to its number: A is 1, and AA is 27."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
