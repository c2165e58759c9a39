"""An apostrophe in front of a CSV cell is removed only where examboard wrote it."""

import csv
import io
import json

import pytest

from examboard.readers.review import read_corrections, read_sheet_ratings
from readers.kit import delimited, examboard, json_lines, save

EXPORT_HEADER = ["item_id", "kind", "question", "choices", "label"]
QUOTATIONS = ["'-ing' is", "'+'", "'@property' does what?", "'=' or '=='?"]
TEXTS = ["=1+1", "-ing' is", "'-ing' is", "+cmd|' /C calc'!A0", "'-5", "'tis"]
# How spreadsheets save the rows of a CSV file again.
SAVED_AGAIN = {
    "excel": lambda rows: delimited(rows, lineterminator="\r\n").encode("utf-8-sig"),
    "german-excel": lambda rows: delimited(rows, ";", lineterminator="\r\n").encode("cp1252"),
    "libreoffice": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL).encode(),
    "rearranged": lambda rows: delimited([[*row[::-1], "remark"] for row in rows]).encode(),
}


def exported(folder, questions):
    items = [{"item_id": n, "kind": "text", "question": text, "label": "x"} for n, text in enumerate(questions)]
    examboard("export", save(folder, json_lines(items), "items.jsonl"), "--out", folder / "export.csv")
    return folder / "export.csv"


def saved_again(path, how):
    rows = list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))
    return save(path.parent, SAVED_AGAIN[how](rows), "again.csv")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("question", [*QUOTATIONS, "'=A1 shows what?"])
def test_a_users_file_with_item_ids_keeps_its_apostrophes(tmp_path, question, line_end):
    rows = [["item_id", "question", "label"], ["1", question, "'-ed'"]]
    outcome = examboard("export", save(tmp_path, delimited(rows, lineterminator=line_end)))
    assert (outcome.column("question"), outcome.column("label")) == ([question], ["'-ed'"])
    assert ("was kept" in outcome.err) == (question not in QUOTATIONS)


@pytest.mark.parametrize(
    ("row", "line_end"),
    [
        *((["1", "text", question, "", "x"], "\n") for question in QUOTATIONS),
        (["1", "text", "'-ing' is", "", "-ed"], "\r\n"),
        (["1", "", "'-ing' is", "", "x"], "\r\n"),
        (["1", "choice", "'=A1 is", "text|a formula", "A"], "\r\n"),
    ],
)
def test_a_users_file_with_the_header_of_an_export_keeps_them_with_a_note(tmp_path, row, line_end):
    outcome = examboard("export", save(tmp_path, delimited([EXPORT_HEADER, row], lineterminator=line_end)))
    assert outcome.column("question") == [row[2]]
    assert "row 2: the apostrophe" in outcome.err
    assert "was kept" in outcome.err


@pytest.mark.parametrize("question", TEXTS)
def test_an_export_reads_back(tmp_path, question):
    assert examboard("export", exported(tmp_path, [question])).column("question") == [question]


@pytest.mark.parametrize("how", SAVED_AGAIN)
def test_an_export_that_was_saved_again_reads_back_with_a_note(tmp_path, how):
    outcome = examboard("export", saved_again(exported(tmp_path, TEXTS), how))
    assert outcome.column("question") == TEXTS
    assert "was removed" in outcome.err


@pytest.mark.parametrize("how", SAVED_AGAIN)
def test_graded_replies_read_back_with_no_guess(tmp_path, how):
    replies = [
        {"item_id": n, "model": "m", "kind": "text", "reply": text, "label": text} for n, text in enumerate(TEXTS)
    ]
    examboard("grade", save(tmp_path, json_lines(replies), "replies.jsonl"), "--out", tmp_path / "graded.csv")
    outcome = examboard("grade", saved_again(tmp_path / "graded.csv", how), "--out", tmp_path / "again.jsonl")
    assert "apostrophe" not in outcome.err
    again = [json.loads(line) for line in (tmp_path / "again.jsonl").read_text().splitlines()]
    assert [(row["reply"], row["label"]) for row in again] == list(zip(TEXTS, TEXTS, strict=True))


def test_a_review_sheet_loses_our_apostrophes_and_keeps_the_persons(tmp_path):
    rows = [
        ["question", "likelier", "correction", "answer", "overall (1 to 5)", "item_id", "answer_id", "version"],
        ["Which suffix?", "'-ed", "'-ing'", "", "", "item-1", "", "1"],
        ["Which suffix?", "'-ed", "'-ed", "", "", "item-2", "", "1"],
        ["'-ing' is", "", "", "'- a suffix", "4", "item-3", "answer-1", "1"],
    ]
    save(tmp_path, delimited(rows, ";"), "sheet-1.csv")
    assert [each.text for each in read_corrections(tmp_path).values()] == ["'-ing'", "-ed"]
    (rating,) = read_sheet_ratings(tmp_path, {"overall": (1, 5)})
    assert (rating.question, rating.answer) == ("-ing' is", "- a suffix")
