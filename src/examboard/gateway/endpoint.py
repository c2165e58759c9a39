"""One model behind an OpenAI-compatible address: its requests, retries and lasting faults."""

import asyncio
import json
import random
import time
from dataclasses import replace
from typing import Any

import openai

from examboard.errors import ExamboardError, InputError
from examboard.gateway.calls import PassingFault, Reply, Request
from examboard.gateway.dialect import Dialect
from examboard.gateway.keys import is_loopback, is_openai
from examboard.gateway.replies import Rejection, read_completion, read_error, summary
from examboard.progress import note
from examboard.settings.schema import Model

TRIES = 6
FIRST_WAIT = 0.25
LONGEST_WAIT = 120.0
# After this many calls in a row have used up their tries, the rest are not sent.
LOST_CALLS_WHEN_DOWN = 8
# Anything shorter is a placeholder such as `EMPTY`, and hiding it would garble replies.
SHORTEST_SECRET = 12


class Endpoint:
    def __init__(self, slug: str, model: Model, url: str, key: str | None, concurrency: int) -> None:
        self._slug, self._model, self._url, self._key = slug, model, url, key
        self._places = asyncio.Semaphore(concurrency)
        self._dialect = Dialect(
            "max_completion_tokens" if is_openai(url) else "max_tokens", keeps_bounds=model.embedded
        )
        self._adaptations: set[str] = set()
        self._lost_in_a_row = 0
        self._last_fault = ""
        self._lasting_fault: ExamboardError | None = None
        account = dict.fromkeys(() if is_openai(url) else ("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            default_headers=account,  # type: ignore[arg-type]
            http_client=openai.DefaultAioHttpClient(trust_env=not is_loopback(url), follow_redirects=False),
        )

    async def send(self, request: Request, max_tokens: int, **extra: Any) -> Reply:
        async with self._places:
            for attempt in range(TRIES):
                if self._lost_in_a_row >= LOST_CALLS_WHEN_DOWN:
                    break
                try:
                    reply = await self._send_adapting(request, max_tokens, extra)
                except PassingFault as fault:
                    self._last_fault = str(fault)
                    if attempt < TRIES - 1:
                        wait = max(fault.wait, FIRST_WAIT * 2**attempt) * random.uniform(1, 1.25)
                        await asyncio.sleep(min(wait, LONGEST_WAIT))
                else:
                    self._lost_in_a_row = 0
                    return reply
            self._lost_in_a_row += 1
            raise PassingFault(f"{self._slug} at {self._url}: {self._last_fault}")

    async def close(self) -> None:
        await self._client.close()

    async def _send_adapting(self, request: Request, max_tokens: int, extra: dict[str, Any]) -> Reply:
        while self._lasting_fault is None:
            body = self._dialect.body(request, max_tokens)
            try:
                return await self._post(body | extra)
            except Rejection as rejection:
                change = self._dialect.adapt(body, str(rejection)) if rejection.code in (400, 422) else None
                if change is None:
                    self._lasting_fault = self._explain(rejection)
                elif change not in self._adaptations:
                    self._adaptations.add(change)
                    note(f"{self._slug} {change}.")
        raise self._lasting_fault

    async def _post(self, body: dict[str, Any]) -> Reply:
        started = time.monotonic()
        try:
            # The client's own timeout is per read, so a trickle of blank lines would defeat it.
            async with asyncio.timeout(self._model.timeout):
                text = await self._client.post(
                    "/chat/completions", body={"model": self._model.model} | body, cast_to=str
                )
        except openai.APIStatusError as error:
            reply = read_error(error.status_code, self._hide_key(error.response.text), error.response.headers)
        except openai.APIConnectionError as error:
            raise PassingFault(self._hide_key(f"no connection ({summary(str(error.__cause__ or error))})")) from None
        except TimeoutError:
            raise PassingFault(f"no reply within {self._model.timeout:g} s") from None
        else:
            reply = self._read(self._hide_key(text))
        return replace(reply, latency=round(time.monotonic() - started, 4))

    @staticmethod
    def _read(text: str) -> Reply:
        try:
            body = json.loads(text)
        except ValueError:
            raise PassingFault("the response is not JSON") from None
        error = body.get("error") if isinstance(body, dict) else None
        if not error:
            return read_completion(body)
        code = error.get("code") if isinstance(error, dict) else None
        return read_error(code if isinstance(code, int) else 502, text, {})

    def _hide_key(self, text: str) -> str:
        if not self._key or len(self._key) < SHORTEST_SECRET:
            return text
        return text.replace(self._key, "[API key]").replace(self._key.replace("/", r"\/"), "[API key]")

    def _explain(self, rejection: Rejection) -> ExamboardError:
        cause = f"{self._slug} at {self._url} answered HTTP {rejection.code}: {summary(str(rejection))}"
        settings = f"models.{self._slug} in params.yaml"
        if rejection.code == 402:
            return ExamboardError(f"{cause}\nThe account's credit or quota is spent. Run again when it has more.")
        if rejection.code in (401, 403):
            key = "The API key was refused" if self._key else "No API key was sent"
            return InputError(f"{cause}\n{key}. Check api_key_env of {settings}, and the variable it names.")
        if rejection.code in (404, 405) or rejection.code < 400:
            return InputError(f"{cause}\nCheck model and base_url of {settings}. Most addresses end in /v1.")
        return ExamboardError(f"{cause}\nCheck {settings}, max_tokens above all.")
