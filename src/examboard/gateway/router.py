"""Connecting each model to its transport and its account, when its first call misses the cache."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from examboard.gateway.account import Account
from examboard.gateway.calls import Reply, Request
from examboard.gateway.channel import Channel
from examboard.gateway.cluster import Cluster, Shards
from examboard.gateway.embedded.pool import EmbeddedPool
from examboard.gateway.endpoints import transport_for
from examboard.gateway.ledger import Ledger
from examboard.settings.model import Model


def _account_of(model: Model) -> tuple[str, str | None]:
    return urlsplit(model.base_url).netloc, model.api_key_env


class Router:
    def __init__(
        self,
        models: Mapping[str, Model],
        ledger: Ledger | None,
        account_concurrency: int | None = None,
        dask: str | None = None,
    ) -> None:
        self._cluster = Cluster(dask) if dask else None
        self._models, self._ledger, self._account_concurrency = models, ledger, account_concurrency
        self._embedded = EmbeddedPool()
        self._channels: dict[str, Channel] = {}
        self._accounts: dict[tuple[str, str | None], Account] = {}

    async def send(self, slug: str, request: Request, max_tokens: int, call_id: str) -> Reply:
        model = self._models[slug]
        if model.embedded and not self._cluster:
            return await self._embedded.send(slug, model, request, max_tokens, call_id)
        if slug not in self._channels:
            transport = Shards(self._cluster, slug, model) if self._cluster else transport_for(slug, model)
            self._channels[slug] = Channel(slug, model, transport, self._account(model), self._ledger)
        return await self._channels[slug].send(request, max_tokens, call_id)

    async def close(self) -> None:
        while self._channels:
            await self._channels.popitem()[1].transport.close()
        await self._embedded.close()
        if self._cluster:
            await self._cluster.close()

    def _account(self, model: Model) -> Account:
        """A limit set on one model holds for all that share its host and key. The lowest counts."""
        name = _account_of(model)
        if name not in self._accounts:
            sharing = [other for other in self._models.values() if _account_of(other) == name]
            self._accounts[name] = Account(
                min(filter(None, (other.requests_per_minute for other in sharing)), default=None),
                min(filter(None, (other.tokens_per_minute for other in sharing)), default=None),
                self._account_concurrency,
            )
        return self._accounts[name]
