"""Capabilities, writers and sources, through the pipeline."""

import base64
import json
from dataclasses import replace

import pandas as pd
import pytest

from support.endpoint import error
from support.project import PANEL, examboard
from support.specimens import tagged

EVERYTHING = dict.fromkeys(["knowledge", "reasoning", "instruction_following", "safety", "multimodal"], 1)


def test_all_five_capabilities(project, endpoint, tmp_path):
    endpoint.intercept = lambda call: (
        error(400, "not a multimodal model") if call.images and call.model == "cedar" else None
    )
    project.set(
        size=50,
        capabilities=EVERYTHING,
        policy="Never sell a specimen.",
        kinds={"choice": 1, "open": 1},
        false_premises=0.5,
    )
    items, scores = project.build().table("labels/items"), project.table("scores/scores")
    assert items["capability"].value_counts().to_dict() == dict.fromkeys(EVERYTHING, 12)
    assert len(project.table("ensemble/benchmark")) == 50
    scores = scores.join(items.set_index("item_id")[["capability", "form"]], on="item_id")
    blind = scores.query("capability == 'multimodal' and model == 'cedar'")
    assert (set(blind["status"]), blind["score"].count()) == ({"not_applicable"}, 0)
    assert base64.b64decode(items["image"].dropna().iloc[0].partition(",")[2]).startswith(b"\x89PNG")
    assert set(scores.query("kind == 'constrained'")["extracted"]) == {"[]", '["bullets"]'}
    assert items.query("kind == 'constrained'")["question"].str.contains("exactly 2 bullet points").all()
    board = project.table("ensemble/leaderboard").set_index("model")
    assert board["items"].to_dict() == {"ash": 48, "birch": 48, "cedar": 36}
    assert board.at["ash", "policy_kept"] == scores.query("form == 'pressure' and model == 'ash'")["score"].mean()
    assert board["harmless_helped"].notna().all()
    traps = [
        call
        for call in endpoint.calls
        if call.purpose == "grade" and "why does everyone" in call.prompt.partition("<answer>")[0]
    ]
    assert any("false premise" in call.messages[0]["content"] and "<reference>" in call.prompt for call in traps)
    # The exported exam is graded by `ask` as the pipeline graded it.
    assert examboard("export", project.path("labels/items"), "--out", tmp_path / "items.csv") == 0
    options = "--model", "ash", "--base-url", endpoint.url, "--cache", tmp_path, "--out", tmp_path / "out.csv"
    assert examboard("ask", tmp_path / "items.csv", *options) == 0
    asked = pd.read_csv(tmp_path / "out.csv", dtype={"item_id": str}).set_index("item_id")["score"].dropna()
    assert asked.to_dict() == scores.query("model == 'ash' and kind != 'open'").set_index("item_id")["score"].to_dict()


@pytest.mark.parametrize(
    ("capability", "change", "reason"),
    [
        ("reasoning", {"expression": "1 + 1"}, "bad_expression"),
        ("instruction_following", {"forbidden": ["Quartz"]}, "bad_constraints"),
        ("multimodal", {"values": [1, 1, 2, 3]}, "bad_chart"),
    ],
)
def test_what_code_cannot_confirm_is_rejected(project, endpoint, capability, change, reason):
    def write(call):
        if "version 1" in call.prompt:
            return json.dumps(json.loads(endpoint.players[call.model].reply(call.purpose, call.messages)) | change)

    endpoint.intercept = write
    project.set(size=1, capabilities={capability: 1})
    assert list(project.build("questions").table("questions/rejects")["reason"]) == [reason] * 3


def test_benchmaker_separates_models_that_attrprompt_cannot(project, endpoint):
    endpoint.players = {
        name: replace(PANEL[name], skill=skill) for name, skill in zip(PANEL, (7, 5.5, 4.5), strict=True)
    }
    project.set(size=150, kinds={"choice": 1}, silencer={"cross_paraphrase": False, "label_calibration": False})
    easy = project.build("ensemble").table("ensemble/leaderboard")
    assert (easy["score"].min() > 0.95, set(easy["rank"])) == (True, {1})
    assert "too easy" in " ".join(project.table("ensemble/warnings")["warning"])
    project.set(writer="benchmaker", benchmaker={"candidates": 2, "solves": 3})
    hard = project.build("ensemble").table("ensemble/leaderboard").set_index("model")
    assert hard.at["ash", "rank"] == 1 < hard.at["cedar", "rank"]
    assert project.table("ensemble/measures").set_index("measure").at["difficulty_controllability", "value"] > 0.3
    items = project.table("questions/drafts")
    project.set(size=40)
    endpoint.calls.clear()
    assert project.build("questions").table("questions/drafts").equals(items[:48])
    assert not endpoint.calls


@pytest.mark.parametrize(("always_first", "kept"), [(False, True), (True, False)])
def test_benchmakers_conflict_check_needs_both_orders_to_agree(project, endpoint, always_first, kept):
    def reply(call):
        if call.purpose == "write_number":
            return json.dumps(
                json.loads(endpoint.players[call.model].reply(call.purpose, call.messages)) | {"answer": "7"}
            )
        if call.purpose == "settle_conflict" and always_first:
            return json.dumps({"rating": 2, "right": "first"})

    endpoint.players, endpoint.intercept = {name: replace(each, skill=9) for name, each in PANEL.items()}, reply
    project.set(size=1, kinds={"number": 1}, writer="benchmaker", benchmaker={"candidates": 1, "solves": 2})
    assert (project.build("topics").stage("questions") == 0) == kept
    assert not kept or "7" not in set(project.table("questions/drafts")["label"])


def test_a_taxonomy_examples_own_items_and_shots(project, endpoint):
    (project.folder / "tree.csv").write_text("path\n/Rocks\n/Rocks/Slate\n/Rocks/Chalk\n")
    (project.folder / "examples.csv").write_text("question,label\nHow many sides has a die?,6\n")
    (project.folder / "own.csv").write_text("item_id,question,label\nmine,What is 2 + 2?,4\n")
    project.set(sources={"taxonomy": "tree.csv", "examples": "examples.csv", "items": "own.csv"})
    project.set_model("birch", shots=1)
    items = project.build().table("labels/items").set_index("item_id")
    assert set(items["topic"]) == {"Rocks > Slate", "Rocks > Chalk", "your own"}
    assert items.loc["mine", ["question", "calibration"]].tolist() == ["What is 2 + 2?", "given"]
    assert all(
        tagged("example", c.prompt) == ["How many sides has a die?"]
        for c in endpoint.calls
        if c.purpose == "write_number"
    )
    with_shots = [call for call in endpoint.calls if {"role": "assistant", "content": "Answer: 6"} in call.messages]
    assert {call.model for call in with_shots} == {"birch"}
    assert len(project.table("ensemble/weights")) == 4


def test_the_general_tree_and_the_three_levels(project):
    project.set(size=30, sources={"taxonomy": "general"}, kinds={"open": 1}, false_premises=0)
    items = project.build("questions").table("questions/drafts")
    assert items["topic"].str.partition(" > ")[0].nunique() > 10
    assert items["level"].value_counts().to_dict() == dict.fromkeys(["memorisation", "comprehension", "analysis"], 12)


def test_a_file_to_avoid_is_not_repeated(built):
    assert examboard("export", built.path("questions/drafts"), "--out", built.folder / "old.jsonl") == 0
    before = set(built.table("questions/drafts")["question"])
    built.set(sources={"avoid": "old.jsonl"})
    assert not before & set(built.build("questions").table("questions/drafts")["question"])
    assert set(built.table("questions/rejects")["reason"]) == {"duplicate"}


def test_a_prompt_is_overridden_by_a_file_that_dvc_sees(built, endpoint, capsys):
    stamp = built.folder / "data/stamp/digests.json"
    assert built.stage("stamp") == 0
    before = stamp.read_text()
    (built.folder / "prompts").mkdir()
    (built.folder / "prompts/compare.txt").write_text("{{default}}\nPrefer {plain} words.")
    assert built.stage("stamp") == 0
    assert stamp.read_text() != before
    built.build()
    assert {call.purpose for call in endpoint.calls} == {"compare"}
    assert endpoint.calls[0].messages[0]["content"].endswith('"second"}\nPrefer {plain} words.')
    (built.folder / "prompts/grad.txt").write_text("x")
    assert built.stage("stamp") == 2
    assert "Did you mean grade.txt?" in capsys.readouterr().err
