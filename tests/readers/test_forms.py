"""However a table was saved, it gives the same items."""

import csv
import datetime
import io
import json
import unicodedata
from unittest import mock

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from examboard.errors import InputError
from examboard.readers.layout import Column, Layout
from examboard.readers.table import read_table
from readers.kit import FORMS, delimited, examboard, json_lines, save, workbook

ROWS = [
    ["id", "question", "A", "B", "C", "answer"],
    ["007", 'Who said "no", and why; really?', "None", "N/A", "NaN", "B"],
    ["2", "Größe, in €?\nSecond line", "3", "007", "", "A"],
    ["3", "How many?", "", "", "", "3"],
    ["4", "Which agent?", "", "", "", "007"],
    ["5", "What does Python return?", "", "", "", "None"],
]
ITEMS = [
    {"item_id": id_, "kind": kind, "question": row[1], "choices": choices, "label": row[5]}
    for row, (id_, kind, choices) in zip(
        ROWS[1:],
        [
            ("007", "choice", ["None", "N/A", "NaN"]),
            ("2", "choice", ["3", "007"]),
            ("3", "number", []),
            ("4", "text", []),
            ("5", "text", []),
        ],
        strict=True,
    )
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
FRAME = pd.DataFrame(RECORDS)

OTHER_FORMS = {
    "cp1252": delimited(ROWS).encode("cp1252"),
    "utf-32": delimited(ROWS).encode("utf-32"),
    "decomposed-accents": unicodedata.normalize("NFD", delimited(ROWS)),
    "other-headers": delimited([["Item ID", " QUESTION ", "Option A", "Option B", "Option C", "Key"], *ROWS[1:]]),
    "reversed-columns": delimited([row[::-1] for row in ROWS]),
    "joined-files": delimited([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "space-after-comma": "\n".join(", ".join(delimited([[cell, ""]])[:-2] for cell in row) for row in ROWS),
    "json-lines": json_lines(RECORDS),
    "json-lines-with-comment": f"// exported\n{json_lines(RECORDS)}\n  \n",
    "json": json.dumps(RECORDS, indent=2),
    "json-with-last-comma": json.dumps(RECORDS)[:-1] + ",]",
    "json-wrapped": json.dumps({"version": 2, "questions": RECORDS}),
    "json-by-id": json.dumps({record["id"]: record for record in RECORDS}),
    "json-objects-in-a-row": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "json-columns": FRAME.to_json(),
    "json-split": FRAME.to_json(orient="split"),
    "json-rows": json.dumps(ROWS),
    "parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("form", [*FORMS, *OTHER_FORMS])
def test_every_form_gives_the_same_items_whatever_the_extension(tmp_path, form):
    content = FORMS[form](ROWS) if form in FORMS else OTHER_FORMS[form]
    rows = examboard("export", save(tmp_path, content)).rows
    if form == "decomposed-accents":
        # A question is passed on as it was written.
        assert rows != ITEMS
        rows = json.loads(unicodedata.normalize("NFC", json.dumps(rows, ensure_ascii=False)))
    assert rows == ITEMS


@pytest.mark.parametrize(
    ("encoding", "question"),
    [
        ("cp1252", "What’s 3 × 4 at 20 °C?"),
        ("cp1252", "Perché la città è così?"),
        ("cp1250", "Jaka jest długość rzeki Wisły i gdzie ma źródło?"),
        ("cp1254", "Türkiye'nin başkenti ve en kalabalık şehri hangisidir?"),
        ("cp1251", "Какой город является столицей России?"),
        ("cp1253", "Ποια είναι η πρωτεύουσα της Ελλάδας;"),
        ("mac_roman", "Wie groß ist die Fläche für Äpfel?"),
        ("cp932", "日本の首都はどこですか。"),
        ("gb18030", "中国的首都是哪个城市？"),
        ("cp950", "臺灣最高的山是哪一座？"),
        ("cp949", "대한민국의 수도는 어디입니까?"),
    ],
)
def test_a_code_page_is_recognised_and_named(tmp_path, encoding, question):
    outcome = examboard("export", save(tmp_path, f"question,answer\n{question},4\n".encode(encoding)))
    assert outcome.column("question") == [question]
    assert f"read as {encoding}" in outcome.err


@pytest.mark.parametrize(
    ("encoding", "question"), [("cp1252", "Wie groß ist die Fläche?"), ("cp1251", "Какой город является столицей?")]
)
def test_one_late_line_decides_the_code_page(tmp_path, encoding, question):
    text = "id,question\n" + "".join(f"{n},What is the answer?\n" for n in range(10_000)) + f"ID3,{question}\n"
    assert examboard("export", save(tmp_path, text.encode(encoding))).column("question")[-1] == question


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    def add_formatted(book, sheet):
        sheet.write(4, 1, 0.25, book.add_format({"num_format": 9}))
        sheet.write(5, 1, 7, book.add_format({"num_format": "000"}))
        sheet.write(6, 1, datetime.date(1969, 7, 20), book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.merge_range(1, 2, 3, 2, "sums")

    rows = [["question", "label", "topic"], ["a", 3.0], ["b", 0.1 + 0.2], ["c", 1e-7], ["d"], ["e"], ["f"]]
    outcome = examboard("export", save(tmp_path, workbook(rows, after=add_formatted)))
    assert outcome.column("label") == ["3", "0.3", "0.0000001", "25%", "007", "1969-07-20"]
    assert outcome.column("topic") == ["sums"] * 3 + [None] * 3


def test_a_formula_gives_its_result_or_else_its_own_text(tmp_path):
    def add_formulas(_, sheet):
        sheet.write_formula(1, 1, "=2+2", None, 4)
        sheet.write_formula(2, 1, "=SUM(A1)", None, "")

    content = workbook([["question", "label"], ["Sum?"], ["Which formula?"]], after=add_formulas)
    assert examboard("export", save(tmp_path, content)).column("label") == ["4", "=SUM(A1)"]


def test_the_sheet_with_items_is_found_and_a_rival_is_named(tmp_path):
    def add_notes(book):
        book.add_worksheet("Read me").write(0, 0, "Do not edit")

    def add_rival(book, _):
        book.add_worksheet("Autumn").write_column(0, 0, ["question", "Why?"])

    outcome = examboard("export", save(tmp_path, workbook(ROWS, add_notes, add_rival)))
    assert outcome.rows == ITEMS
    assert "'Autumn'" in outcome.err
    assert "Read me" not in outcome.err


@pytest.mark.parametrize(
    ("content", "questions"),
    [
        ("question\nWhy, then?\nHow; when?\n", ["Why, then?", "How; when?"]),
        ('question\tlabel\n"Hi" means?\thello\nA 5" nail?\tyes\n', ['"Hi" means?', 'A 5" nail?']),
        ("| question | label |\n|---|---|\n| Why? | 4 |\n", ["Why?"]),
        ("question,label\n'-ing' marks what?,aspect\n", ["'-ing' marks what?"]),
        ('{"question": "Half an emoji \\ud83d"}', ["Half an emoji \ufffd"]),
    ],
)
def test_awkward_text_is_kept(tmp_path, content, questions):
    assert examboard("export", save(tmp_path, content)).column("question") == questions


@settings(derandomize=True, max_examples=120, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    body=st.one_of(
        st.text('ab,"\n\r ', max_size=25),
        st.lists(st.lists(st.text('aé,"\n ', max_size=3), max_size=3), max_size=5).map(delimited),
    )
)
def test_the_fast_and_the_careful_csv_readers_agree(tmp_path, body):
    path = save(tmp_path, f"x,y,z\n{body}")
    layout = Layout("cells", tuple(Column(name, required=True) for name in "xyz"))

    def read():
        try:
            table = read_table(path, layout)
        except InputError as error:
            return str(error)
        return [table.text(name).to_dict() for name in "xyz"], table.source.notes

    fast = read()
    with mock.patch("examboard.readers.delimited.parse_csv", return_value=None):
        assert read() == fast
    if not isinstance(fast, str):
        rows = csv.reader(io.StringIO(body, newline=None), skipinitialspace=True)
        assert list(fast[0][0].values()) == [row[0].strip() for row in rows if "".join(row).strip()]
