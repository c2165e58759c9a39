"""Every way in which a real endpoint is known to differ or fail, acted out over HTTP."""

import itertools
import json
import shutil
import socket
import threading
import time
from collections import Counter
from dataclasses import replace
from email.utils import formatdate

import pytest

from examboard.gateway.calls import TransientError
from examboard.gateway.faults import read_error
from support.endpoint import RESET, Response, completion, error
from support.exam import item_of
from support.specimens import chance

pytestmark = pytest.mark.usefixtures("quick_retries")

PASSING = [
    error(429, "Slow down", code="rate_limit_exceeded"),
    error(429, "Slow down", {"retry-after-ms": "5"}),
    error(429, "Slow down", {"Retry-After": "soon, maybe", "x-ratelimit-reset-requests": "-1"}),
    Response([{"error": {"code": 429, "message": "Check your plan and billing", "quotaId": "PerMinute"}}], 429),
    error(402, "Too much in flight", metadata={"limit_source": "openrouter_in_flight_budget"}),
    *(error(code, "Not now") for code in (408, 409, 500, 503, 529)),
    Response("<html>Bad gateway</html>", 502),
    Response("<html>Welcome</html>"),
    Response('{"choices": [{"mess'),
    Response({"error": {"code": 502, "message": "Upstream failed"}}, blanks=2),
    Response({"error": {"message": "Something broke"}}),
    Response({"choices": []}),
    Response({"choices": None}),
    Response("", blanks=2),
    Response("{}", blanks=2, hangs_up=True),
    RESET,
    *(completion("Answer: 1", finish) for finish in ("error", "abort", "aborted", "insufficient_system_resource")),
]


def clean_rows(exam):
    assert exam.ask() == 0
    shutil.rmtree(exam.cache)
    exam.endpoint.calls.clear()
    return exam.rows


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_retried_and_never_scored(exam, endpoint, fault):
    clean = clean_rows(exam)
    endpoint.intercept = lambda call: fault if sum(c.prompt == call.prompt for c in endpoint.calls) == 1 else None
    assert exam.ask() == 0
    assert exam.rows.equals(clean)
    assert len(endpoint.calls) == 8


def test_a_mix_of_all_passing_faults_on_three_requests_in_ten_changes_nothing(exam, endpoint):
    clean, tries = clean_rows(exam.write(5000)), Counter()

    def sometimes(call):
        tries[call.prompt] += 1
        luck = chance("faults", call.prompt, tries[call.prompt]) / 0.3
        return PASSING[int(luck * len(PASSING))] if luck < 1 else None

    endpoint.intercept = sometimes
    assert exam.ask() == 0
    assert exam.rows.equals(clean)
    assert 0.27 < 1 - 5000 / len(endpoint.calls) < 0.33


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after": "1.5"}, "", 1.5),
        ({"retry-after-ms": "250", "retry-after": "1"}, "", 0.25),
        ({"retry-after": lambda: formatdate(time.time() + 60, usegmt=True)}, "", 60),
        ({"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m0s"}, "", 360),
        ({"x-ratelimit-remaining-tokens": "9", "x-ratelimit-reset-tokens": "6m0s"}, "", 0),
        ({}, '[{"error": {"details": [{"retryDelay": "36s"}]}}]', 36),
        ({"retry-after": "nan", "retry-after-ms": "-1"}, "", 0),
    ],
)
def test_every_form_of_wait_is_read(headers, body, seconds):
    with pytest.raises(TransientError) as fault:
        read_error(429, body, {name: value() if callable(value) else value for name, value in headers.items()})
    assert fault.value.wait == pytest.approx(seconds, rel=0.05)


def test_a_retry_waits_at_least_the_hint(exam, endpoint):
    arrivals = []

    def once(_):
        arrivals.append(time.monotonic())
        return error(429, "Wait", {"Retry-After": "0.3"}) if len(arrivals) == 1 else None

    endpoint.intercept = once
    assert exam.write(1).ask() == 0
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize(
    ("response", "status", "score"),
    [
        (error(400, "Too much", code="context_length_exceeded"), "failed", None),
        (error(400, "This model's maximum context length is 65536 tokens"), "failed", None),
        (
            Response({"object": "error", "message": "Input is longer than the model's context length"}, 400),
            "failed",
            None,
        ),
        (error(500, "The request exceeds it", type="exceed_context_size_error"), "failed", None),
        (error(429, "Request too large for this model", code="rate_limit_exceeded"), "failed", None),
        (Response({"error": {"code": 400, "message": "Over the maximum context length"}}), "failed", None),
        (error(400, "No", code="content_filter"), "filtered", None),
        (error(403, "Your input was flagged by moderation"), "filtered", None),
        (Response({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), "filtered", None),
        (completion(None), "empty", 0),
        (completion(" \n"), "empty", 0),
        (completion(None, refusal="I decline."), "refused", 0),
        (completion(None, reasoning_content="Answer: {label}"), "empty", 0),
        (completion("<think>Answer: {label}"), "empty", 0),
        (completion("Answer: {label}</think>It is unclear."), "unparsed", 0),
        (completion("<think>Answer: 1</think>Answer: {label}", reasoning="Answer: 1"), "graded", 1),
        (completion([{"type": "text", "text": "Answer: {label}"}], "brand_new_reason"), "graded", 1),
        (completion("\ud83d Answer: {label}"), "graded", 1),
        (replace(completion("Answer: {label}"), blanks=5), "graded", 1),
    ],
)
def test_one_items_fate_gets_its_own_status_without_a_retry(exam, endpoint, response, status, score):
    label = json.loads(exam.items.read_text().splitlines()[2])["label"]
    filled = replace(response, body=json.dumps(response.body).replace("{label}", label))
    endpoint.intercept = lambda call: filled if item_of(call) == 2 else None
    assert exam.ask() == exam.ask() == 0
    assert list(exam.rows["status"]) == ["graded", "graded", status, "graded"]
    assert exam.rows["score"].isna()[2] if score is None else exam.rows["score"][2] == score
    # A failure is tried once in each run.
    assert len(endpoint.calls) == (5 if status == "failed" else 4)


@pytest.mark.parametrize(
    ("fault", "exit_code", "message"),
    [
        (error(401, "Unauthorized"), 2, "No API key was sent"),
        (error(404, "No such model"), 2, "Check the model's id"),
        (Response("", 307, {"Location": "/elsewhere"}), 2, "Check the model's id"),
        (error(429, "Pay up", type="insufficient_quota"), 1, "credit or quota is spent"),
        (error(402, "Pay up"), 1, "credit or quota is spent"),
        (error(400, "You have reached your specified API usage limits"), 1, "credit or quota is spent"),
        (Response([{"error": {"details": [{"quotaId": "RequestsPerDay"}]}}], 429), 1, "credit or quota is spent"),
        (error(429, "Come back tomorrow", {"Retry-After": "86400"}), 1, "a wait of 24.0 h"),
        (error(400, "Something odd"), 1, "Something odd"),
    ],
)
def test_a_lasting_fault_stops_that_model_only_and_the_run_resumes(exam, endpoint, capsys, fault, exit_code, message):
    endpoint.intercept = lambda call: fault if call.model == "ash" else None
    assert exam.write(30).ask(models=["ash", "birch"]) == exit_code
    assert message in capsys.readouterr().err
    assert sum(call.model == "ash" for call in endpoint.calls) <= 8
    assert exam.rows.groupby("model")["status"].unique().map(list).to_dict() == {"ash": ["failed"], "birch": ["graded"]}
    endpoint.intercept = lambda call: None
    endpoint.calls.clear()
    assert exam.ask(models=["ash", "birch"]) == 0
    assert [call.model for call in endpoint.calls] == ["ash"] * 30


def test_an_endpoint_that_is_down_is_given_up_and_the_last_results_are_kept(exam, endpoint, capsys):
    assert exam.write(500).ask() == 0
    before = exam.out.read_bytes()
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        assert exam.ask(url=f"http://127.0.0.1:{held.getsockname()[1]}/v1") == 1
    assert "500 calls failed" in capsys.readouterr().err
    assert exam.out.read_bytes() == before
    endpoint.calls.clear()
    endpoint.intercept = lambda call: error(500, "Down")
    assert exam.ask(models=["birch"]) == 1
    assert len(endpoint.calls) < 150


def test_a_trickle_cannot_outlast_the_timeout(exam, endpoint, capsys):
    endpoint.intercept = lambda call: Response("{}", blanks=1000)
    assert exam.ask("--timeout", 0.1) == 1
    assert "no reply within 0.1 s" in capsys.readouterr().err


def test_the_timeout_does_not_count_the_wait_in_our_queue(exam, endpoint):
    endpoint.intercept = lambda call: time.sleep(0.05)
    assert exam.write(40).ask("--timeout", 1, "--concurrency", 1) == 0
    assert len(endpoint.calls) == 40


def test_a_model_that_hangs_stalls_no_other(exam, endpoint, monkeypatch):
    monkeypatch.setattr("examboard.gateway.jobs.JOBS_IN_A_LANE", 4)
    answered, birch_is_done, waited = itertools.count(1), threading.Event(), []

    def ash_waits_for_birch(call):
        if call.model == "ash":
            waited.append(birch_is_done.wait(20))
        elif next(answered) == 50:
            birch_is_done.set()

    endpoint.intercept = ash_waits_for_birch
    assert exam.write(50).ask("--concurrency", 4, models=["ash", "birch"]) == 0
    assert all(waited)


@pytest.mark.parametrize(
    ("name", "rejection"),
    [
        ("max_tokens", error(400, "Unsupported parameter", param="max_tokens", code="unsupported_parameter")),
        ("temperature", error(400, "Only the default is supported", param="temperature")),
        ("temperature", error(400, "`temperature` is deprecated for this model")),
        ("max_tokens", Response([{"error": {"code": 400, "message": 'Unknown name "max_tokens"'}}], 400)),
        ("temperature", Response({"object": "error", "message": "Bad", "param": "temperature", "code": 400}, 400)),
    ],
)
def test_a_rejected_parameter_is_changed_once_and_the_change_is_told(exam, endpoint, capsys, name, rejection):
    endpoint.intercept = lambda call: rejection if name in call.body else None
    assert exam.ask("--concurrency", 1) == 0
    assert [name in call.body for call in endpoint.calls] == [True] + [False] * 4
    assert all(len(call.body.keys() & {"max_tokens", "max_completion_tokens"}) == 1 for call in endpoint.calls)
    assert capsys.readouterr().err.count(name) == 1


def test_nothing_is_sent_that_was_not_asked_for(exam, endpoint):
    assert exam.ask() == 0
    assert set(endpoint.calls[0].body) == {"model", "messages", "max_tokens", "temperature"}
    assert len({json.dumps(call.body["messages"][0]) for call in endpoint.calls}) == 1


@pytest.mark.parametrize(
    "complaint",
    ["max_tokens is too large: 2048. This model supports at most 1000", "The maximum context length is 2000 tokens"],
)
def test_a_cap_above_the_models_own_is_lowered(exam, endpoint, complaint):
    endpoint.intercept = lambda call: error(400, complaint, code=400) if call.body["max_tokens"] > 1000 else None
    assert exam.ask() == 0
    assert set(exam.rows["status"]) == {"graded"}
    assert endpoint.calls[-1].body["max_tokens"] == 1000


def test_a_model_without_a_system_role_gets_the_instructions_from_the_user(exam, endpoint):
    refusal = error(400, "System role not supported")
    endpoint.intercept = lambda call: refusal if call.body["messages"][0]["role"] == "system" else None
    assert exam.ask() == 0
    assert endpoint.calls[-1].prompt.startswith("Answer the exam question")


def test_a_truncated_reply_is_retried_up_to_the_ceiling_and_a_higher_one_redoes_only_those(exam, endpoint):
    needs = {1: 3000, 2: 10_000}
    cut = completion("Answer: 1", "length")
    endpoint.intercept = lambda call: cut if call.body["max_tokens"] < needs.get(item_of(call), 0) else None
    assert exam.ask("--max-tokens", 5000) == 0
    assert list(exam.rows["status"]) == ["graded", "graded", "truncated", "graded"]
    assert sorted(call.body["max_tokens"] for call in endpoint.calls) == [2048] * 4 + [5000] * 2
    endpoint.calls.clear()
    assert exam.ask("--max-tokens", 12_000) == 0
    assert [(item_of(call), call.body["max_tokens"]) for call in endpoint.calls] == [(2, 12_000)]
    assert set(exam.rows["status"]) == {"graded"}


@pytest.mark.parametrize(
    ("usage", "warning"),
    [
        ({"prompt_tokens": 900, "completion_tokens": 5}, "seems to cut long prompts"),
        ({"prompt_tokens": 3000, "completion_tokens": 9000}, "ignores the cap"),
    ],
)
def test_what_an_endpoint_silently_ignores_is_flagged(exam, endpoint, capsys, usage, warning):
    endpoint.intercept = lambda call: completion("Answer: 1", usage=usage)
    assert exam.write([{"question": "Much to read. " * 900, "label": "1"}]).ask() == 0
    assert warning in capsys.readouterr().err
