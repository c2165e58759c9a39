"""An OpenAI-compatible chat endpoint, through the `openai` client."""

import json
from dataclasses import replace
from typing import Any

from examboard.gateway.calls import MOST_IMAGE_TOKENS, Reply, Request, TransientError, takes_no_images
from examboard.gateway.completions import read_completion
from examboard.gateway.dialect import Dialect
from examboard.gateway.faults import Rejection, read_error, read_image_error, read_json, summary
from examboard.gateway.keys import Secrets, is_openai
from examboard.gateway.sdk_client import SdkClient
from examboard.gateway.wire import Response
from examboard.progress import note
from examboard.settings.model import Model
from examboard.vocabulary import Status

_TEMPLATE_TOKENS = 64
_PROMPT_CUT = "the endpoint seems to cut long prompts, so raise its context length"
_CAP_IGNORED = "the endpoint ignores the cap on a reply's length"
# Tokenizers differ too much for the count of a shorter prompt to say anything.
_SHORTEST_PROMPT_CHECKED = 1000


class ChatEndpoint:
    def __init__(self, slug: str, model: Model, url: str, secrets: Secrets) -> None:
        self._slug, self._model, self._secrets = slug, model, secrets
        cap_name = "max_completion_tokens" if is_openai(url) else "max_tokens"
        self._dialect = Dialect(cap_name, keeps_bounds=model.embedded)
        self._told: set[str] = set()
        self._client = SdkClient(url, model.headers, secrets)

    def most_prompt_tokens(self, request: Request) -> int:
        """A token is at least a byte."""
        text = json.dumps(self._body(replace(request, images=()), 0), ensure_ascii=False)
        return len(text.encode()) + _TEMPLATE_TOKENS + MOST_IMAGE_TOKENS * len(request.images)

    async def post(self, request: Request, max_tokens: int, call_id: str) -> Reply:
        if request.images and self._model.embedded:
            return takes_no_images()
        # Few hosted models take a seed, but it makes an embedded one repeatable.
        seed = {"seed": int(call_id[-7:], 16)} if self._model.embedded else {}
        while True:
            body = self._body(request, max_tokens)
            response = await self._client.complete(body | self._model.body | seed)
            # Some models refuse log-probabilities with 403, although the key is good.
            complaints = (400, 403, 422) if "logprobs" in body else (400, 422)
            if response.code in complaints and self._dialect.adapt(body, response.text):
                continue
            if request.images and (refusal := read_image_error(response.code, response.text)):
                return refusal
            try:
                reply = _read(response, self._secrets)
            except Rejection as rejection:
                raise rejection.explained(self._slug, self._model.base_url, sent_secret=bool(self._secrets)) from None
            return self._noted(reply, request, max_tokens)

    async def close(self) -> None:
        await self._client.close()

    def _body(self, request: Request, max_tokens: int) -> dict[str, Any]:
        if self._model.system_prompt:
            # The user's system keeps its own prompt, and meets the exam's instructions as a user's words.
            instructions, first, *others = request.messages
            turn = {"role": "user", "content": f"{instructions['content']}\n\n{first['content']}"}
            request = replace(
                request, messages=({"role": "system", "content": self._model.system_prompt}, turn, *others)
            )
        return {"model": self._model.model} | self._dialect.body(request, max_tokens)

    def _noted(self, reply: Reply, request: Request, max_tokens: int) -> Reply:
        notes = list(self._dialect.changes)
        likely = replace(request, images=()).likely_tokens()
        if likely >= _SHORTEST_PROMPT_CHECKED and 0 < (reply.prompt_tokens or 0) < 0.55 * likely:
            notes.append(_PROMPT_CUT)
        if (reply.completion_tokens or 0) > 1.1 * max_tokens:
            notes.append(_CAP_IGNORED)
        for new in (each for each in notes if each not in self._told):
            self._told.add(new)
            note(f"{self._slug}: {new}.")
        return replace(reply, notes="; ".join(notes)) if notes else reply


def _read(response: Response, secrets: Secrets) -> Reply:
    """Turn a response into a reply, or raise its error. Some endpoints send an error with HTTP 200."""
    code, text = response.code, response.text
    if code == 400 and "output limit was reached" in text:
        return Reply(Status.TRUNCATED)
    if code != 200:
        return read_error(code, text, response.headers)
    body = read_json(text)
    error = body.get("error") if isinstance(body, dict) else None
    if not error:
        return read_completion(body)
    text = secrets.hidden_in(text)
    inner = str(error.get("code") if isinstance(error, dict) else "")
    if inner.isdecimal():
        return read_error(int(inner), text, {})
    try:
        return read_error(400, text, {})
    except Rejection as rejection:
        if rejection.out_of_money:
            raise
        raise TransientError(summary(text), code=429 if "rate_limit" in text else None) from None
