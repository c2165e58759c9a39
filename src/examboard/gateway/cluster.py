"""Sending calls to Dask workers, in shards. The cache, the limits, the budget and the retries stay here."""

import asyncio
from typing import Any

from examboard.errors import ExamboardError, needs_extra
from examboard.gateway.calls import MOST_IMAGE_TOKENS, Reply, Request, TransientError
from examboard.gateway.worker import Call, post_all
from examboard.settings.model import Model

# A task costs the scheduler about a millisecond, and a shard waits for its slowest reply.
SHARD = 16
_SECONDS_TO_FILL, _SECONDS_TO_CONNECT = 0.01, 10
_TEMPLATE_TOKENS = 64


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._connecting = asyncio.Lock()

    async def send(self, slug: str, model: Model, calls: list[Call]) -> list[Reply | Exception]:
        """Dask gives the shard of a worker that dies to another."""
        client = await self._connected()
        try:
            outcomes: list[Reply | Exception] = await client.submit(
                post_all, slug, model.model_dump_json(), calls, pure=False
            )
        except (ImportError, AttributeError) as error:
            raise ExamboardError(
                f"A Dask worker could not make the calls: {error}\nInstall this examboard there."
            ) from None
        except Exception as error:  # Dask has many ways to say that it lost a task.
            raise TransientError(f"Dask lost a shard ({type(error).__name__})", lost=True) from None
        return outcomes

    async def close(self) -> None:
        if self._client and not isinstance(self._client, ExamboardError):
            await self._client.close()

    async def _connected(self) -> Any:
        async with self._connecting:
            if self._client is None:
                with needs_extra("dask", "The `dask` setting"):
                    from distributed import Client
                try:
                    options = {"asynchronous": True, "timeout": _SECONDS_TO_CONNECT, "set_as_default": False}
                    self._client = await Client(self._address, **options)  # type: ignore[no-untyped-call]
                except (OSError, ValueError) as error:
                    self._client = ExamboardError(
                        f"There is no Dask scheduler at {self._address}: {error}\nStart it, or remove `dask`."
                    )
        if isinstance(self._client, ExamboardError):
            raise self._client
        return self._client


class Shards:
    """One model's transport. Calls that are ready at about the same time travel together."""

    def __init__(self, cluster: Cluster, slug: str, model: Model) -> None:
        self._cluster, self._slug, self._model = cluster, slug, model
        self._filling: list[Call] = []
        self._shard: asyncio.Task[list[Reply | Exception]] | None = None

    def most_prompt_tokens(self, request: Request) -> int:
        written = request.as_json + (self._model.system_prompt or "")
        return len(written.encode()) + _TEMPLATE_TOKENS + MOST_IMAGE_TOKENS * len(request.images)

    async def post(self, request: Request, max_tokens: int, call_id: str) -> Reply:
        if self._shard is None or len(self._filling) == SHARD:
            self._filling = []
            self._shard = asyncio.create_task(self._send(self._filling))
        place, shard = len(self._filling), self._shard
        self._filling.append((request, max_tokens, call_id))
        outcome = (await asyncio.shield(shard))[place]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def close(self) -> None:
        pass

    async def _send(self, calls: list[Call]) -> list[Reply | Exception]:
        await asyncio.sleep(_SECONDS_TO_FILL)
        if calls is self._filling:
            self._shard = None
        try:
            return await self._cluster.send(self._slug, self._model, calls)
        except (TransientError, ExamboardError) as error:
            return [error] * len(calls)
