"""The peer examination, a person's review, and the audits."""

import json
from contextlib import chdir
from dataclasses import replace

import pandas as pd
import pytest

from support.exam import question
from support.players import Player
from support.project import PANEL, Project, entry, examboard
from support.specimens import answers_to, chance, tagged

OPEN = {"kinds": {"open": 1}, "followups": False, "comparisons": False, "false_premises": 0}


def test_many_judges_share_the_answers_evenly_and_a_guessing_one_loses_its_say(tmp_path, endpoint):
    endpoint.players = PANEL | {name: Player(name, guesses=name == "dice") for name in ("dice", "elm", "fir")}
    models = {name: entry(endpoint, name, *[["judge"]] * (name not in PANEL)) for name in endpoint.players}
    project = Project.bare(tmp_path, endpoint, size=50, models=models, grading={"self_grades": 12}, **OPEN).build()
    scores = project.table("scores/scores")
    own = scores["judge"] == scores["model"]
    assert set(scores[~own].groupby(["model", "judge"]).size()) == {36}
    assert own.sum() == 3 * 12
    assert list(project.table("ensemble/judges").dropna(subset="flagged")["judge"]) == ["dice"]
    counted = (
        scores[~own & scores["judge"].ne("dice")].groupby(["model", "item_id"])["score"].mean().groupby("model").mean()
    )
    assert project.table("ensemble/leaderboard").set_index("model")["uniform"].to_dict() == pytest.approx(
        counted.to_dict()
    )


def test_if_every_judge_is_flagged_the_open_items_leave_the_score(project, endpoint):
    endpoint.players = {name: replace(player, leniency=9) for name, player in PANEL.items()}
    project.set(size=30, **OPEN | {"kinds": {"open": 1, "choice": 1}})
    board = project.build().table("ensemble/leaderboard")
    assert (set(board["items"]), board["by_judges"].count()) == ({18}, 0)
    assert "open items are left out of the score" in project.report


def test_follow_ups_go_on_in_one_conversation_for_the_set_rounds(project, endpoint):
    endpoint.players = {name: replace(player, skill=9) for name, player in PANEL.items()}
    project.set(size=2, **OPEN | {"followups": {"rounds": 3}})
    assert project.build("followups").table("followups/followups")["round"].value_counts().tolist() == [9] * 4
    assert max(len(call.messages) for call in endpoint.calls) == 8


def test_the_audits(project, endpoint):
    endpoint.players["cedar"] = replace(PANEL["cedar"], fallible_author=True, self_preference=2)
    questions = [question(number) for number in range(40)]
    pd.DataFrame({"question": questions, "label": [answers_to(q)[0] for q in questions]}).to_csv(
        project.folder / "human.csv", index=False
    )
    project.set(
        size=90,
        kinds={"number": 5, "open": 1},
        reference={"items": "human.csv"},
        audit={"bias_split": 30, "style_bias": 10, "wording": 6, "quality": 4},
    )
    bias = project.build().table("ensemble/reference_bias").set_index(["generator", "part"])
    assert bias.at[("cedar", "label"), "low"] > 0 > bias.at[("ash", "label"), "low"]
    assert bias.at[("cedar", "total"), "estimate"] > bias.at[("cedar", "final"), "estimate"] + 0.3
    assert project.table("ensemble/judges").set_index("judge").at["cedar", "own_wording"] == 0.5
    measures = project.table("ensemble/measures").set_index("measure")["value"]
    assert (measures["effectiveness"] > 0.8, measures["faithfulness"], measures["alignment"]) == (True, 1, 0.5)
    assert "from its labels" in project.report


@pytest.mark.parametrize(
    ("preset", "purposes"), [("paper", {"try_item", "paraphrase"}), ("examiner", {"follow_up", "compare"})]
)
def test_the_papers_presets_run(tmp_path, endpoint, preset, purposes):
    models = [word for name in PANEL for word in ("--model", name)]
    assert examboard("init", tmp_path, "--size", 8, "--preset", preset, "--base-url", endpoint.url, *models) == 0
    project = Project(tmp_path).build()
    items, used = (
        project.table("labels/items").dropna(subset="adjudicator"),
        set(
            pd.concat([project.table(f"{s}/calls") for s in ("questions", "paraphrase", "followups", "comparisons")])[
                "purpose"
            ]
        ),
    )
    assert purposes <= used
    assert items["adjudicator"].eq(items["generator"]).all()
    assert "not corrected" in project.report


def review(project, *options):
    with chdir(project.folder):
        return examboard("review", *options)


def test_corrections_override_labels_and_no_sheet_is_overwritten(built, endpoint, capsys):
    path = built.folder / "review/first.csv"
    assert review(built, "--out", path, "--answers", 4) == 0
    sheet, items = pd.read_csv(path, dtype=str), built.table("labels/items").set_index("item_id")
    assert not {"model", "generator", "judge"} & set(sheet.columns)
    choice, number, text = (
        sheet.index[items.loc[sheet["item_id"].str[5:], "kind"].eq(kind)][0] for kind in ("choice", "number", "text")
    )
    other = "b" if sheet.at[choice, "label"] == "A" else "a"
    sheet.loc[[choice, number, text], "correction"] = other, "1,234.5", "Invalid"
    sheet.to_csv(path, index=False, sep=";")
    corrected = built.build().table("labels/items").query("calibration == 'corrected'")
    assert set(corrected["label"]) == {other.upper(), "1234.5"}
    assert list(built.table("labels/rejects")["detail"]) == ["found so by a person"]
    assert not endpoint.calls
    assert (review(built, "--out", path), review(built), review(built)) == (2, 0, 0)
    assert sorted(each.name for each in path.parent.iterdir()) == ["first.csv", "sheet-1.xlsx", "sheet-2.xlsx"]
    second = pd.read_excel(path.parent / "sheet-1.xlsx", engine="calamine")
    assert sheet.at[choice, "item_id"] not in set(second["item_id"])
    sheet.loc[choice, "correction"] = "Z"
    sheet.to_csv(path, index=False)
    assert built.stage("labels") == 2
    assert f"first.csv, row {choice + 2}: write a letter from A to D" in capsys.readouterr().err


def test_ratings_calibrate_the_judges_and_the_random_part_is_kept_from_them(project, endpoint):
    """The person likes what the judges think poor, and a judge that is given any drafted criteria sees that."""

    def liking(answer):
        return 6 - int(answer[-2])

    def judge(call):
        if call.purpose == "grade":
            answer = tagged("answer", call.prompt)[0]
            overall = liking(answer) if "draft 0." in call.messages[0]["content"] else 1 + int(5 * chance(answer))
            return json.dumps(
                dict.fromkeys(["accuracy", "coherence", "factuality", "comprehensiveness"], 2) | {"overall": overall}
            )

    endpoint.intercept = judge
    project.set(size=60, criteria_drafts=2, **OPEN | {"kinds": {"open": 9, "choice": 1}})
    path = project.folder / "review/sheet.csv"
    assert review(project.build(), "--out", path, "--answers", 150, "--labels", 0) == 0
    sheet = pd.read_csv(path, dtype=str)
    sheet["overall (1 to 5)"] = sheet["answer"].map(liking).where(sheet.index % 10 > 0)
    sheet.to_csv(path, index=False)
    ratings = project.build(since="rubric").table("rubric/ratings")
    assert project.table("rubric/calibration")["adopted"].tolist() == [True] * 3
    assert "draft 0." in (project.folder / "data/rubric/criteria.yaml").read_text()
    shown = " ".join(project.table("rubric/calls")["request"])
    random = sheet[sheet["answer_id"].isin(ratings.query("part == 'random'")["answer_id"])]
    assert len(random) > 50
    assert not any(question in shown for question in random["question"])
    assert project.table("ensemble/leaderboard")["by_judges"].is_monotonic_decreasing
    people = project.table("ensemble/people").set_index("model")
    assert people["score"].idxmax() == "cedar"
    assert ((people["high"] - people["low"]) < (people["alone_high"] - people["alone_low"])).all()
    project.set(sitting=1, sources={"taxonomy": "general"}, criteria_drafts=0)
    assert project.build("ensemble").table("ensemble/people").empty
