"""`examboard ask`: its table, its cache and its secrets."""

import base64
import resource
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from urllib.parse import unquote

import pandas as pd
import pytest

from support.endpoint import Endpoint, error
from support.exam import question
from support.project import PANEL, activated

KEY = "sk-test-8Qm2Zx71/pTn40Vw"


def start(exam, *options, **process):
    command = ["examboard", *exam.arguments(*options)]
    return subprocess.Popen(
        command, env=activated(), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **process
    )


def committed(exam):
    with closing(sqlite3.connect(exam.cache / "replies.sqlite")) as cache:
        assert cache.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return cache.execute("SELECT count(*) FROM replies").fetchone()[0]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.xlsx", "out.parquet"])
def test_there_is_a_row_for_every_item_and_model_with_the_other_columns(exam, endpoint, monkeypatch, name):
    monkeypatch.setattr("examboard.evaluation.standalone._ROWS_IN_A_BLOCK", 2)
    rows = [
        {"id": "c", "question": "Which?", "choices": ["tin", "zinc"], "answer": "B", "level": None, "status": "new"},
        {"id": "n", "question": "How many?", "answer": "3", "passage": "There are two.", "level": 2},
        {"id": "o", "question": "Why?", "kind": "open", "level": "high"},
    ]
    endpoint.intercept = lambda call: "Answer: B" if "zinc" in call.prompt else "Answer: 2"
    exam.out = exam.folder / name
    assert exam.write(rows).ask(models=["ash", "birch"]) == 0
    readers = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".jsonl": lambda path: pd.read_json(path, lines=True)}
    table = readers.get(exam.out.suffix, lambda path: pd.read_excel(path, engine="calamine"))(exam.out)
    assert list(table.columns[:6]) == ["item_id", "model", "reply", "extracted", "status", "score"]
    assert list(table["item_id"] + table["model"]) == ["cash", "cbirch", "nash", "nbirch", "oash", "obirch"]
    assert list(table["score"].fillna(-1)) == [1, 1, 0, 0, -1, -1]
    assert (table["status"][4], table["level"][4], table["recorded_status"][0]) == ("not_applicable", "high", "new")
    assert {call.prompt for call in endpoint.calls} == {
        "Which?\nA. tin\nB. zinc",
        "<passage>There are two.</passage>\nHow many?",
    }


def test_repeats_and_endpoints_never_share_a_cache_entry(exam, endpoint):
    exam.write([{"question": question(0), "label": "1"}] * 3)
    assert exam.ask() == exam.ask() == 0
    with Endpoint(PANEL) as other:
        assert exam.ask(url=other.url) == 0
    assert (len(endpoint.calls), len(other.calls), committed(exam)) == (3, 3, 6)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_loses_no_reply(exam, endpoint, stop):
    reached, stopped = threading.Event(), threading.Event()

    def hang_from_the_thirtieth(_):
        if len(endpoint.calls) >= 30:
            reached.set()
            stopped.wait(60)

    endpoint.intercept = hang_from_the_thirtieth
    with start(exam.write(60), "--concurrency", 1) as run:
        assert reached.wait(60)
        run.send_signal(stop)
        assert "Traceback" not in run.stderr.read()
    stopped.set()
    assert run.returncode in (-signal.SIGKILL, 130)
    assert not exam.out.exists()
    assert exam.ask() == 0
    assert len(endpoint.calls) == 61


def test_a_full_disk_stops_the_calls_and_keeps_what_was_committed(exam, endpoint):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    with start(exam.write(300), "--concurrency", 4, preexec_fn=little_room) as run:
        assert "If the disk is full" in run.stderr.read()
    kept, paid = committed(exam), len(endpoint.calls)
    assert run.returncode == 1
    assert 0 < kept <= paid <= kept + 8
    assert exam.ask() == 0
    assert len(endpoint.calls) - paid == 300 - kept


def test_two_runs_can_share_a_cache(exam, endpoint):
    exam.write(400)
    endpoint.intercept = lambda call: time.sleep(0.01)
    with start(exam, "--concurrency", 4) as first, start(exam, "--concurrency", 4) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert committed(exam) == 400
    assert exam.rows["status"].eq("graded").all()


@pytest.mark.parametrize(
    ("damage", "most_asked_again"),
    [
        (lambda content: b"not a database" * 999, 200),
        (lambda content: content[: len(content) // 8192 * 4096], 199),
        (lambda content: content.replace(b"I recall", b"I recalk", 1), 1),
    ],
)
def test_a_damaged_cache_is_set_aside_and_its_sound_rows_are_kept(exam, endpoint, capsys, damage, most_asked_again):
    assert exam.write(200).ask() == 0
    clean, cache = exam.rows, exam.cache / "replies.sqlite"
    with closing(sqlite3.connect(cache)) as database:
        database.execute("VACUUM")
    cache.write_bytes(damage(cache.read_bytes()))
    assert exam.ask() == 0
    assert "was damaged" in capsys.readouterr().err
    assert (exam.cache / "replies.sqlite.damaged-1").exists()
    assert exam.rows.equals(clean)
    assert 0 < len(endpoint.calls) - 200 <= most_asked_again


@pytest.mark.parametrize("carrier", ["variable", "login", "query"])
@pytest.mark.parametrize("code", [200, 401, 500])
@pytest.mark.usefixtures("quick_retries")
def test_a_secret_reaches_its_endpoint_and_nothing_else(exam, endpoint, monkeypatch, capsys, carrier, code):
    monkeypatch.setattr("os.environ", {"MY_KEY": KEY})
    escaped, login = KEY.replace("/", "%2F"), base64.b64encode(f"me:{KEY}".encode()).decode()
    url, options, sent = {
        "variable": (endpoint.url, ["--api-key-env", "MY_KEY"], KEY),
        "login": (endpoint.url.replace("//", f"//me:{escaped}@"), [], login),
        "query": (f"{endpoint.url}?api-version=1&key={escaped}", [], f"api-version=1&key={KEY}"),
    }[carrier]

    def echo(call):
        said = f"You sent {KEY} as {call.headers['authorization']} to {call.path}"
        return said if code == 200 else error(code, said)

    endpoint.intercept = echo
    assert (exam.ask(*options, url=url) == 0) == (code == 200)
    assert sent in endpoint.calls[0].headers["authorization"] + unquote(endpoint.calls[0].path)
    written = "".join(capsys.readouterr()) + (exam.cache / "replies.sqlite").read_text("latin-1")
    written += exam.rows.to_csv() if code == 200 else ""
    assert "[secret]" in written
    assert not [form for form in ("8Qm2Zx71", login) if form in written]


def test_wrong_options_make_no_call(exam, endpoint):
    assert exam.ask(models=["ash", "ash"]) == exam.ask(url="localhost") == exam.ask("--timeout", 0) == 2
    exam.out = exam.items
    assert exam.ask() == 2
    assert not endpoint.calls
