"""One HTTP exchange, on aiohttp. No secret comes back from here, and no redirect is followed with one."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from examboard.gateway.calls import TransientError
from examboard.gateway.faults import summary
from examboard.gateway.keys import Secrets, is_loopback

_SECONDS_TO_CONNECT = 10
_LARGEST_RESPONSE = 32 * 2**20


@dataclass(frozen=True)
class Response:
    code: int
    text: str
    headers: Mapping[str, str]


class Wire:
    def __init__(self, url: str, secrets: Secrets) -> None:
        self._secrets = secrets
        self._session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(sock_connect=_SECONDS_TO_CONNECT),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=None if is_loopback(url) else _proxy_for(url),
        )

    async def post(self, url: str, headers: Mapping[str, str], content: bytes) -> Response:
        body = bytearray()
        try:
            async with self._session.post(url, headers=headers, data=content, allow_redirects=False) as response:
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > _LARGEST_RESPONSE:
                        raise TransientError(f"the response is over {_LARGEST_RESPONSE // 2**20} MB", lost=True)
        except aiohttp.ClientError as error:
            never_sent = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            detail = summary(self._secrets.hidden_in(str(error))) or type(error).__name__
            raise TransientError(f"no connection ({detail})", lost=not never_sent) from None
        hide = self._secrets.hidden_in_reply if response.status < 300 else self._secrets.hidden_in
        return Response(response.status, hide(body.decode(errors="replace")), response.headers)

    async def close(self) -> None:
        await self._session.close()


def _proxy_for(url: str) -> str | None:
    """Looked up once. aiohttp's own `trust_env` reads the environment and `.netrc` again for every request."""
    address = urlsplit(url)
    proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"
