"""What each release stored must open in this one. Never rewrite a file of `tests/fixtures`: migrate it."""

import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from editions.kit import as_json, command
from examboard import __version__
from examboard.editions.edition import Shelf
from examboard.gateway import cache, ledger
from examboard.settings.loading import load_settings
from examboard.tables.catalogue import TABLES
from support.project import Project

KEPT = sorted((Path(__file__).parents[1] / "fixtures").glob("*.tar.xz"))


@pytest.fixture(scope="module", params=KEPT, ids=lambda path: path.name)
def kept(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    with tarfile.open(request.param) as archive:
        archive.extract("history.bundle", folder, filter="data")
        Project(folder).shell("git", "clone", "--quiet", "history.bundle", "project")
        archive.extractall(folder / "project", filter="data")
    return Project(folder / "project")


@pytest.fixture
def edition(kept):
    with closing(Shelf(kept.folder)) as shelf:
        yield shelf.edition("first")


def test_this_release_has_kept_a_project():
    assert f"{__version__}.tar.xz" in [path.name for path in KEPT], "Run tests/fixtures/keep.py"


def test_its_settings_and_every_table_open(kept, edition):
    assert load_settings(kept.folder) == edition.settings
    stored = [name for name, table in TABLES.items() if table.path.as_posix() in edition.manifest["files"]]
    assert len(stored) == sum(
        path.endswith(".parquet") and path.startswith("data/") for path in edition.manifest["files"]
    )
    rows = {name: len(edition.table(name)) for name in stored}
    assert (rows["ensemble/benchmark"], rows["ensemble/leaderboard"]) == (9, 3)


def test_its_edition_is_shown_traced_and_verified(kept, edition):
    assert as_json(kept, "editions", "first")["decision"] == {"chosen": "ash", "why": "It led."}
    item = edition.table("ensemble/benchmark").iloc[0]
    assert item["question"] in command(kept, "trace", item["item_id"], "--edition", "first")[1]
    verified = as_json(kept, "verify", "first")
    assert (verified["verified"], "answers" in verified["rebuilt"]) == (True, True)


def test_its_cache_and_ledger_hold_every_call(kept, edition):
    state = kept.folder / ".examboard"
    calls = edition.table("answers/calls")
    with closing(cache.ReplyCache(state / cache.FILE_NAME)) as replies:
        assert [replies.get(call).text for call in calls["call_id"]] == list(calls["text"])
        with closing(ledger.Ledger(state / "spend.sqlite", None)) as spend:
            assert spend.spent == pytest.approx(0.01 * len(replies))
