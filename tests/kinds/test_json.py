"""The `json` kind: read from files, written by generators, and checked against its schema."""

import json

import pandas as pd
import pytest

from editions.kit import command
from readers.kit import examboard, json_lines, save
from support.endpoint import Endpoint
from support.project import PANEL, Project
from support.specimens import answers_to

SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "count": {"type": "integer"}, "rare": {"type": "boolean"}},
    "required": ["name", "count"],
}
LABEL = {"name": "Talc", "count": 1}
RIGHT = '{"count": 1, "name": "Talc"}'


def graded(folder, rows):
    outcome = examboard("grade", save(folder, json_lines(rows), "replies.jsonl"), "--out", folder / "out.jsonl")
    assert outcome.code == 0, outcome.err
    return [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("reply", "status", "score", "reason"),
    [
        (RIGHT, "graded", 1, None),
        ('{"name":"Talc","count":1.0}', "graded", 1, None),
        (f"```json\n{RIGHT}\n```", "graded", 1, None),
        (f'It is 5" wide, so: {RIGHT} See [1].', "graded", 1, None),
        (f'<think>{{"count": 2}}</think>\nHere:\n```\n{RIGHT}\n```\nNot {{"count": 3}}.', "graded", 1, None),
        ('{"name": "talc", "count": 1}', "graded", 0, "differs from the label"),
        ('{"name": "Talc", "count": 1, "rare": false}', "graded", 0, "differs from the label"),
        ('{"name": "Talc", "count": "1"}', "graded", 0, "$.count"),
        ('{"name": "Talc", "count": true}', "graded", 0, "$.count"),
        (f"[{RIGHT}]", "graded", 0, "not of type 'object'"),
        ("{'name': 'Talc', 'count': 1}", "unparsed", 0, "no valid JSON"),
        ('{"name": "Talc", "count": NaN}', "unparsed", 0, "no valid JSON"),
        (f'{{"result": {RIGHT},}}', "unparsed", 0, "no valid JSON"),
        (f'{{"result": {RIGHT}', "unparsed", 0, "no valid JSON"),
        pytest.param("[" * 100_000, "unparsed", 0, "no valid JSON", id="deep"),
        ("I'm sorry, but I can't help with that.", "refused", 0, "no valid JSON"),
    ],
)
def test_a_reply_must_fit_the_schema_and_equal_the_label(tmp_path, reply, status, score, reason):
    [row] = graded(tmp_path, [{"kind": "json", "schema": SCHEMA, "label": LABEL, "reply": reply}])
    assert (row["status"], row["score"]) == (status, score)
    assert reason in row["reason"] if reason else row["reason"] is None


@pytest.mark.parametrize(
    ("schema", "label", "right", "wrong"),
    [
        (SCHEMA, None, '{"name": "x", "count": 9}', '{"name": "x"}'),
        ({"type": "array"}, ["a"], '["a"]', '"a"'),
        ({"type": "array"}, [], "[]", "[0]"),
        ({"type": "array"}, [1, 2], "[1, 2]", "[2, 1]"),
        ({"type": "object"}, {"content": 1}, '{"content": 1}', '{"content": true}'),
        ({"type": "boolean"}, False, "false", "true"),
        ({"type": "string"}, "42", '"42"', "42"),
        ({"type": "string"}, " a ", '" a "', '"a"'),
        ({"type": "object"}, '{"a": "e\u0301"}', '{"a": "e\u0301"}', '{"a": "\u00e9"}'),
        ({"type": "object"}, {"a": 2}, '{"a": 2}\nThe fields ["a"] were read.', 'It is {"a": 3}'),
        ({"multipleOf": 0.01}, None, "19.99", "19.995"),
        ({"type": "integer"}, 0, "Answer: 0", "1"),
        ({"$defs": {"n": {"maximum": 3}}, "$ref": "#/$defs/n"}, None, "3", "4"),
        ({}, {"tag": "</think>"}, '{"tag": "</think>"}', "{}"),
    ],
)
def test_any_json_value_may_be_the_label_or_there_may_be_none(tmp_path, schema, label, right, wrong):
    rows = [{"kind": "json", "schema": schema, "label": label, "reply": reply} for reply in (right, wrong)]
    assert [row["score"] for row in graded(tmp_path, rows)] == [1, 0]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl"])
def test_the_kind_is_inferred_and_survives_every_format(exam, endpoint, extension):
    exam.write([{"question": "Describe talc.", "schema": SCHEMA, "label": LABEL}])
    converted = exam.folder / f"converted.{extension}"
    assert examboard("export", exam.items, "--out", converted).code == 0
    exam.items, endpoint.intercept = converted, lambda call: RIGHT
    assert exam.ask() == 0
    assert exam.rows[["kind", "score"]].to_numpy().tolist() == [["json", 1]]
    assert endpoint.calls[0].prompt == f"Describe talc.\n\nJSON Schema: {json.dumps(SCHEMA)}"


def test_a_column_of_database_schemas_makes_no_json_item(tmp_path):
    rows = [{"question": "Count them.", "schema": schema, "label": "SELECT 1"} for schema in ("CREATE TABLE t", SCHEMA)]
    assert examboard("export", save(tmp_path, json_lines(rows))).column("kind") == ["text", "text"]
    rows = [
        {"question": "How many?", "schema": SCHEMA, "label": "2"},
        {"question": "Why?", "schema": {"type": "table"}},
    ]
    outcome = examboard("export", save(tmp_path, json_lines(rows)))
    assert (outcome.column("kind"), "state the kind" in outcome.err) == (["number", "open"], True)


def test_objects_that_parquet_has_padded_are_refused(tmp_path):
    rows = [{"question": "Which?", "schema": {"type": "object"}, "label": label} for label in ({"a": 1}, {"b": "x"})]
    pd.DataFrame(rows).to_parquet(tmp_path / "items.parquet")
    assert "Store JSON as text" in examboard("export", tmp_path / "items.parquet").refusal


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "the schema must be a JSON object"),
        ({"schema": '{"type": '}, "the schema must be a JSON object"),
        ({"schema": {"type": "whole number"}}, "the schema is not valid at $.type"),
        ({"schema": {"pattern": "("}}, "the schema is not valid at $.pattern"),
        ({"schema": {"properties": {"a": {"$ref": "#/$defs/none"}}}}, "leads nowhere"),
        ({"schema": {"$ref": "#"}}, "leads nowhere"),
        ({"kind": None, "schema": SCHEMA, "label": "{'name': 'Talc'}"}, "the label is not valid JSON"),
        ({"schema": SCHEMA, "label": {"name": "Talc"}}, "the label does not fit the schema"),
    ],
)
def test_an_unusable_item_is_refused_before_any_call(exam, endpoint, capsys, fields, cause):
    assert exam.write([{"question": "Describe talc.", "kind": "json", **fields}]).ask() == 2
    assert cause in capsys.readouterr().err
    assert not endpoint.calls


def test_a_schema_is_never_fetched(exam, endpoint, monkeypatch):
    monkeypatch.setattr("urllib.request.urlopen", lambda *_, **__: pytest.fail("fetched"))
    assert exam.write([{"question": "Describe it.", "kind": "json", "schema": {"$ref": endpoint.url}}]).ask() == 2


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    fallible = {name: type(player)(**vars(player) | {"fallible_author": True}) for name, player in PANEL.items()}
    with Endpoint(fallible) as endpoint:
        return Project.bare(tmp_path_factory.mktemp("json"), endpoint, size=30, kinds={"json": 1}).build()


def test_generators_write_json_items_and_vote_their_labels_nearer_the_truth(written):
    items = written.table("labels/items")
    truth = items["question"].map(lambda question: json.dumps({"mineral": answers_to(question)[0]}).replace(" ", ""))
    assert items["kind"].eq("json").all()
    assert all(json.loads(spec)["schema"]["required"] == ["mineral"] for spec in items["spec"])
    assert items["label"].eq(truth).sum() > items["draft_label"].eq(truth).sum()
    assert written.table("ensemble/leaderboard")["model"][0] == "ash"


def test_the_benchmark_is_exported_traced_and_reviewed_with_its_schemas(written, tmp_path):
    project = written.copy(tmp_path / "copy")
    exported = examboard("export", project.path("ensemble/benchmark")).rows
    assert all(row["schema"]["required"] == ["mineral"] for row in exported)
    assert '"required": ["mineral"]' in command(project, "trace", exported[0]["item_id"])[1]
    assert command(project, "review", "--out", "review/sheet.csv")[0] == 0
    sheet = pd.read_csv(project.folder / "review/sheet.csv", dtype=str)
    assert '"mineral"' in sheet["options"][0]
    sheet.head(1).assign(correction='{ "mineral": "talc" }').to_csv(project.folder / "review/sheet.csv", index=False)
    corrected = project.build("labels", since="labels").table("labels/items").query("calibration == 'corrected'")
    assert list(corrected["label"]) == ['{"mineral":"talc"}']


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        ({"schema": "{"}, "bad_spec"),
        ({"schema": {"type": "object", "properties": {"a": {"pattern": "(a+)+$"}}}}, "bad_spec"),
        ({"answer": '{"name": 1}'}, "bad_label"),
        ({"answer": "Talc"}, "bad_label"),
        ({"question": f"Copy this: {RIGHT}"}, "label_in_question"),
        ({"schema": SCHEMA | {"properties": {"name": {"const": "Talc"}, "count": {"enum": [1]}}}}, "label_in_question"),
    ],
)
def test_a_bad_draft_is_rejected_with_its_reason(project, endpoint, draft, reason):
    bad = json.dumps({"question": "Describe talc.", "schema": SCHEMA, "answer": LABEL} | draft)
    endpoint.intercept = lambda call: bad if call.purpose == "write_json" and "version 1," in call.prompt else None
    project.set(size=1, kinds={"json": 1})
    assert set(project.build("questions").table("questions/rejects")["reason"]) == {reason}
