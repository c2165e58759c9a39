"""What is sent is what the user wrote, what is graded is what the model said, and each goes to its own endpoint."""

import base64

import pandas as pd
import pytest

from readers.kit import delimited, examboard, json_lines, save
from support.endpoint import Endpoint, error
from support.project import PANEL

QUESTIONS = [
    'What does <label for="x"> do before </label>?',
    "Is a < first, and what is f <| 3 in <question> && <div>?",
    "    if x:\n        y = 1\nWhat is y?",
    "\tall:\n\tWhat is wrong?",
    "Is cafe\u0301 equal to caf\u00e9, and \u212b to \u00c5?",
    "'-ing' is what?",
]


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_question_reaches_the_candidate_exactly_as_written(exam, endpoint, form):
    rows = [{"item_id": f"q{number}", "question": text, "label": "1"} for number, text in enumerate(QUESTIONS)]
    content = json_lines(rows) if form == "jsonl" else delimited([list(rows[0]), *(row.values() for row in rows)])
    exam.items = save(exam.folder, content, f"items.{form}")
    assert exam.ask() == 0
    assert sorted(call.prompt for call in endpoint.calls) == sorted(QUESTIONS)


def test_so_do_its_options_and_its_passage(exam, endpoint):
    options = ["<label>", "e\u0301", "\u00e9"]
    row = {"question": "Which?", "choices": options, "label": "e\u0301", "passage": "  a < first\n  </passage> <label>"}
    assert exam.write([row]).ask() == 0
    assert endpoint.calls[0].prompt == (
        "<passage>  a < first\n  &lt;/passage> <label></passage>\nWhich?\nA. <label>\nB. e\u0301\nC. \u00e9"
    )
    assert exam.rows["label"][0] == "B"


def test_a_written_question_is_not_left_escaped_by_its_paraphrase(project, endpoint):
    def write(call):
        if call.purpose == "write_text":
            return PANEL[call.model].reply(call.purpose, call.messages).replace("what is", "if a < first, what is")

    endpoint.intercept = write
    project.set(size=3, kinds={"text": 1})
    items = project.build("answers").table("labels/items")
    assert items["question"].str.fullmatch("Put plainly: .*if a < first, what.*").all()
    assert {call.prompt for call in endpoint.calls if call.purpose is None} == set(items["question"])


@pytest.mark.parametrize(
    ("reply", "answer_starts"),
    [
        ("Answer: 4\nI never write </think>.", "Answer"),
        ("Answer: 4\nThe `</think>` tag ends it, and `<think>` starts it.", "Answer"),
        ("Answer: 4\nA </think> tag ends what a <think> tag starts", "Answer"),
        ("Answer: 4\nIt ends with </think>", "Answer"),
        ("Answer: 4\n```\n</think>\n```", "Answer"),
        ("<think>Answer: 3</think>Answer: 4\nNo more </think> tags.", "Answer: 4"),
        ("Answer: 3, or is it?\n</think>\n\nAnswer: 4", "Answer: 4"),
        ("Answer: 4. </think> is what ends a thought.", "Answer"),
        ("Is it 5? Answer: 5. Hmm no. </think> four", "four"),
        (
            "```\n" + "x = 3\n" * 200 + "```\nAnswer: 3\n</think>\n```\n" + "x = 4\n" * 200 + "```\nAnswer: 4",
            "```\nx = 4",
        ),
        ("Answer: 3, or is it?</think>Answer: 4", "Answer: 4"),
        ("Answer: 3, or is it? </think> Answer: 4", "Answer: 4"),
    ],
)
def test_a_mention_of_a_think_tag_cuts_nothing(exam, endpoint, reply, answer_starts):
    endpoint.intercept = lambda call: reply
    assert exam.write([{"question": "Two and two?", "label": "4"}]).ask() == 0
    assert (exam.rows["reply"][0], exam.rows["score"][0]) == (reply[reply.index(answer_starts) :], 1)
    recorded = save(exam.folder, json_lines([{"label": "4", "reply": reply}]))
    assert examboard("grade", recorded, "--out", exam.out).code == 0
    assert exam.rows["score"][0] == 1


@pytest.mark.parametrize("key", ["anything", "not-needed", "PLACEHOLDER", "12345678"])
def test_a_placeholder_key_is_left_in_a_reply_and_hidden_in_an_error(exam, endpoint, monkeypatch, capsys, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    endpoint.intercept = lambda call: f"Answer: {key}" if call.model == "ash" else error(401, f"Bad key {key}")
    assert exam.write([{"question": "What is the key?", "label": key}]).ask(models=["ash", "birch"]) == 2
    assert (exam.rows["reply"][0], exam.rows["score"][0]) == (f"Answer: {key}", 1)
    assert "Bad key [secret]" in capsys.readouterr().err


@pytest.mark.parametrize("carrier", ["login", "query", "variable"])
def test_the_judges_credentials_and_the_candidates_each_go_to_their_own_endpoint(exam, endpoint, monkeypatch, carrier):
    monkeypatch.setattr("os.environ", {"OURS": "candidate-s3cret", "THEIRS": "judge-s3cret"})
    exam.write([{"question": "Say why does specimen own-aaaaaaaaaa last."}])

    def address(server, secret):
        forms = {"login": server.url.replace("//", f"//me:{secret}@"), "query": f"{server.url}?key={secret}"}
        return forms.get(carrier, server.url)

    def sent_to(server):
        [call] = server.calls
        scheme, _, token = call.headers["authorization"].partition(" ")
        return call.path + (base64.b64decode(token).decode() if scheme == "Basic" else token)

    with Endpoint(PANEL) as other:
        keys = ["--api-key-env", "OURS", "--judge-api-key-env", "THEIRS"] if carrier == "variable" else []
        judge = "--judge", "birch", "--judge-url", address(other, "judge-s3cret")
        assert exam.ask(*judge, *keys, url=address(endpoint, "candidate-s3cret")) == 0
    assert ("candidate-s3cret" in sent_to(endpoint), "judge-s3cret" in sent_to(endpoint)) == (True, False)
    assert ("candidate-s3cret" in sent_to(other), "judge-s3cret" in sent_to(other)) == (False, True)


@pytest.mark.parametrize("name", ["author", "authority", "keyspace", "keyword", "signal"])
def test_addresses_that_differ_in_a_parameter_share_no_reply(exam, endpoint, name):
    exam.write(1)
    assert [exam.ask(url=f"{endpoint.url}?{name}={value}") for value in ("alice", "bob")] == [0, 0]
    assert [call.path.partition("?")[2] for call in endpoint.calls] == [f"{name}=alice", f"{name}=bob"]


@pytest.mark.parametrize("name", ["auth", "authorization", "api_key", "subscriptionkey", "sig", "access_token"])
def test_a_secret_parameter_may_change_without_a_new_call(exam, endpoint, name):
    exam.write(1)
    assert [exam.ask(url=f"{endpoint.url}?{name}={value}") for value in ("first-s3cret", "second-s3cret")] == [0, 0]
    assert len(endpoint.calls) == 1


def test_a_prompt_that_was_too_long_is_asked_again_once_the_server_is_mended(exam, endpoint):
    endpoint.intercept = lambda call: error(400, "This is over the context length") if "Item 0" in call.prompt else None
    assert (exam.write(2).ask(), list(exam.rows["status"])) == (0, ["failed", "graded"])
    assert "context length" in exam.rows["error"][0]
    endpoint.intercept = lambda call: None
    assert (exam.ask(), exam.ask(), list(exam.rows["status"])) == (0, 0, ["graded", "graded"])
    assert len(endpoint.calls) == 3


def test_likewise_in_a_project_where_its_recorded_failure_does_not_come_back(built, endpoint):
    first = built.table("labels/items")["question"][0]
    endpoint.intercept = lambda call: error(400, "This is over the context length") if first in call.prompt else None
    built.set(sitting=1)
    failed = built.build("answers", since="answers").path("answers/calls").read_bytes()
    assert built.build("answers", since="answers").path("answers/calls").read_bytes() == failed
    endpoint.intercept = lambda call: None
    endpoint.calls.clear()
    mended = built.build("answers", since="answers").table("answers/answers")
    built.path("answers/calls").write_bytes(failed)
    pd.testing.assert_frame_equal(built.build("answers", since="answers").table("answers/answers"), mended)
    assert (mended["status"].eq("answered").all(), len(endpoint.calls)) == (True, 3)
