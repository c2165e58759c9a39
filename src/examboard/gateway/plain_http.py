"""A user's own system behind any HTTP endpoint that takes and returns JSON."""

import json
import re
from typing import Any
from urllib.parse import urlencode

from examboard.errors import InputError
from examboard.gateway.calls import Reply, Request, takes_no_images
from examboard.gateway.completions import MAX_REPLY_CHARACTERS, as_text, status_of
from examboard.gateway.faults import Rejection, read_error, read_json
from examboard.gateway.keys import Secrets
from examboard.gateway.reasoning import split_reasoning
from examboard.gateway.wire import Wire
from examboard.settings.model import PLACEHOLDER, Model


class PlainEndpoint:
    def __init__(self, slug: str, model: Model, secrets: Secrets) -> None:
        self._slug, self._model, self._secrets = slug, model, secrets
        bearer = {"Authorization": f"Bearer {secrets.key}"} if secrets.key else {}
        self._headers = {"Content-Type": "application/json"} | bearer | model.headers | secrets.headers
        mark = "&" if "?" in model.base_url else "?"
        self._url = model.base_url + (mark + urlencode(secrets.query) if secrets.query else "")
        self._wire = Wire(model.base_url, secrets)

    def most_prompt_tokens(self, request: Request) -> int:
        return len(request.as_json.encode())

    async def post(self, request: Request, max_tokens: int, call_id: str) -> Reply:
        if request.images:
            return takes_no_images()
        body = json.dumps(_filled(self._model.body, request)).encode()
        response = await self._wire.post(self._url, self._headers, body)
        text = response.text
        if response.code >= 300:
            try:
                return read_error(response.code, text, response.headers)
            except Rejection as rejection:
                raise rejection.explained(self._slug, self._model.base_url, sent_secret=bool(self._secrets)) from None
        answer, thoughts = split_reasoning(text if self._model.answer_path == "." else self._answer(read_json(text)))
        return Reply(status_of(answer), answer[:MAX_REPLY_CHARACTERS], thoughts or None)

    async def close(self) -> None:
        await self._wire.close()

    def _answer(self, body: Any) -> str:
        found = body
        for step in re.findall(r"[^.\[\]$]+", self._model.answer_path or ""):
            try:
                found = found[int(step) if isinstance(found, list) else step]
            except (LookupError, TypeError, ValueError):
                shown = self._secrets.hidden_in(json.dumps(body))[:300]
                raise InputError(
                    f"The response of {self._slug} has nothing at {self._model.answer_path}: {shown}\n"
                    "Set answer_path to the keys that lead to the answer, such as data.0.text."
                ) from None
        return as_text(found) if found is None or isinstance(found, str) else json.dumps(found)


def _filled(template: Any, request: Request) -> Any:
    """Text goes into the parsed template, once, so that no question can change the body's shape."""
    if isinstance(template, dict):
        return {key: _filled(value, request) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, request) for value in template]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    if whole and whole[1] == "messages":
        return request.messages
    prompt = "\n\n".join(message["content"] for message in request.messages)
    texts = {"prompt": prompt, "messages": prompt, "question": request.messages[-1]["content"]}
    return PLACEHOLDER.sub(lambda found: texts[found[1]], template)
