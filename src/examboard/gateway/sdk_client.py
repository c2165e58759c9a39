"""The `openai` client, with its HTTP layer cut down to one exchange on our wire.

The default layer parses each URL several times and streams each body through hooks for redirects, cookies and
authentication, none of which a call uses.
"""

from collections.abc import Mapping
from copy import copy
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from examboard.gateway.keys import Secrets, is_openai
from examboard.gateway.wire import Response, Wire


class _HttpClient(httpx2.AsyncClient):
    def __init__(self, wire: Wire) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._wire = wire
        self._first: httpx2.Request | None = None
        self._url, self._sent_headers = "", dict[str, str]()

    def build_request(self, method: str, url: Any, **options: Any) -> httpx2.Request:
        # The calls of one client differ only in their bodies.
        if self._first is None:
            self._first = httpx2.Request(method, url, params=options.get("params"))
            self._url, self._sent_headers = str(self._first.url), dict(options["headers"])
        request = copy(self._first)
        request.extensions = {"body": options["content"]}
        return request

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        response = await self._wire.post(self._url, self._sent_headers, request.extensions["body"])
        # The gateway reads errors and their headers itself, so the client sees a success whatever came.
        return httpx2.Response(200, request=request, extensions={"response": response})


class _OpenAI(openai.AsyncOpenAI):
    def platform_headers(self) -> dict[str, str]:
        """An endpoint need not learn the user's system and runtime."""
        return {}


class SdkClient:
    def __init__(self, url: str, headers: Mapping[str, str], secrets: Secrets) -> None:
        address, _, query = url.partition("?")
        # The client would send OpenAI's account ids, from the environment, to any host.
        account = () if is_openai(url) else ("OpenAI-Organization", "OpenAI-Project")
        sent: dict[str, Any] = {**dict.fromkeys(account, openai.omit), **headers, **secrets.headers}
        self._wire, self._url = Wire(url, secrets), f"{address}/chat/completions"
        self._client = _OpenAI(
            base_url=address,
            api_key=secrets.key or "none",
            max_retries=0,
            default_headers=sent,
            default_query=dict(parse_qsl(query)) | secrets.query,
            http_client=_HttpClient(self._wire),
        )

    async def complete(self, body: Mapping[str, Any]) -> Response:
        wrapped = await self._client.post(self._url, body=body, cast_to=httpx2.Response)
        response: Response = wrapped.extensions["response"]
        return response

    async def close(self) -> None:
        await self._wire.close()
