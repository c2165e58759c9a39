"""The door to every model: answers from the cache where it can, and records what was used."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from examboard.errors import ExamboardError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.calls import PassingFault, Reply, Request, call_id
from examboard.gateway.embedded.pool import EmbeddedPool
from examboard.gateway.embedded.weights import locate
from examboard.gateway.jobs import in_job_order
from examboard.gateway.keys import api_key
from examboard.hashing import digest
from examboard.progress import Progress, plural
from examboard.settings.schema import Model
from examboard.vocabulary import Status

if TYPE_CHECKING:
    from examboard.gateway.endpoint import Endpoint

Input = TypeVar("Input")
Result = TypeVar("Result")

ENDPOINT_MAX_TOKENS, EMBEDDED_MAX_TOKENS = 8192, 512
ENDPOINT_CONCURRENCY = 8
# Enough waiting jobs that an embedded model has a long turn before the next one takes the cores.
FEWEST_JOBS_ALIVE = 512


class Gateway:
    def __init__(self, models: Mapping[str, Model], cache: Path, *, accept_gaps: bool = False) -> None:
        self.models = models
        self.calls_made = 0
        self._accept_gaps = accept_gaps
        self._cache = ReplyCache(cache)
        self._runner = asyncio.Runner()
        self._embedded = EmbeddedPool()
        self._endpoints: dict[str, Endpoint] = {}
        self._sources: dict[str, str] = {}
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._used: dict[tuple[str, str], tuple[Request, Reply]] = {}
        self._gaps: dict[tuple[str, str], PassingFault] = {}

    async def ask(self, slug: str, request: Request) -> Reply:
        model = self.models[slug]
        max_tokens = model.max_tokens or (EMBEDDED_MAX_TOKENS if model.embedded else ENDPOINT_MAX_TOKENS)
        key = call_id(self._source(slug), max_tokens, request)
        reply = self._cache.get(key)
        if reply is None:
            # Equal requests share one call, or a replay could not tell which got which reply.
            if key not in self._in_flight:
                self._in_flight[key] = asyncio.create_task(self._call(slug, key, request, max_tokens))
            try:
                reply = await self._in_flight[key]
            except PassingFault as fault:
                self._gaps[key, slug] = fault
                if not self._accept_gaps:
                    raise
                return Reply(Status.FAILED, error=str(fault))
        self._used[key, slug] = request, reply
        return reply

    def map(self, label: str, job: Callable[[Input], Awaitable[Result]], inputs: Sequence[Input]) -> Iterator[Result]:
        """Run `job` on every input. A passing fault ends its own job; the others finish before it is raised."""
        progress = Progress(label, len(inputs))

        async def attempt(given: Input) -> list[Result]:
            try:
                return [await job(given)]
            except PassingFault:
                return []
            finally:
                progress.update(progress.done + 1, len(self._gaps))

        places = sum(model.concurrency or ENDPOINT_CONCURRENCY for model in self.models.values())
        with progress:
            for result in in_job_order(self._runner, attempt, inputs, max(FEWEST_JOBS_ALIVE, 4 * places)):
                yield from result
            if self._gaps and not self._accept_gaps:
                raise ExamboardError(self._explain_gaps())

    def refill(self, recorded: Iterable[Mapping[str, Any]]) -> None:
        names = [field.name for field in fields(Reply)]
        self._cache.refill((row["call_id"], Reply(**{name: row[name] for name in names})) for row in recorded)

    def record(self) -> list[dict[str, Any]]:
        """The calls used so far, in an order that does not depend on timing."""
        return [
            {
                "call_id": key,
                "model": slug,
                "purpose": request.purpose,
                "request": request.as_json(),
                **vars(reply),
            }
            for (key, slug), (request, reply) in sorted(self._used.items())
        ]

    def hang_up(self) -> None:
        """End the connections and embedded servers. The next call that misses the cache opens new ones."""

        async def end_all() -> None:
            while self._endpoints:
                await self._endpoints.popitem()[1].close()
            await self._embedded.close()

        self._runner.run(end_all())

    def close(self) -> None:
        with self._runner:
            self.hang_up()
        self._cache.close()

    def _source(self, slug: str) -> str:
        if slug not in self._sources:
            model = self.models[slug]
            self._sources[slug] = (
                locate(model).identity if model.embedded else digest(model.base_url, model.model, model.revision)
            )
        return self._sources[slug]

    async def _call(self, slug: str, key: str, request: Request, max_tokens: int) -> Reply:
        model = self.models[slug]
        if model.embedded:
            reply = await self._embedded.send(slug, model, request, max_tokens, seed=int(key[-7:], 16))
        else:
            reply = await self._endpoint(slug).send(request, max_tokens)
        self.calls_made += 1
        reply = self._cache.commit(key, reply)
        del self._in_flight[key]
        return reply

    def _endpoint(self, slug: str) -> "Endpoint":
        if slug not in self._endpoints:
            model = self.models[slug]
            key = api_key(slug, model)
            # Importing the client takes a second, which a run served by the cache need not pay.
            from examboard.gateway.endpoint import Endpoint

            concurrency = model.concurrency or ENDPOINT_CONCURRENCY
            self._endpoints[slug] = Endpoint(slug, model, model.base_url, key, concurrency)
        return self._endpoints[slug]

    def _explain_gaps(self) -> str:
        counts = Counter(slug for _, slug in self._gaps)
        latest = {slug: fault for (_, slug), fault in self._gaps.items()}
        causes = [f"{plural(counts[slug], 'call')} failed. {latest[slug]}" for slug in sorted(counts)]
        return "\n".join(
            [
                *causes,
                "Check that the endpoint is up and that base_url is right, then run again: only the missing "
                "calls are made.",
                "To go on without them, set `accept_gaps: true` in params.yaml.",
            ]
        )
