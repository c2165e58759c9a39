import json
from contextlib import closing

import pytest

from examboard.gateway.cache import ReplyCache
from examboard.gateway.calls import Request
from examboard.gateway.gateway import Gateway
from examboard.gateway.ledger import BudgetSpent, Ledger
from examboard.prompting import chat
from examboard.settings.model import Model
from support.endpoint import error

RED, BLUE = (f"data:image/png;base64,{letter * 400_000}" for letter in "AB")


def show(endpoint, folder, *images, budget=None, **settings):
    """One call for each image. Returns the recorded calls."""
    models = {"ash": Model(model="ash", base_url=endpoint.url, **settings)}
    requests = [Request("answer", chat("Look.", "What is it?", "A dot.", "Sure?"), images=(i,)) for i in images]
    with (
        closing(ReplyCache(folder / "replies")) as cache,
        closing(Ledger(folder / "ledger", budget)) as ledger,
        closing(Gateway(models, cache, ledger)) as gateway,
    ):
        list(gateway.map("Asking", lambda request: gateway.ask("ash", request), requests))
        return gateway.record()


def test_an_image_goes_with_the_first_turn_and_only_its_hash_is_kept(endpoint, tmp_path):
    calls = show(endpoint, tmp_path, RED, BLUE, RED)
    assert sorted(call.images for call in endpoint.calls) == [[RED], [BLUE]]
    assert endpoint.calls[0].body["messages"][1]["content"][1] == {"type": "text", "text": "What is it?"}
    assert len(calls) == 2
    assert len(json.dumps(calls, default=str)) < 3000


@pytest.mark.parametrize(
    ("code", "message", "status"),
    [
        (400, "Invalid content type. image_url is only supported by certain models.", "not_applicable"),
        (404, "No endpoints found that support image input", "not_applicable"),
        (400, "tiny is not a multimodal model", "not_applicable"),
        (422, "messages[1]: unknown variant `image_url`, expected `text`", "not_applicable"),
        (400, "messages[1].content must be a string", "not_applicable"),
        (500, "image input is not supported - hint: you may need to provide the mmproj", "not_applicable"),
        (400, "image exceeds 5 MB maximum", "failed"),
        (400, "You uploaded an unsupported image.", "failed"),
        (400, "The image was flagged by moderation", "filtered"),
    ],
)
def test_a_refused_image_is_no_wrong_answer_and_is_only_sent_again_if_it_failed(
    endpoint, tmp_path, code, message, status
):
    endpoint.intercept = lambda call: error(code, message)
    for _ in range(2):
        assert [(call["status"], call["cost"]) for call in show(endpoint, tmp_path, RED)] == [(status, 0)]
    assert len(endpoint.calls) == (2 if status == "failed" else 1)


def test_a_plain_endpoint_is_not_asked_about_an_image_that_it_cannot_see(endpoint, tmp_path):
    [call] = show(endpoint, tmp_path, RED, answer_path="text", body={"q": "{{prompt}}"})
    assert (call["status"], endpoint.calls) == ("not_applicable", [])


def test_a_budget_reserves_an_image_by_its_tokens_and_not_by_its_bytes(endpoint, tmp_path):
    price = {"input": 1, "output": 0}
    with pytest.raises(BudgetSpent):
        show(endpoint, tmp_path, RED, budget=0.01, price=price)
    assert not endpoint.calls
    assert show(endpoint, tmp_path, RED, budget=0.06, price=price)[0]["status"] == "answered"
