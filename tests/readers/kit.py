"""Saving tables as people do, and running the command on them."""

import contextlib
import csv
import gzip
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
import xlsxwriter

from examboard.cli.app import main

DATA = Path(os.environ.get("EXAMBOARD_DATA", "."))
needs_data = pytest.mark.skipif("EXAMBOARD_DATA" not in os.environ, reason="EXAMBOARD_DATA is not set")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    def column(self, name):
        return [row[name] for row in self.rows]

    @property
    def refusal(self):
        assert self.code == 2, self.out
        return self.err


def examboard(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with (
        mock.patch("sys.argv", ["examboard", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    return Outcome(ended.value.code, out.buffer.getvalue().decode(), err.getvalue())


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(rows, before=None, after=None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        if before:
            before(book)
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        if after:
            after(book, sheet)
    return content.getvalue()


def save(folder, content, name="items.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def _typed(cell):
    """As a spreadsheet stores what is typed into it."""
    return int(cell) if cell.isascii() and cell.isdigit() and cell == str(int(cell)) and len(cell) < 15 else cell


# From rows of text to a file's bytes.
FORMS = {
    "excel": lambda rows: workbook([[_typed(cell) for cell in row] for row in rows]),
    "excel-with-title": lambda rows: workbook([["Spring exam"], [], *rows[:2], [], *rows[2:]]),
    "windows": lambda rows: delimited(rows).replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode-text": lambda rows: delimited(rows, "\t", lineterminator="\r\n").encode("utf-16"),
    "utf-16-without-mark": lambda rows: delimited(rows).encode("utf-16-be"),
    "semicolons": lambda rows: delimited(rows, ";").encode(),
    "separator-line": lambda rows: f"sep=;\n{delimited(rows, ';')}".encode(),
    "old-mac": lambda rows: delimited(rows).replace("\n", "\r").encode(),
    "all-quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL).encode(),
    "title-and-blanks": lambda rows: delimited([["Spring exam"], [], *rows[:2], [" "], *rows[2:], [], []]).encode(),
    "spare-column": lambda rows: delimited([[*row, ""] for row in rows]).encode(),
    "code-fence": lambda rows: f"```csv\n{delimited(rows)}```\n".encode(),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
}
