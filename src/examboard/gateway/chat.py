"""An OpenAI-compatible chat endpoint, through the `openai` client."""

import json
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

import aiohttp
import openai

from examboard.gateway.calls import PassingFault, Reply, Request
from examboard.gateway.completions import read_completion
from examboard.gateway.dialect import Dialect
from examboard.gateway.faults import Rejection, connection_fault, read_error, read_json, summary
from examboard.gateway.keys import Secrets, is_loopback, is_openai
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
        address, _, query = url.partition("?")
        # The client would send OpenAI's account ids, from the environment, to any host.
        account = () if is_openai(url) else ("OpenAI-Organization", "OpenAI-Project")
        headers: dict[str, Any] = dict.fromkeys(account, openai.omit) | model.headers | secrets.headers
        self._client = openai.AsyncOpenAI(
            base_url=address,
            api_key=secrets.key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            default_headers=headers,
            default_query=dict(parse_qsl(query)) | secrets.query,
            http_client=openai.DefaultAioHttpClient(trust_env=not is_loopback(url), follow_redirects=False),
        )

    def most_prompt_tokens(self, request: Request) -> int:
        """A token is at least a byte."""
        return len(json.dumps(self._body(request, 0), ensure_ascii=False).encode()) + _TEMPLATE_TOKENS

    async def post(self, request: Request, max_tokens: int, call_id: str) -> Reply:
        # Few hosted models take a seed, but it makes an embedded one repeatable.
        seed = {"seed": int(call_id[-7:], 16)} if self._model.embedded else {}
        while True:
            body = self._body(request, max_tokens)
            code, text, headers = await self._exchange(body | self._model.body | seed)
            if code in (400, 422) and self._dialect.adapt(body, text):
                continue
            try:
                reply = _read(code, text, headers)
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

    async def _exchange(self, body: dict[str, Any]) -> tuple[int, str, Any]:
        try:
            text = await self._client.post("/chat/completions", body=body, cast_to=str)
        except openai.APIStatusError as error:
            return error.status_code, self._secrets.hidden_in(error.response.text), error.response.headers
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            raise connection_fault(error, self._secrets) from None
        return 200, self._secrets.hidden_in(text), {}

    def _noted(self, reply: Reply, request: Request, max_tokens: int) -> Reply:
        notes = list(self._dialect.changes)
        likely = request.likely_tokens()
        if likely >= _SHORTEST_PROMPT_CHECKED and 0 < (reply.prompt_tokens or 0) < 0.55 * likely:
            notes.append(_PROMPT_CUT)
        if (reply.completion_tokens or 0) > 1.1 * max_tokens:
            notes.append(_CAP_IGNORED)
        for new in (each for each in notes if each not in self._told):
            self._told.add(new)
            note(f"{self._slug}: {new}.")
        return replace(reply, notes="; ".join(notes)) if notes else reply


def _read(code: int, text: str, headers: Any) -> Reply:
    if code == 400 and "output limit was reached" in text:
        return Reply(Status.TRUNCATED)
    if code != 200:
        return read_error(code, text, headers)
    body = read_json(text)
    error = body.get("error") if isinstance(body, dict) else None
    if not error:
        return read_completion(body)
    inner = str(error.get("code") if isinstance(error, dict) else "")
    if inner.isdecimal():
        return read_error(int(inner), text, {})
    try:
        return read_error(400, text, {})
    except Rejection as rejection:
        if rejection.out_of_money:
            raise
        raise PassingFault(summary(text), limited="rate_limit" in text) from None
