"""What a stage does with an endpoint's faults, with keys and with its recorded calls."""

import itertools
import shutil
import socket
import sqlite3
import threading
from contextlib import closing

import pytest

from examboard.gateway.keys import secrets_of
from examboard.settings.model import Model
from support.endpoint import error

KEY = "sk-test-8Qm2Zx71LpTn40Vw"

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def resit(built):
    """The same exam, with every answer still to be asked for."""
    built.set(sitting=1)
    shutil.rmtree(built.folder / "data/answers")
    return built


def same_answers(project, finished):
    return project.path("answers/answers").read_bytes() == finished.path("answers/answers").read_bytes()


def test_faults_that_outlast_the_retries_publish_nothing_and_only_they_are_asked_again(
    resit, endpoint, finished, capsys
):
    endpoint.intercept = lambda call: error(500, "Oops") if call.model == "ash" and "how many" in call.prompt else None
    assert resit.stage("answers") == 1
    assert "3 calls failed" in capsys.readouterr().err
    assert not resit.path("answers/answers").exists()
    endpoint.intercept = lambda call: None
    endpoint.calls.clear()
    assert resit.stage("answers") == 0
    assert len(endpoint.calls) == 3
    assert same_answers(resit, finished)


def test_accepted_gaps_have_no_score(resit, endpoint):
    endpoint.intercept = lambda call: error(500, "Oops") if call.model == "ash" and "how many" in call.prompt else None
    resit.set(accept_gaps=True)
    board = resit.build(since="answers").table("ensemble/leaderboard").set_index("model")
    assert board["missing"].to_dict() == {"ash": 3, "birch": 0, "cedar": 0}


def test_an_unreachable_endpoint_gets_a_few_clear_lines(resit, capsys):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}/v1"
        resit.set_model("ash", base_url=url)
        assert resit.stage("answers") == 1
    message = capsys.readouterr().err.partition("Error: ")[2]
    assert f"ash at {url}: no connection" in message
    assert len(message.splitlines()) == 3


def test_a_missing_key_is_named_but_only_when_a_call_needs_it(built, capsys):
    built.set_model("ash", api_key_env="ASH_KEY")
    assert built.stage("answers") == 0
    built.set(sitting=1)
    assert built.stage("answers") == 2
    assert "ASH_KEY is not set" in capsys.readouterr().err


def test_a_key_goes_to_its_own_model_and_is_written_nowhere(resit, endpoint, monkeypatch, capsys):
    monkeypatch.setenv("ASH_KEY", KEY)
    resit.set_model("ash", api_key_env="ASH_KEY")
    endpoint.intercept = lambda call: error(401, f"Bad key {call.headers['authorization']}")
    assert resit.stage("answers") == 2
    endpoint.intercept = lambda call: f"You sent {call.headers['authorization']}"
    assert resit.stage("answers") == 0
    assert {call.model for call in endpoint.calls if KEY in call.headers["authorization"]} == {"ash"}
    assert KEY not in "".join(capsys.readouterr())
    assert not resit.table("answers/calls")["text"].str.contains(KEY).any()
    assert KEY.encode() not in (resit.folder / ".examboard/replies.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://api.openai.com/v1", KEY),
        ("http://localhost:8000/v1", KEY),
        ("https://proxy.invalid/v1", KEY),
        ("https://other.invalid/v1", None),
        ("https://api.openai.com.invalid/v1", None),
    ],
)
def test_openais_key_is_the_default_only_where_it_belongs(monkeypatch, url, sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://proxy.invalid/v1/")
    assert secrets_of("m", Model(model="m", base_url=url)).key == sent


def test_rejected_parameters_are_dropped_and_the_calls_keep_their_keys(project, endpoint, finished):
    def fussy(call):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in call.body:
                return error(400, f"Unsupported parameter: '{name}'", param=name)
        purpose = "merge_attributes" if "<proposal>" in call.prompt else "propose_attributes"
        return f"```json\n{endpoint.players[call.model].reply(purpose, call.body['messages'])}\n```"

    endpoint.intercept = fussy
    project.build("topics")
    assert project.table("topics/topics").equals(finished.table("topics/topics"))
    assert project.table("topics/calls")["call_id"].equals(finished.table("topics/calls")["call_id"])


def test_one_slow_reply_holds_up_nobody_else(resit, endpoint, finished, monkeypatch):
    monkeypatch.setattr("examboard.gateway.jobs.JOBS_IN_A_LANE", 2)
    total, arrivals, all_came = len(finished.table("answers/answers")), itertools.count(1), threading.Event()
    for slug in endpoint.players:
        resit.set_model(slug, concurrency=2)
    waited = []

    def first_waits_for_the_rest(_):
        arrival = next(arrivals)
        if arrival == total:
            all_came.set()
        if arrival == 1:
            waited.append(all_came.wait(30))

    endpoint.intercept = first_waits_for_the_rest
    assert resit.stage("answers") == 0
    assert waited == [True]
    assert same_answers(resit, finished)


@pytest.mark.parametrize(
    "change", [{"revision": "2"}, {"temperature": 0.5}, {"system_prompt": "Be brief."}, {"model": "birch"}]
)
def test_what_could_change_a_reply_changes_its_key(built, change):
    before = built.table("answers/calls").query("model == 'ash'")["call_id"]
    built.set_model("ash", **change)
    assert built.stage("answers") == 0
    assert not set(before) & set(built.table("answers/calls").query("model == 'ash'")["call_id"])


@pytest.mark.real_checks
def test_recorded_calls_refill_a_lost_cache(built, endpoint):
    before = built.outputs()
    shutil.rmtree(built.folder / ".examboard")
    assert built.build().outputs() == before
    assert not endpoint.calls


def test_a_cache_from_a_newer_version_is_left_alone(built, capsys):
    with closing(sqlite3.connect(built.folder / ".examboard/replies.sqlite")) as cache:
        cache.execute("PRAGMA user_version = 2")
    assert built.stage("answers") == 1
    assert "newer examboard" in capsys.readouterr().err
