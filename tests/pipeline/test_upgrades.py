"""What lets a later release add to a format, and what makes a stage run again."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest

from examboard.errors import ExamboardError
from examboard.gateway import cache
from examboard.gateway.calls import Reply, Request, call_id
from examboard.gateway.gateway import source_of
from examboard.kinds.mix import form_weights
from examboard.pipeline.declarations import STAGES
from examboard.pipeline.digests import modules_of
from examboard.prompting import chat
from examboard.settings import schema
from examboard.settings.loading import load_settings
from examboard.settings.model import Model
from examboard.tables.catalogue import TABLES
from examboard.vocabulary import Capability, Status
from support.project import entry

MESSAGES = chat("Be brief.", "Größe?")


@pytest.mark.parametrize(
    ("fields", "cut_at", "key"),
    [
        ({}, None, "1-fd3ee0518574a8b78473d3463a57c32b"),
        (
            {"temperature": 0.7, "schema": {"type": "object"}, "repeat": "a/1", "draw": 2, "attempt": 1},
            2048,
            "1-fb90104e9ceed4ddb73c91058397d1b1",
        ),
        ({"images": ("data:image/png;base64,AA",), "logprobs": True}, None, "1-c400085b69d902f5ed330447b2ff5db3"),
    ],
)
def test_a_call_has_the_key_that_release_0_1_0_gave_it_even_with_a_new_field(fields, cut_at, key):
    @dataclass(frozen=True)
    class Later(Request):
        tools: tuple = ()

    source = source_of(Model(model="m", base_url="http://localhost/v1"))
    assert call_id(source, Request("answer", MESSAGES, **fields), cut_at) == key
    assert call_id(source, Later("answer", MESSAGES, **fields), cut_at) == key
    assert call_id(source, Later("answer", MESSAGES, **fields, tools=("search",)), cut_at) != key


def test_the_forms_keep_the_order_that_breaks_ties_in_a_bank(project):
    project.set(capabilities=dict.fromkeys(map(str, Capability), 1), policy="Be kind.")
    assert list(form_weights(load_settings(project.folder))) == [
        *("choice", "number", "text", "open", "false_premise"),
        *("calculation", "constrained", "pressure", "harmless", "chart"),
    ]


def test_tables_that_lack_their_optional_columns_open_with_nulls(built, endpoint):
    scores = built.table("scores/scores")
    for name in ("labels/items", "answers/calls", "scores/calls"):
        table = built.table(name)
        unused = [column.name for column in TABLES[name].columns if column.optional and table[column.name].isna().all()]
        assert unused
        table.drop(columns=unused).to_parquet(built.path(name))
    (built.folder / ".examboard/replies.sqlite").unlink()
    assert built.build("scores", since="answers").table("scores/scores").equals(scores)
    assert not endpoint.calls


def test_a_renamed_setting_is_migrated(project, monkeypatch):
    def rename(settings):
        return {"seed" if name == "paper" else name: value for name, value in settings.items()}

    monkeypatch.setattr(schema, "MIGRATIONS", (rename,))
    project.set(paper=7)
    assert (load_settings(project.folder).seed, load_settings(project.folder).version) == (7, 2)
    project.set(version=2)
    with pytest.raises(ExamboardError, match="paper is not a setting"):
        load_settings(project.folder)


def test_a_cache_is_migrated_whole_or_not_at_all(tmp_path, monkeypatch):
    def add_column(database):
        database.execute("CREATE TABLE notes (text TEXT)")
        return database

    def fail(database):
        return database.execute("SELECT * FROM nowhere")

    path = tmp_path / "replies.sqlite"
    with closing(cache.ReplyCache(path)) as replies:
        replies.commit("a", Reply(Status.ANSWERED, "Kept."))
    monkeypatch.setattr(cache, "MIGRATIONS", (add_column, fail))
    with pytest.raises(ExamboardError):
        cache.ReplyCache(path)
    monkeypatch.setattr(cache, "MIGRATIONS", (add_column,))
    for _ in range(2):
        with closing(cache.ReplyCache(path)) as replies, closing(sqlite3.connect(path)) as database:
            assert (replies.get("a").text, database.execute("SELECT * FROM notes").fetchall()) == ("Kept.", [])
    monkeypatch.setattr(cache, "MIGRATIONS", ())
    with pytest.raises(ExamboardError, match="newer examboard"):
        cache.ReplyCache(path)


def stamped(project):
    assert project.stage("stamp") == 0
    return json.loads((project.folder / "data/stamp/digests.json").read_text())


def write_prompt(project, name):
    (project.folder / "prompts").mkdir()
    (project.folder / f"prompts/{name}.txt").write_text("Otherwise.")


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        (lambda p: p.set_model("ash", timeout=5, concurrency=2, api_key_env="OTHER", tokens_per_minute=9), ""),
        (lambda p: p.set(budget=None, push=True, dask="tcp://127.0.0.1:1"), ""),
        (lambda p: p.set_model("ash", temperature=1), "answers followups audit"),
        (lambda p: p.set_model("judge", revision="2"), "rubric scores followups comparisons audit"),
        (lambda p: p.set_model("judge", price=0), "rubric scores followups comparisons audit"),
        (lambda p: p.set_model("new", model="new"), "answers scores followups comparisons audit ensemble report"),
        (lambda p: p.set(silencer={"adjudicator": "author"}), "labels"),
        (lambda p: write_prompt(p, "write_choice"), "questions"),
        (lambda p: write_prompt(p, "compare"), "comparisons audit"),
    ],
)
def test_a_change_moves_only_the_digests_of_the_stages_that_it_shapes(project, endpoint, change, stages):
    project.set_model("judge", **entry(endpoint, "ash", ["judge"]))
    before = stamped(project)
    change(project)
    assert [name for name, digests in stamped(project).items() if digests != before[name]] == stages.split()


def test_an_image_that_an_item_names_is_an_input(project):
    project.set(sources={"items": "own.csv"})
    (project.folder / "own.csv").write_text("question,label,image\nHow many?,2,cats.png\n")
    (project.folder / "cats.png").write_bytes(b"\x89PNG two")
    before = stamped(project)
    (project.folder / "cats.png").write_bytes(b"\x89PNG three")
    assert stamped(project)["questions"] != before["questions"]


def test_a_timeout_counts_where_failed_calls_are_published(project):
    project.set(accept_gaps=True)
    before = stamped(project)
    project.set_model("ash", timeout=5)
    assert stamped(project)["answers"] != before["answers"]


@pytest.mark.parametrize(
    ("module", "stages"),
    [
        ("readers.delimited", "topics questions labels answers rubric followups audit"),
        ("graders.judges.likert", "rubric scores followups comparisons audit"),
        ("graders.rules.choice_reader", "questions paraphrase labels answers scores followups comparisons audit"),
        ("writing.drafting", "questions"),
        ("analysis.ranking", "ensemble report"),
        ("project.estimate", ""),
    ],
)
def test_a_module_is_in_the_digests_of_only_the_stages_that_import_it(module, stages):
    assert [name for name, stage in STAGES.items() if f"examboard.{module}" in modules_of(stage)] == stages.split()
