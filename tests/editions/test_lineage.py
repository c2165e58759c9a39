"""An auditor with only the git repository and the DVC remote."""

import json
import os
import signal
import subprocess
import time
from contextlib import closing

import pandas as pd
import pytest

from editions.kit import as_json, command, release, repro
from examboard.editions.edition import EditionStore
from support.endpoint import RESET
from support.players import Player
from support.project import Project, activated, entry


@pytest.fixture
def clone(lineage, endpoint, tmp_path):
    endpoint.calls.clear()
    endpoint.intercept = lambda call: RESET
    return lineage.clone(tmp_path / "clone")


@pytest.fixture
def copy(lineage, endpoint, tmp_path):
    endpoint.calls.clear()
    return lineage.project.copy(tmp_path / "copy")


def test_what_a_killed_command_fetched_is_cleared_by_the_next(lineage, clone):
    with subprocess.Popen(["git", "--version"]) as ended:
        left = clone.folder / f".examboard/.fetched.{ended.pid}.partial"
    left.mkdir(parents=True)
    as_json(clone, "trace", lineage.corrected, "--edition", "march")
    assert not list(left.parent.glob("*.partial"))


def test_an_old_edition_is_shown_traced_diffed_and_verified_in_a_fresh_clone(lineage, clone, endpoint):
    assert [row["name"] for row in as_json(clone, "editions")] == ["march", "april", "may"]
    shown = as_json(clone, "editions", "march")
    assert (shown["decision"], len(shown["runs"])) == ({"chosen": "ash", "why": "Cheap, and as good."}, 2)
    assert "Why: Cheap, and as good." in command(clone, "editions", "march")[1]
    assert (clone.folder / ".examboard/editions/march/index.html").stat().st_size > 10**5
    story = as_json(clone, "trace", lineage.corrected, "--edition", "march")
    assert (story["label"]["label"], story["label"]["calibration"]) == ("777", "corrected")
    assert story["source"]["passage"] in story["prompt"][-1]["content"]
    assert (len(story["votes"]), len(story["answers"]), story["weight"] > 0) == (3, 3, True)
    assert "corrected by a person" in command(clone, "trace", lineage.corrected, "--edition", "march")[1]
    changed = as_json(clone, "diff", "march", "april", "--fail-if-worse")
    assert ([each["setting"] for each in changed["settings"]], changed["items"]["kept"]) == (["seed", "sitting"], 30)
    for name in ("march", "may"):
        assert len(as_json(clone, "verify", name)["rebuilt"]) == 11
    assert not endpoint.calls
    assert clone.shell("git", "status", "--porcelain") == ""


def test_a_renewed_exam_repeats_only_its_anchors_and_asks_everyone_again(lineage):
    with closing(EditionStore(lineage.project.folder)) as shelf:
        march, april, may = (edition.table("labels/items") for edition in shelf.editions)
        calls = [set(edition.table("answers/calls")["call_id"]) for edition in shelf.editions]
    repeated = may[may["question"].isin([*march["question"], *april["question"]])]
    assert list(repeated["anchor_of"]) == ["april"] * 30
    assert not calls[1] & calls[2]
    assert len(lineage.project.table("ensemble/benchmark")) == 60


def test_a_swapped_model_and_one_that_memorised_are_flagged(lineage, clone):
    drift = lineage.project.table("ensemble/drift").set_index("model")
    assert drift["change"].lt(0).where(drift["drifted"]).dropna().to_dict() == {"birch": True, "cedar": False}
    assert list(drift.index[drift["memorised"]]) == ["cedar"]
    assert "may have memorised" in lineage.project.report
    assert as_json(clone, "diff", "april", "may", "--fail-if-worse", code=1)["worse"] == ["birch"]
    assert "worse" in command(clone, "diff", "april", "may")[1]


def test_no_question_or_document_enters_git(lineage):
    objects = subprocess.run(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=lineage.project.folder, capture_output=True
    )
    assert b"Release edition may" in objects.stdout
    assert not [word for word in (b"specimen", b"Lost luggage") if word in objects.stdout]


def test_a_candidate_added_in_a_clone_costs_only_calls_about_its_answers(clone, endpoint):
    endpoint.players["elm"], endpoint.intercept = Player("elm"), lambda call: None
    clone.shell("dvc", "pull")
    clone.set_model("elm", **entry(endpoint, "elm", roles=["candidate"]))
    assert clone.stage("stamp") == 0
    assert "elm" in set(clone.build().table("ensemble/leaderboard")["model"])
    assert all(call.model == "elm" or "in the elm manner" in call.prompt for call in endpoint.calls)


@pytest.mark.parametrize("path", ["data/scores/scores.parquet", "data/answers/calls.parquet", "travel.md"])
def test_one_changed_byte_fails_verification_and_is_named(copy, capsys, path):
    files = json.loads(copy.shell("git", "show", "march:edition.json"))["files"]
    [md5] = [hashes["md5"] for name, hashes in files.items() if name.endswith(path)]
    stored = copy.folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
    content = bytearray(stored.read_bytes())
    content[len(content) // 2] ^= 1
    stored.chmod(0o644)
    stored.write_bytes(content)
    assert command(copy, "verify", "march")[0] == 1
    assert f"{path} of march has changed" in capsys.readouterr().err


def test_a_table_that_was_edited_before_the_release_does_not_rebuild(copy, capsys):
    board = copy.table("ensemble/leaderboard")
    board.assign(score=board["low"]).to_parquet(copy.path("ensemble/leaderboard"))
    assert "working copy" in as_json(copy, "verify", "may", code=1)["problems"][0]["problem"]
    copy.shell("dvc", "commit", "--force")
    copy.set(push=False)
    release(copy, "rigged")
    assert command(copy, "verify", "rigged")[0] == 1
    assert "leaderboard.parquet does not follow from the recorded calls" in capsys.readouterr().err


def test_another_version_says_which_rows_it_would_change(clone, monkeypatch, capsys):
    monkeypatch.setattr("examboard.editions.verify.__version__", "9.0")
    monkeypatch.setattr("examboard.graders.judges.pairwise._COMPARE", "Compare them otherwise.")
    found = as_json(clone, "verify", "march")
    assert ([each["stage"] for each in found["not_rebuilt"]], found["problems"]) == (["comparisons"], [])
    assert found["command"].endswith("examboard verify march")
    verdicts = found["changes"][0]
    assert (verdicts["file"], verdicts["columns"]) == ("data/comparisons/verdicts.parquet", ["status", "winner"])
    assert command(clone, "verify", "march", "--strict")[0] == 1
    assert verdicts["rows"][0]["item_id"] in capsys.readouterr().err


def test_release_refuses_a_used_name_and_stale_results(copy, capsys):
    assert [command(copy, "release", name)[0] for name in ("may", "two words")] == [2, 2]
    (copy.folder / "policies/new.md").write_text(
        "Hail is covered when the stones are larger than a walnut, and not before."
    )
    assert command(copy, "release", "june")[0] == 1
    assert "stale, failed or have not run: topics" in capsys.readouterr().err
    assert copy.shell("git", "tag").split() == ["april", "march", "may"]


def test_release_needs_no_identity_and_commits_nothing_else(copy, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    copy.shell("git", "config", "user.useConfigOnly", "true")
    copy.set(push=False)
    (copy.folder / "notes.txt").write_text("mine")
    copy.shell("git", "add", "notes.txt")
    release(copy, "june")
    assert copy.shell("git", "show", "--name-only", "--format=", "HEAD").split() == ["edition.json", "params.yaml"]
    assert "A  notes.txt" in copy.shell("git", "status", "--porcelain")
    assert "no DVC remote holds june" in capsys.readouterr().err


def test_a_release_that_is_killed_leaves_a_whole_edition_or_none(copy):
    copy.set(push=False)
    for number, sign in enumerate(("edition-inputs/index.json", "edition-inputs.dvc", "edition.json")):
        (copy.folder / sign).unlink(missing_ok=True)
        with subprocess.Popen(
            ["examboard", "release", f"try-{number}"], cwd=copy.folder, env=activated(), start_new_session=True
        ) as run:
            while run.poll() is None and not (copy.folder / sign).exists():
                time.sleep(0.002)
            os.killpg(run.pid, signal.SIGKILL)
    release(copy, "june")
    for edition in as_json(copy, "editions")[3:]:
        assert as_json(copy, "verify", edition["name"])["verified"]


def test_renewing_twice_is_renewing_once_and_keeps_the_users_comments(copy):
    params = copy.folder / "params.yaml"
    params.write_text(params.read_text().replace("seed: 2", "seed: 2  # mine"))
    assert [command(copy, "renew")[0] for _ in range(2)] == [0, 0]
    assert "seed: 3  # mine" in params.read_text()


@pytest.mark.parametrize(("options", "asked"), [((), 66), (("--short", 20), 20)])
def test_a_new_model_is_placed_on_an_edition_without_touching_it(clone, endpoint, options, asked):
    endpoint.players["elm"], endpoint.intercept = Player("elm", 20), lambda call: None
    where = "--model", "elm", "--base-url", endpoint.url, "--out", clone.folder.parent / "elm.csv"
    code, printed = command(clone, "ask", "--edition", "april", *where, *options)
    assert (code, printed.splitlines()[1].split()[0], printed.splitlines()[1].split()[-1]) == (0, "elm", "new")
    assert sum(call.model == "elm" for call in endpoint.calls) == pd.read_csv(where[-1])["item_id"].nunique() == asked
    assert clone.shell("git", "status", "--porcelain") == ""


def test_a_new_edition_has_a_new_budget_and_learns_from_missed_items(tmp_path, endpoint):
    project = Project.with_dvc(tmp_path, endpoint, budget=2.5, kinds={"choice": 1})
    for name in endpoint.players:
        project.set_model(name, price={"call": 0.01})
    release(repro(project), "one")
    assert 1.25 < as_json(project, "editions", "one")["cost"]["dollars"] < 2.5
    assert command(project, "renew")[0] == 0
    assert (
        project.build("answers")
        .table("labels/items")
        .query("anchor_of.isna()")["question"]
        .str.contains("at depth 1")
        .all()
    )
