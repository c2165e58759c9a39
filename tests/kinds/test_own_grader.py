"""The user's own grader, with `--grader` and in a project."""

import json

import pandas as pd
import pytest

import examboard as api
from editions.kit import as_json, command, release, repro
from readers.kit import examboard, json_lines, save
from support.exam import question
from support.project import Project

GRADERS = """
import sys
from pathlib import Path

import numpy
from examboard import Score

with Path(__file__).with_name("loaded.txt").open("a") as log:
    log.write("x")


def mentions(item, reply):
    return sum(word in reply for word in item["words"]) / len(item["words"])


def evaluates(item, reply):
    return eval(reply)
"""


@pytest.fixture
def graders(tmp_path):
    return save(tmp_path, GRADERS, "graders.py")


def grade(folder, rows, *options):
    outcome = examboard("grade", save(folder, json_lines(rows), "r.jsonl"), "--out", folder / "out.jsonl", *options)
    assert outcome.code == 0, outcome.err
    return outcome, pd.read_json(folder / "out.jsonl", lines=True, dtype=False)


def test_it_returns_a_bool_a_number_or_a_score_and_anything_else_is_no_score(tmp_path, graders):
    returned = {
        "True": 1,
        "numpy.bool_(False)": 0,
        "numpy.float32(0.25)": 0.25,
        "Score(0.5, reason='half of it', extracted='x')": 0.5,
        **dict.fromkeys(["1 / 0", "sys.exit()", "None", "'yes'", "1.5", "-1", "float('nan')", "Score(2)"], -1),
    }
    rows = [{"item_id": f"i{number}", "reply": reply} for number, reply in enumerate(returned)]
    outcome, table = grade(tmp_path, rows, "--grader", f"{graders}:evaluates")
    assert list(table["score"].fillna(-1)) == list(returned.values())
    assert list(table["status"]) == ["graded"] * 4 + ["failed"] * 8
    assert (table["reason"][3], table["extracted"][3]) == ("half of it", "x")
    assert "item i4 of r has no score: the grader raised ZeroDivisionError" in outcome.err
    assert outcome.out.splitlines()[1].split()[:2] == ["r", "0.438"]


def test_it_sees_the_rows_columns_and_only_replies_that_arrived_whole():
    seen = []
    about = {"item_id": "a", "problem": "Why?", "expected": {"n": [1]}, "level": 2}
    replies = [{"reply": "<think>Hm.</think> So. "}, {"reply": "Cu", "status": "truncated"}, {"reply": None}]
    table = api.grade(pd.DataFrame([about | each for each in replies]), grader=lambda *given: seen.append(given) or 1)
    assert list(table["score"].fillna(-1)) == [1, 0, -1]
    [(item, reply)] = seen
    assert (reply, item["question"], item["expected"], item["level"]) == ("So.", "Why?", {"n": [1]}, 2)


@pytest.mark.parametrize("labels", [["b", "c"], ["1,450", "2.50"]])
def test_it_gets_the_label_as_it_was_written(labels):
    rows = pd.DataFrame({"label": labels, "reply": labels})
    assert list(api.grade(rows, grader=lambda item, reply: reply == item["label"])["score"]) == [1, 1]


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_its_items_keep_their_columns_and_their_kind_when_they_are_converted(exam, endpoint, graders, extension):
    exam.write([{"question": "Colours?", "label": ["red", "blue"], "grader": "mentions", "words": ["red", "blue"]}])
    converted = exam.folder / f"converted.{extension}"
    assert examboard("export", exam.items, "--out", converted).code == 0
    exam.items, endpoint.intercept = converted, lambda call: "red"
    assert exam.ask("--grader", f"{graders}:mentions") == 0
    assert exam.rows[["kind", "score"]].to_numpy().tolist() == [["open", 0.5]]


def test_a_column_chooses_among_graders_and_never_names_code(tmp_path, graders):
    rows = [
        {"label": "7", "reply": "0.5", "grader": "evaluates"},
        {"label": "7", "reply": "tin", "grader": "mentions", "words": ["tin", "zinc", "lead", "iron"]},
        {"label": "7", "reply": "7"},
    ]
    both = "--grader", f"{graders}:evaluates", "--grader", f"{graders}:mentions"
    assert list(grade(tmp_path, rows, *both)[1]["score"]) == [0.5, 0.25, 1]
    refused = examboard("grade", tmp_path / "r.jsonl", "--out", tmp_path / "out.jsonl", *both[:2])
    assert "line 2: the grader 'mentions' is none of yours" in refused.refusal
    assert "'evaluates' go to mentions" in grade(tmp_path, [rows[0] | {"words": ["0"]}], *both[2:])[0].err
    (tmp_path / "loaded.txt").unlink()
    outcome, table = grade(tmp_path, [{"label": "7", "reply": "7", "grader": f"{graders}:evaluates"}])
    assert (table["score"][0], "is ignored" in outcome.err, (tmp_path / "loaded.txt").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("source", "reference", "cause"),
    [
        ("", "graders.py", "a Python file and a function"),
        ("", "other.py:check", "There is no file"),
        ("def check(:", "graders.py:check", "SyntaxError"),
        ("import nothing_of_this_name", "graders.py:check", "ModuleNotFoundError"),
        ("def check(item, reply): pass", "graders.py:chek", "has no function chek(item, reply)"),
        ("def check(reply): pass", "graders.py:check", "has no function check(item, reply)"),
    ],
)
def test_a_grader_that_cannot_be_loaded_stops_ask_before_any_call(exam, endpoint, capsys, source, reference, cause):
    save(exam.folder, source, "graders.py")
    assert exam.ask("--grader", exam.folder / reference) == 2
    assert cause in capsys.readouterr().err
    assert not endpoint.calls


def test_in_a_project_its_file_is_an_input_and_verify_runs_none_of_it(tmp_path, endpoint, capsys):
    settings = {"sources": {"items": "own.jsonl"}, "graders": {"words": "graders.py:mentions"}, "kinds": {"choice": 1}}
    project = Project.with_dvc(tmp_path / "project", endpoint, size=6, **settings)
    own = [{"item_id": f"own{n}", "question": question(n), "grader": "words", "words": ["recall", "?"]} for n in (0, 1)]
    save(project.folder, json_lines([own[0], own[1] | {"words": []}]), "own.jsonl")
    assert project.stage("stamp") == 2
    code = save(project.folder, GRADERS, "graders.py")
    release(repro(project), "one")
    assert "item own1 of ash has no score: the grader raised ZeroDivisionError" in capsys.readouterr().err
    scores = project.table("scores/scores").set_index("item_id")
    assert (list(scores.loc["own0", "score"]), scores.loc["own1", "score"].isna().all()) == ([0.5] * 3, True)

    digests = project.folder / "data/stamp/digests.json"
    before = json.loads(digests.read_text())
    code.write_text(GRADERS.replace('/ len(item["words"])', "> 0"))
    endpoint.calls.clear()
    assert list(repro(project).table("scores/scores").query("item_id == 'own0'")["score"]) == [1] * 3
    assert (json.loads(digests.read_text())["scores"] != before["scores"], endpoint.calls) == (True, [])

    loads = (project.folder / "loaded.txt").read_text()
    assert "scores" in as_json(project, "verify", "one", "--strict")["rebuilt"]
    newcomer = "ask", "--edition", "one", "--model", "ash", "--base-url", endpoint.url, "--out", "new.csv"
    assert command(project, *newcomer)[0] == 2
    assert list(project.folder.rglob("loaded.txt")) == [project.folder / "loaded.txt"]
    assert (project.folder / "loaded.txt").read_text() == loads
    code.write_text(GRADERS)
    assert command(project, *newcomer)[0] == 0
    assert pd.read_csv(project.folder / "new.csv").set_index("item_id")["score"]["own0"] == 0.5
