"""Exports to other tools, and their logs. `experiments/round_trip.py` runs the tools themselves."""

import json
import zipfile
from contextlib import chdir

import pandas as pd
import pytest

from examboard.readers import logs
from stats.tables import as_json
from support.project import examboard

HOSTILE = "=1+1 </script> {{ 7 * 7 }} {x}, \"'''"


@pytest.fixture
def items(tmp_path):
    rows = [
        {"question": HOSTILE, "choices": [HOSTILE, "b"], "label": "A"},
        {"question": "Why?", "kind": "open", "label": "So."},
    ]
    (tmp_path / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "items.jsonl"


@pytest.mark.parametrize(
    ("tool", "data", "field"),
    [
        ("inspect", "choice.jsonl", "input"),
        ("lm-eval", "choice.jsonl", "prompt"),
        ("huggingface", "data/test-00000-of-00001.parquet", "question"),
    ],
)
def test_text_goes_only_into_data_files_and_nothing_is_overwritten(items, tmp_path, tool, data, field):
    out = tmp_path / "out"
    assert examboard("export", items, "--to", tool, "--out", out) == 0
    rows = pd.read_parquet(out / data) if data.endswith("parquet") else pd.read_json(out / data, lines=True)
    assert HOSTILE in rows[field][0]
    assert "examboard canary" in rows.to_json()
    assert not any("7 * 7" in path.read_text() for path in out.iterdir() if path.suffix in (".py", ".yaml", ".md"))
    assert examboard("export", items, "--to", tool, "--out", out) == 2


def test_the_projects_benchmark_has_a_canary_and_its_checks_make_data_docs(finished, tmp_path):
    with chdir(finished.folder):
        assert examboard("export", "--out", tmp_path / "benchmark.csv") == 0
        assert examboard("export", "--to", "data-docs", "--out", tmp_path / "docs") == 0
    assert pd.read_csv(tmp_path / "benchmark.csv")["canary"].str.contains("NOT FOR TRAINING").all()
    assert "scores.scores" in (tmp_path / "docs/index.html").read_text()


def test_inspect_logs_with_epochs_and_errors(tmp_path, capsys):
    marks = [("1", "C"), ("1", "I"), ("2", "P"), ("3", float("nan")), ("4", True)]
    samples = [{"id": number, "scores": {"match": {"value": value}}} for number, value in marks]
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("_journal/start.json", json.dumps({"eval": {"task": "t", "model": "a"}}))
        for place, sample in enumerate(samples):
            log.writestr(f"samples/{place}.json", json.dumps(sample))
    (tmp_path / "b.json").write_text(
        json.dumps({"version": 2, "status": "success", "eval": {"task": "t", "model": "b"}, "samples": samples[1:2]})
    )
    models = as_json("rank", tmp_path, "--method", "uniform")["models"]
    assert [(row["model"], row["score"], row["missing"]) for row in models] == [
        ("a", pytest.approx(2 / 3), 1),
        ("b", 0, 0),
    ]
    (tmp_path / "a.eval").write_bytes((tmp_path / "a.eval").read_bytes()[:200])
    assert examboard("rank", tmp_path) == 2
    assert "a.eval is not a whole log" in capsys.readouterr().err


def test_an_inspect_log_compressed_with_zstandard(tmp_path):
    with logs.zipfile.ZipFile(tmp_path / "a.eval", "w", logs.zipfile.ZIP_ZSTANDARD) as log:
        log.writestr("header.json", json.dumps({"eval": {"task": "t", "model": "a"}}))
        log.writestr("samples/1.json", json.dumps({"id": 1, "scores": {"match": {"value": "C"}}}))
    assert logs.read_logs(tmp_path / "a.eval").frame["score"].tolist() == [1]


def test_harness_samples_count_each_item_once_whatever_its_filters(tmp_path):
    lines = [
        {"doc_id": n, "doc": {}, "filter": name, "metrics": ["exact_match"], "exact_match": score}
        for name, scores in (("strict", (1, 0)), ("loose", (1, 1)))
        for n, score in enumerate(scores)
    ]
    (tmp_path / "samples_gsm8k_2026-01-02T03-04-05.6.jsonl").write_text(
        "".join(json.dumps(line) + "\n" for line in lines)
    )
    (tmp_path / "results_2026-01-02T03-04-05.6.json").write_text(json.dumps({"model_name": "org/m"}))
    [row] = as_json("rank", tmp_path)["models"]
    assert (row["model"], row["score"], row["items"]) == ("org/m", 0.5, 2)
