"""The two promises: what a release stored still opens, and a program written against it still works.

Never rewrite a file of `tests/fixtures`. If a test here fails, add a migration.
"""

import json
import shutil
import tarfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from dvc.repo import Repo

from editions.kit import as_json, command, release, repro
from examboard import __version__
from examboard.editions.edition import EditionStore
from examboard.gateway import cache, ledger
from examboard.settings.loading import load_settings
from examboard.tables.catalogue import TABLES
from support.kept import ASK, GRADE, proxy_variables
from support.project import Project
from support.surface import surface

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEPT = sorted(path.name for path in FIXTURES.glob("*.tar.xz"))
FULL = [name for name in KEPT if name.endswith("-full.tar.xz")]
# Release 0.1.0 sent this question with `&lt;` in it.
MISPRINTED = "Is a < first true of specimen own-aaaaaaaaaa?"


@pytest.fixture
def kept(request, tmp_path, endpoint, monkeypatch):
    with tarfile.open(FIXTURES / request.param) as archive:
        archive.extract("history.bundle", tmp_path, filter="data")
        Project(tmp_path).shell("git", "clone", "--quiet", "history.bundle", "project")
        archive.extractall(tmp_path / "project", filter="data")
    for name, value in proxy_variables(endpoint).items():
        monkeypatch.setenv(name, value)
    return Project(tmp_path / "project")


@pytest.fixture
def edition(kept):
    with closing(EditionStore(kept.folder)) as store:
        yield store.edition("first")


def check_out(project):
    with Repo(str(project.folder)) as repo:
        repo.checkout(force=True)


def call_ids(edition):
    return {call for name in TABLES if name.endswith("/calls") for call in edition.table(name)["call_id"]}


def test_this_release_has_kept_a_project():
    assert "dev" in __version__ or f"{__version__}-full.tar.xz" in KEPT, "Run tests/fixtures/keep.py"


@pytest.mark.parametrize("kept", KEPT, indirect=True)
def test_its_settings_and_every_table_open(kept):
    with closing(EditionStore(kept.folder)) as store:
        assert load_settings(kept.folder) == store.edition().settings
        for edition in store.editions:
            files = edition.manifest["files"]
            stored = [name for name, table in TABLES.items() if table.path.as_posix() in files]
            assert len(stored) == sum(path.endswith(".parquet") and path.startswith("data/") for path in files)
            rows = {name: len(edition.table(name)) for name in stored}
            assert (rows["ensemble/benchmark"], rows["ensemble/leaderboard"]) == (edition.manifest["items"], 3)


@pytest.mark.parametrize("kept", KEPT, indirect=True)
def test_its_edition_is_shown_traced_and_verified(kept, edition):
    shown = as_json(kept, "editions", "first")
    assert shown["decision"] == {"chosen": "ash", "why": "It led."}
    assert shown["leaderboard"] == json.loads(kept.shell("git", "show", "first:edition.json"))["leaderboard"]
    item = edition.table("ensemble/benchmark").iloc[0]
    assert item["question"] in command(kept, "trace", item["item_id"], "--edition", "first")[1]
    verified = as_json(kept, "verify", "first")
    assert (verified["verified"], "labels" in verified["rebuilt"]) == (True, True)


@pytest.mark.parametrize("kept", ["0.1.0-full.tar.xz"], indirect=True)
@pytest.mark.parametrize("name", ["first", "second"])
def test_only_the_rows_of_a_corrected_fault_would_change(kept, name):
    found = as_json(kept, "verify", name, "--strict", code=1)
    assert (found["problems"], [each["stage"] for each in found["not_rebuilt"]]) == ([], ["answers"])
    with closing(EditionStore(kept.folder)) as store:
        items = store.edition(name).table("labels/items").set_index("item_id")
    assert {items.at[row["item_id"], "question"] for row in found["changes"][0]["rows"]} == {MISPRINTED}
    assert found["command"].endswith(f"@7fcd2ee examboard verify {name}")


@pytest.mark.parametrize("kept", KEPT, indirect=True)
def test_its_cache_and_ledger_hold_every_call(kept, edition):
    state = kept.folder / ".examboard"
    calls = edition.table("answers/calls")
    with closing(cache.ReplyCache(state / cache.FILE_NAME)) as replies:
        assert [replies.get(call).text for call in calls["call_id"]] == list(calls["text"])
    *earlier, last = (call_ids(each) for each in edition.store.editions)
    with closing(ledger.Ledger(state / "spend.sqlite", None)) as spend:
        # Renewing starts the count afresh.
        assert spend.spent == pytest.approx(0.01 * len(last.difference(*earlier)))


@pytest.mark.parametrize("kept", FULL, indirect=True)
@pytest.mark.parametrize("name", ["first", "second"])
def test_running_it_again_keeps_the_exam_and_repeats_only_wrong_calls(kept, endpoint, name):
    kept.shell("git", "checkout", "--quiet", name)
    check_out(kept)
    if name == "first":
        shutil.rmtree(kept.folder / "data/history")
    before = {table: kept.table(table) for table in ("labels/items", "answers/answers")}
    kept.build()
    compared = ["item_id", "kind", "question", "label", "generator", "form", "passage", "image", "calibration"]
    pd.testing.assert_frame_equal(kept.table("labels/items")[compared], before["labels/items"][compared])
    pd.testing.assert_frame_equal(kept.table("answers/answers"), before["answers/answers"])
    assert {call.prompt for call in endpoint.calls} <= {MISPRINTED}


@pytest.mark.parametrize("kept", FULL, indirect=True)
def test_it_goes_on_to_the_next_edition(kept):
    assert command(kept, "renew")[0] == 0
    release(repro(kept), "third")
    assert kept.table("labels/items")["anchor_of"].eq("second").any()
    assert as_json(kept, "diff", "second", "third")["settings"] == [
        {"setting": name, "before": 1, "after": 2} for name in ("seed", "sitting")
    ]


@pytest.mark.parametrize("kept", FULL, indirect=True)
def test_ask_and_grade_write_the_same_rows_from_its_cache(kept, endpoint):
    for arguments, name in ((ASK, "asked.jsonl"), (GRADE, "graded.jsonl")):
        assert command(kept, *arguments, "--out", "again.jsonl")[0] == 0
        then, now = (pd.read_json(kept.folder / each, lines=True, dtype=False) for each in (name, "again.jsonl"))
        assert [column for column in now if column in then] == list(then)
        # Release 0.1.0 had no judge settle a short answer in `ask`.
        comparable = ~then["unsettled"] | (arguments == GRADE)
        pd.testing.assert_frame_equal(now.loc[comparable, list(then)], then[comparable])
    assert {call.prompt for call in endpoint.calls if call.purpose != "settle"} <= {MISPRINTED}


@pytest.mark.parametrize("kept", FULL, indirect=True)
def test_its_commands_flags_settings_names_and_columns_are_all_still_there(kept):
    check_out(kept)
    promised = set(json.loads((kept.folder / "surface.json").read_text()))
    assert len(promised) > 500
    assert not promised - set(surface(kept))
