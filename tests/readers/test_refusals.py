"""Bad and oversized files end in a message with the file, the place and the cause."""

import gzip
import io
import random
import zipfile

import pandas as pd
import pytest

from examboard.errors import InputError
from examboard.kinds.files import read_items, read_replies
from examboard.readers import limits
from examboard.readers.ratings import read_ratings
from examboard.readers.results import read_results
from examboard.readers.topics import read_topics
from readers.kit import delimited, examboard, json_lines, save, workbook

GOOD = "question,label\nWhy?,4\n"
LONG = "x" * (limits.MAX_CELL_BYTES + 1)


def archive_of(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


BAD = {
    "empty": ("", "it is empty"),
    "only-a-header": ("question,label\n", "no rows of items"),
    "no-question": ("foo,label\n1,2\n", "row 1: a table of items needs a column 'question'"),
    "blank-question": (f"{GOOD}\n,5\n", "row 4: the question is blank"),
    "unquoted-comma": (f"{GOOD}How, then?,5\n", "row 3: it has 3 cells"),
    "unclosed-quote": (f'{GOOD}How?,"5\nWhen?,6\n', "row 3: a quote is not closed"),
    "rival-columns": ("question,answer,target\nWhy?,4,4\nHow?,4,5\n", "row 3: the columns 'answer' and 'target'"),
    "repeated-column": ("question,label,label\nWhy?,4,5\n", "row 2: two columns are named 'label'"),
    "missing-option-column": ("question,A,B,D,label\nWhy?,x,y,z,A\n", "option C is missing"),
    "repeated-id": ("id,question\n1,Why?\n1,How?\n", "row 3: its id is that of row 2"),
    "unknown-kind": ("kind,question\npoem,Why?\n", "row 2: 'poem' is not a kind"),
    "wordy-number": ("kind,question,label\nnumber,Why?,many\n", "row 2: the label 'many' is not a number"),
    "two-encodings": ("question\nGrüße\n".encode() + "Größe\n".encode("cp1252"), "line 3: the text is neither"),
    "cut-off-json": ('{"question": "Why?"}\n\n{"question": "Ho', "line 3: this is not valid JSON"),
    "repeated-key": ('{"question": "Why?", "label": 1, "label": 2}', "'label' has two values"),
    "deep-json": ("[" * 100_000, "nested too deeply"),
    "two-splits": ('{"train": [{"question": "a"}], "test": [{"question": "b"}]}', "'train', 'test'"),
    "cut-off-gzip": (gzip.compress(GOOD.encode())[:-9], "damaged or cut off"),
    "cut-off-parquet": (pd.DataFrame({"question": ["Why?"]}).to_parquet()[:-9], "damaged or cut off"),
    "cut-off-workbook": (workbook([["question"], ["Why?"]])[:-99], "not a workbook"),
    "zip": (archive_of("items.csv", GOOD), "Unpack it"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a table"),
    "web-page": ("<!DOCTYPE html><html>Sign in</html>", "not a table"),
    "lfs-pointer": ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "error-cell": (
        workbook(
            [["question", "label"], ["Why?"]], after=lambda _, sheet: sheet.write_formula(1, 1, "=1/0", None, "#DIV/0!")
        ),
        "row 2: the label is the spreadsheet error #DIV/0!",
    ),
    "far-cell": (workbook([["question"]], after=lambda _, sheet: sheet.write(10**6, 16_000, "x")), "stray cells"),
    "long-cell": (f"{GOOD}{LONG},5\n", "row 3: a cell holds more than the limit of 1 MB"),
    "long-quoted-cell": (f'{GOOD}"{LONG * 3}",5\n', "row 3: a cell holds more than the limit of 1 MB"),
    "long-line": (f"{GOOD}{LONG * 10},5\n", "line 3: a cell holds more than the limit of 1 MB"),
    "long-json-cell": (json_lines([{"question": "a"}, {"question": LONG}]), "line 2: a cell holds more"),
    "many-rows": ("question\n" + "a\n" * (limits.MAX_ITEMS + 1), "limit of 1,000,000 rows"),
    "many-lines": ('{"question":1}\n' * (limits.MAX_ITEMS + 1), "limit of 1,000,000 rows"),
}


@pytest.mark.parametrize("case", BAD)
def test_the_message_names_the_cause(tmp_path, case):
    content, cause = BAD[case]
    refusal = examboard("export", save(tmp_path, content), "--out", tmp_path / "out.csv").refusal
    assert "items.csv" in refusal
    assert cause in refusal
    assert len(refusal) < 600
    assert not (tmp_path / "out.csv").exists()


def test_a_missing_file_and_a_folder_are_explained(tmp_path):
    assert "no such file" in examboard("export", tmp_path / "absent.csv").refusal
    assert "folder" in examboard("export", tmp_path).refusal


@pytest.mark.parametrize(
    "content", [gzip.compress(GOOD.encode() * 999), workbook([["question"], ["Why?"]])], ids=["gzip", "xlsx"]
)
def test_an_archive_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 8000)
    assert "unpacks to more than" in examboard("export", save(tmp_path, content)).refusal


def test_a_large_gzip_file_is_refused_by_the_size_it_declares(tmp_path, monkeypatch):
    monkeypatch.setattr("examboard.readers.source._MAX_KEPT_BYTES", 2**20)
    packed = gzip.compress(GOOD.encode() * 200_000)[:-4] + (3 * 10**9).to_bytes(4, "little")
    assert "unpacks to more than" in examboard("export", save(tmp_path, packed)).refusal


def test_a_cell_at_the_limit_is_read(tmp_path):
    assert examboard("export", save(tmp_path, f"{GOOD}{LONG[1:]},5\n")).column("question") == ["Why?", LONG[1:]]


@pytest.mark.parametrize("read", [read_items, read_replies, read_results, read_ratings, read_topics])
def test_damage_anywhere_is_read_or_explained(tmp_path, read):
    record = {
        "id": 1,
        "question": "Sn é?",
        "choices": '["a", "b"]',
        "label": "B",
        "model": "m",
        "reply": "B",
        "score": 0.5,
        "topic": "x",
    }
    text = delimited([record, record.values()])
    samples = [text.encode(), text.encode("utf-16"), json_lines([record]).encode()]
    samples += [pd.DataFrame([record]).to_parquet(), workbook([list(record), list(record.values())])]
    chance = random.Random(0)
    refusals = []
    for _ in range(100):
        content = bytearray(chance.choice(samples))
        at = chance.randrange(len(content))
        content[at : at + chance.choice([0, 1, 9])] = chance.choice([b"", b'"', b",", b"\n", b"\xff", b"[", b"\0"])
        try:
            read(save(tmp_path, bytes(content)))
        except InputError as error:
            refusals.append(str(error))
    assert 0 < len(refusals) < 100
    assert all("items.csv" in refusal for refusal in refusals)
