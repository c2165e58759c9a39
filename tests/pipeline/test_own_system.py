"""A user's own system as a candidate."""

import json

import pytest

from support.endpoint import Response
from support.project import PANEL, examboard

SECRET = "tok-55Hq0zLm81Xc"


def answers_of(project, model):
    return project.table("answers/answers").query("model == @model")


def test_a_chat_endpoint_gets_its_own_prompt_headers_and_fields(built, endpoint, monkeypatch):
    monkeypatch.setenv("OURS_TOKEN", SECRET)
    built.set_model(
        "ours",
        model="ash",
        base_url=endpoint.url,
        family="ash",
        system_prompt="You are our assistant.",
        headers={"X-Team": "claims"},
        secret_headers={"X-Token": "OURS_TOKEN"},
        body={"retrieval": {"top_k": 3, "rerank": True, "index": "007"}},
    )
    built.build("answers", since="answers")
    call = endpoint.calls[0]
    assert call.body["messages"][0] == {"role": "system", "content": "You are our assistant."}
    assert json.dumps(call.body["retrieval"], sort_keys=True) == '{"index": "007", "rerank": true, "top_k": 3}'
    assert (call.headers["x-team"], call.headers["x-token"]) == ("claims", SECRET)
    assert len(endpoint.calls) == 15


def test_a_plain_endpoint_is_given_a_template_and_corrected_as_its_base_models_kin(built, endpoint):
    def serve(call):
        if call.path == "/v1/rag/?tenant=7":
            assert call.body["prompt"].startswith("Q: Answer the exam question")
            return Response({"data": [{"text": PANEL["ash"].answer([{"content": call.body["query"]}])}]})

    endpoint.intercept = serve
    template = {"query": "{{question}}", "prompt": "Q: {{ prompt }}", "k": 3}
    url = f"{endpoint.url}/rag/?tenant=7"
    built.set_model("ours", model="rag", base_url=url, family="ash", body=template, answer_path="data[0].text")
    board = built.build(since="answers").table("ensemble/leaderboard").set_index("model")
    assert board.at["ours", "score"] == board.at["ash", "score"]
    assert board.at["ours", "family"] == "ash"


def test_a_wrong_answer_path_shows_the_response(built, endpoint, capsys):
    endpoint.intercept = lambda call: Response({"output": "B"})
    built.set_model("ours", model="rag", base_url=endpoint.url, body={"q": "{{prompt}}"}, answer_path="answer")
    assert built.stage("answers") == 2
    assert 'nothing at answer: {"output": "B"}' in capsys.readouterr().err


@pytest.mark.parametrize("key", ["item_id", "question"])
def test_recorded_replies_sit_the_exam(built, endpoint, capsys, key):
    built.set_model("ours", model="rag", replies="ours.csv")
    assert built.stage("answers") == 2
    assert "examboard export" in capsys.readouterr().err
    assert examboard("export", built.path("labels/items"), "--out", built.folder / "questions.csv") == 0
    replies = answers_of(built, "birch").merge(built.table("labels/items"), on="item_id")
    replies[[key, "reply"]][1:].to_csv(built.folder / "ours.csv", index=False, sep=";")
    board = built.build(since="answers").table("ensemble/leaderboard").set_index("model")
    assert list(answers_of(built, "ours")["reply"])[1:] == list(replies["reply"])[1:]
    assert board.loc["ours", ["items", "missing"]].tolist() == [14, 1]
    assert not [call for call in endpoint.calls if call.purpose is None]


def test_an_edited_file_of_replies_is_a_change_that_dvc_sees(project):
    project.set_model("ours", model="rag", replies="ours.csv")
    digests = set()
    for reply in "AB":
        (project.folder / "ours.csv").write_text(f"item_id,reply\nx,{reply}\n")
        assert project.stage("stamp") == 0
        digests.add((project.folder / "data/stamp/digests.json").read_text())
    assert len(digests) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"headers": {"X-Api-Key": SECRET}}, "move X-Api-Key to secret_headers"),
        ({"body": {"stream": True}}, "cannot set stream"),
        ({"answer_path": "a", "base_url": "http://localhost:1", "body": {"q": "fixed"}}, "{{prompt}}"),
        ({"replies": "a.csv", "roles": ["judge"]}, "can only be a candidate"),
        ({"price": {"input": 1}}, "needs both input and output"),
        ({"price": {"input": 1, "outptu": 2}}, "Did you mean output?"),
    ],
)
def test_settings_that_cannot_work_are_explained(project, capsys, settings, message):
    project.set_model("ours", model="rag", **settings)
    assert project.stage("stamp") == 2
    printed = capsys.readouterr().err
    assert message in printed
    assert SECRET not in printed
