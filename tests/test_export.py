"""`examboard export`, and the writing of tables."""

import csv
import gzip
import io
import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from readers.kit import examboard, json_lines, save

TRICKY = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(A1)", "-x", "'=quoted", "{=A1}", "<r>&</r>", "007", "1/2", "None"]
TRICKY += ["https://example.com", 'a "b",\n;\tc', "_x000D_", "\x1b[0m\x00end", "한\u2028글 🎓"]
ITEMS = [
    *({"item_id": text, "kind": "text", "question": text, "choices": [], "label": text} for text in TRICKY),
    {"item_id": "c", "kind": "choice", "question": "Which?", "choices": TRICKY, "label": "B"},
    {"item_id": "n", "kind": "number", "question": "How much?", "choices": [], "label": "-3.142"},
    {"item_id": "o", "kind": "open", "question": "Why?", "choices": [], "label": None},
]


@pytest.fixture
def items(tmp_path):
    return save(tmp_path, json_lines(ITEMS), "items.jsonl")


@pytest.mark.parametrize("packing", ["", ".gz"])
@pytest.mark.parametrize("extension", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_an_export_reads_back_and_has_the_same_bytes_each_time(tmp_path, items, extension, packing):
    first, second = (tmp_path / "new folder" / f"{name}.{extension}{packing}" for name in "ab")
    assert [examboard("export", items, "--out", out).code for out in (first, second)] == [0, 0]
    assert examboard("export", first).rows == ITEMS
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes().startswith(b"\x1f\x8b") == bool(packing)


TEXTS = st.text("ab=+-@'\",;|\t\n[]1.é ", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    question=TEXTS,
    label=TEXTS,
    choices=st.lists(TEXTS, min_size=2, max_size=3),
    to=st.sampled_from(["csv", "tsv", "xlsx"]),
)
def test_any_text_survives_a_spreadsheet_format(tmp_path, question, label, choices, to):
    records = [
        {"item_id": "a", "kind": "text", "question": question, "choices": [], "label": label},
        {"item_id": "b", "kind": "choice", "question": label, "choices": choices, "label": "B"},
    ]
    examboard("export", save(tmp_path, json_lines(records)), "--out", tmp_path / f"out.{to}")
    assert examboard("export", tmp_path / f"out.{to}").rows == records


def test_text_is_inert_in_csv_and_in_a_workbook(tmp_path, items):
    cells = {cell for row in csv.reader(io.StringIO(examboard("export", items, "--to", "csv").out)) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-3.142"}
    examboard("export", items, "--out", tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_the_reading_is_explained_on_standard_error(tmp_path):
    path = save(tmp_path, gzip.compress(b"Quiz\nProblem;Key;Notes\nHow many?;2,5;hard\n"))
    outcome = examboard("export", path)
    assert outcome.column("label") == ["2.5"]
    for fact in ("semicolons", "starts in row 2", "1 number", "label from 'Key'", "left out: 'Notes'"):
        assert fact in outcome.err


def test_without_a_file_it_is_the_projects_benchmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "not in a project" in examboard("export").refusal
    (tmp_path / "params.yaml").touch()
    assert "examboard run" in examboard("export").refusal
    (tmp_path / "data/ensemble").mkdir(parents=True)
    pd.DataFrame(ITEMS).assign(generator="m", topic="t").to_parquet("data/ensemble/benchmark.parquet")
    monkeypatch.chdir("data")
    rows = examboard("export").rows
    assert all("NOT FOR TRAINING" in row.pop("canary") for row in rows)
    assert rows == [item | {"generator": "m", "topic": "t"} for item in ITEMS]


def test_a_binary_format_is_saved_here_but_never_over_a_file(tmp_path, items, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert examboard("export", items, "--to", "parquet").out == ""
    assert pd.read_parquet("items.parquet")["choices"].map(list).tolist() == [item["choices"] for item in ITEMS]
    assert "already exists" in examboard("export", items, "--to", "parquet").refusal


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "items.jsonl"], "would be lost"),
        (["--out", "out.docx"], "does not name a format"),
        (["--to", "docx"], "not a format"),
        (["--to", "csv", "--out", "out.xlsx"], "contradicts"),
        (["--out", "."], "is a folder"),
        (["--out", "items.jsonl/out.csv"], "cannot be written"),
    ],
)
def test_a_bad_destination_changes_nothing(tmp_path, items, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in examboard("export", items, *options).refusal
    assert list(tmp_path.iterdir()) == [items]
    assert items.read_text() == json_lines(ITEMS)


def test_text_too_long_for_excel_is_refused_and_the_old_file_kept(tmp_path):
    out = save(tmp_path, "good", "out.xlsx")
    long = save(tmp_path, f"question\n{'x' * 40_000}\n")
    assert "'question' in row 2" in examboard("export", long, "--out", out).refusal
    assert out.read_text() == "good"
    assert sorted(tmp_path.iterdir()) == [long, out]


@pytest.mark.skipif(sys.platform == "win32", reason="there is no /dev/stdin")
def test_a_pipe_is_read_and_printed_as_utf8_in_any_locale():
    done = subprocess.run(
        [sys.executable, "-m", "examboard", "export", "/dev/stdin"],
        input=json_lines(ITEMS).encode(),
        env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        check=True,
    )
    assert "글 🎓" in done.stdout.decode()


def test_what_a_killed_export_left_is_removed_and_a_running_one_is_left_alone(tmp_path, items):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    dead, alive = (tmp_path / f".out[1].csv.{pid}.partial" for pid in (ended.pid, os.getppid()))
    dead.touch()
    alive.touch()
    examboard("export", items, "--out", tmp_path / "out[1].csv")
    assert (dead.exists(), alive.exists()) == (False, True)
