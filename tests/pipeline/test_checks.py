"""Tables broken on purpose."""

import json
import shutil

import pyarrow.parquet as pq
import pytest

from examboard.pipeline.declarations import STAGES
from examboard.tables.catalogue import TABLES
from support.endpoint import completion

pytestmark = pytest.mark.real_checks


def changed(row, column, value):
    def change(frame):
        frame.loc[row, column] = value(frame) if callable(value) else value
        return frame

    return change


@pytest.mark.parametrize(
    ("table", "change", "stage", "message"),
    [
        ("labels/items", changed(4, "item_id", lambda f: f.item_id[1]), "answers", "duplicate item_id: row 2 ("),
        ("labels/items", changed(1, "label", "E"), "answers", "not among the choices: row 2 (item_id "),
        ("answers/answers", changed(6, "item_id", "ghost"), "scores", "not in labels/items: row 7 (item_id ghost"),
        ("labels/items", lambda f: f.assign(question=None), "answers", "question is null: row 1 ("),
        ("labels/items", lambda f: f.assign(choices=None), "answers", "choices is null: row 1 ("),
        ("scores/scores", lambda f: f.assign(score=None), "ensemble", "does not fit the status: row 1 ("),
        ("scores/scores", changed(2, "score", 7.0), "ensemble", "score is out of range: row 3 ("),
        ("answers/answers", changed(0, "status", "fine"), "scores", "status is not one of"),
        ("answers/answers", lambda f: f.head(44), "scores", "it has 44 rows, but labels/items call for 45"),
        ("questions/drafts", lambda f: f.head(0), "paraphrase", "it is empty"),
        ("labels/items", lambda f: f.drop(columns="label"), "answers", "has no column label"),
        ("labels/items", lambda f: f.assign(slot="first"), "answers", "in column slot"),
    ],
)
def test_a_broken_table_stops_the_stage_and_its_rows_are_named(built, endpoint, capsys, table, change, stage, message):
    change(built.table(table)).to_parquet(built.path(table))
    shutil.rmtree(built.folder / "data" / stage)
    assert built.stage(stage) == 1
    assert message in capsys.readouterr().err
    assert not (built.folder / "data" / stage).exists()
    assert not endpoint.calls


def test_a_stage_whose_own_table_fails_publishes_nothing(built, endpoint, capsys):
    endpoint.intercept = lambda call: completion(None, "content_filter") if call.model == "cedar" else None
    built.set(sitting=1)
    shutil.rmtree(built.folder / "data/answers")
    assert built.stage("answers") == 1
    assert "model cedar" in capsys.readouterr().err
    assert not (built.folder / "data/answers").exists()
    kept = json.loads((built.folder / ".examboard/failed/answers/checks.json").read_text())
    assert not kept["tables"]["answers/answers"]["success"]


def test_a_cut_file_and_a_newer_format_are_explained(built, capsys):
    path = built.path("labels/items")
    pq.write_table(pq.read_table(path).replace_schema_metadata({"examboard.format_version": "99"}), path)
    assert built.stage("answers") == 1
    assert "newer examboard" in capsys.readouterr().err
    path.write_bytes(path.read_bytes()[:500])
    assert built.stage("answers") == 1
    assert "not a whole Parquet file" in capsys.readouterr().err


def test_every_table_is_written_with_its_version_and_its_results(finished):
    for stage in STAGES.values():
        for name in stage.tables:
            version = b"2" if "question" in (columns := TABLES[name].schema.names) and "label" in columns else b"1"
            assert pq.read_schema(finished.path(name)).metadata[b"examboard.format_version"] == version
            assert json.loads((finished.folder / stage.checks).read_text())["tables"][name]["success"]
    written_on_renewal = {name for name in TABLES if name.startswith("history/")}
    assert {name for stage in STAGES.values() for name in stage.tables} == set(TABLES) - written_on_renewal


def test_the_frame_is_not_fingerprinted(built, monkeypatch):
    """The switch is not a public setting of Great Expectations, so an upgrade could move it."""
    from great_expectations.execution_engine import pandas_execution_engine

    monkeypatch.setattr(pandas_execution_engine, "hash_pandas_dataframe", lambda _: pytest.fail("fingerprinted"))
    shutil.rmtree(built.folder / ".examboard/passed-checks")
    assert built.stage("rubric") == 0
