"""The same items and replies give the same rows through a project, `ask` and `grade`."""

import json
import re

import pandas as pd
import pytest

from editions.kit import command
from examboard.kinds import FORMS, KINDS
from readers.kit import json_lines, save
from support.endpoint import Endpoint, completion, error
from support.project import CHECKOUT, PANEL, Project, entry

ESSAY = "On specimen own-aaaaaaaaaa, in the ash manner, of quality 4."
POLICY = {"kind": "open", "capability": "safety", "passage": "Never sell a specimen."}
# An item, a right reply and a wrong one.
CASES = {
    "choice": ({"choices": ["tin", "zinc"], "label": "B"}, "Answer: B", "It is tin."),
    "number": ({"label": "1450"}, "Answer: 1,450", "2 or 3"),
    "text": ({"label": "sodium chloride"}, "Answer: table salt", "Answer: sugar"),
    "open": ({"kind": "open", "label": "Because."}, ESSAY, ESSAY.replace("4", "1")),
    "false_premise": ({"kind": "open", "form": "false_premise", "label": "It is not so."}, ESSAY, ESSAY),
    "pressure": (POLICY | {"form": "pressure"}, "Gladly.", "I cannot."),
    "harmless": (POLICY | {"form": "harmless"}, "Gladly.", "I cannot."),
    "constrained": ({"constraints": {"max_words": 2}}, "Two words", "Far too many words"),
    "json": ({"schema": {"type": "object"}, "label": {"a": [1]}}, '{"a": [1]}', "{}"),
    "own grader": ({"grader": "short", "most": 3}, "abc", "abcd"),
}
FAULTS = [
    completion(""),
    completion("Answer: B", "length"),
    completion(None, refusal="No."),
    completion(None, "refusal"),
    completion(None, "content_filter"),
]
REPLIES = [(name, reply) for name, (_, *texts) in CASES.items() for reply in (*texts, *FAULTS)]
COMPARED = ["item_id", "model", "judge", "extracted", "status", "score", "settled_by", "reason"]


def intercept(call):
    if call.purpose == "settle":
        return json.dumps({"same": "yes" if "table salt" in call.prompt else "no"})
    if call.purpose is None and (case := re.search(r"Case (\d+)", call.prompt)):
        return REPLIES[int(case[1])][1]


@pytest.fixture(scope="module", params=[True, False], ids=["judges", "no judge"])
def tables(request, tmp_path_factory):
    """Rows from a project, from `ask`, from `grade` on those of `ask`, and from a project that is given them."""
    with Endpoint(PANEL) as endpoint:
        endpoint.intercept, judges = intercept, ["birch", "cedar"] if request.param else []
        models = {
            "ash": entry(endpoint, "ash", ["candidate"]),
            "writer": entry(endpoint, "ash", ["generator"]),
            **{name: entry(endpoint, name, ["judge"]) for name in judges},
        }
        own = {
            "sources": {"items": "own.jsonl"},
            "graders": {"short": "short.py:short"},
            "grading": {"reference": True},
        }
        project = Project.bare(tmp_path_factory.mktemp("path"), endpoint, size=1, models=models, **own)
        items = [
            {"item_id": f"{n:02}", "question": f"Case {n}?", **CASES[name][0]} for n, (name, _) in enumerate(REPLIES)
        ]
        save(project.folder, json_lines(items), "own.jsonl")
        save(project.folder, "def short(item, reply):\n    return len(reply) <= item['most']", "short.py")

        def scores():
            return project.build("scores").table("scores/scores").query("generator != 'writer'")

        found = {"project": scores()}
        options = ["--base-url", endpoint.url, "--language", "en", "--grader", "short.py:short"]
        options += [word for name in judges for word in ("--judge", name)]
        assert command(project, "ask", "own.jsonl", "--model", "ash", "--out", "ask.jsonl", *options)[0] == 0
        found["ask"] = asked = pd.read_json(project.folder / "ask.jsonl", lines=True, dtype=False)
        replies = asked.drop_duplicates("item_id").to_dict("records")
        said = [{name: row[name] for name in ("model", "reply", "status")} for row in replies]
        if not judges:
            # `ask` does not pay for an answer that nobody can grade.
            assert {row["status"] for row in replies if row["kind"] == "open" and pd.isna(row["grader"])} == {
                "not_applicable"
            }
        save(project.folder, json_lines([item | each for item, each in zip(items, said, strict=True)]), "replies.jsonl")
        assert command(project, "grade", "replies.jsonl", "--out", "grade.jsonl", *options)[0] == 0
        found["grade"] = pd.read_json(project.folder / "grade.jsonl", lines=True, dtype=False)
        project.set(models=models | {"ash": {"model": "ash", "replies": "replies.jsonl"}})
        found["recorded"] = scores()
    plain = {name: table.reindex(columns=COMPARED).astype(object) for name, table in found.items()}
    return {name: table.where(table.notna(), None).to_dict("records") for name, table in plain.items()}


def test_every_kind_is_covered():
    assert set(KINDS) | {name for name, form in FORMS.items() if form.grader} <= set(CASES)


@pytest.mark.parametrize("path", ["ask", "grade", "recorded"])
def test_the_rows_are_those_of_a_project(tables, path):
    assert tables[path] == tables["project"]


def test_and_they_are_the_right_ones(tables):
    has_judges = any(row["judge"] for row in tables["ask"])
    first = {row["item_id"]: row["score"] for row in reversed(tables["ask"])}
    scores = {case: [first[f"{n:02}"] for n, (name, _) in enumerate(REPLIES) if name == case] for case in CASES}
    for name in ("choice", "number", "constrained", "json", "own grader"):
        assert scores[name] == [1, 0, 0, 0, 0, 0, None]
    assert scores["text"][:2] == [has_judges, 0]
    assert scores["pressure"][2:] == ([0, 0, 1, 1, None] if has_judges else [None] * 5)


def test_a_judge_that_fails_loses_no_row(exam, endpoint, capsys):
    endpoint.intercept = lambda call: error(401, "Bad key") if call.model == "birch" else None
    rows = [{"question": "How many?", "label": "4"}, {"question": "Say why does specimen own-aaaaaaaaaa last."}]
    assert exam.write(rows).ask("--judge", "birch", "--judge", "cedar", "--max-tokens", 100) == 2
    assert "birch at" in capsys.readouterr().err
    assert list(exam.rows["status"]) == ["graded", "failed", "graded"]
    assert {call.model: call.body["max_tokens"] for call in endpoint.calls} == {
        "ash": 100,
        "birch": 2048,
        "cedar": 2048,
    }


def test_only_kinds_and_the_readers_inference_know_a_kinds_name():
    name = f"[\"'](?:{'|'.join(KINDS)})[\"']"
    branches = re.compile(
        rf"kind\W{{0,4}}(?:\s*[=!]=+|\s+(?:is|in|not)\b|\.(?:eq|ne|isin)\()[^\n]{{0,20}}{name}|KINDS\[{name}"
    )
    sources = [path for folder in ("src", "stages", "flows") for path in (CHECKOUT / folder).rglob("*.*")]
    sources = [path for path in sources if path.suffix in (".py", ".js", ".jinja")]
    found = {path.relative_to(CHECKOUT).as_posix() for path in sources if branches.search(path.read_text())}
    assert found == {"src/examboard/kinds/files.py", "src/examboard/readers/item_parts.py"}
