"""The one way to call a model. It answers from the cache where it can, and records the calls that were used."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from examboard.errors import ExamboardError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.calls import ModelStopped, Reply, Request, TransientError, call_id
from examboard.gateway.embedded.weights import locate
from examboard.gateway.jobs import in_job_order
from examboard.gateway.ledger import BudgetSpent, Ledger
from examboard.gateway.overrides import overridden
from examboard.gateway.prices import PriceList
from examboard.gateway.router import Router
from examboard.hashing import digest
from examboard.progress import Progress, note, plural
from examboard.settings.model import Model
from examboard.vocabulary import Status

Input = TypeVar("Input")
Result = TypeVar("Result")

# Most replies fit the first cap, and a budget or a token limit counts the whole cap of a call in flight.
FIRST_CAP = 2048
_CAP_GROWTH = 4


class CallsMissing(ExamboardError):
    """Transient errors outlasted their retries."""


class Gateway:
    """Calls models by their slugs.

    A call that cannot be made ends its job. With `accept_gaps`, a transient error gives a FAILED reply instead. With
    `keep_going` every error does, and the caller raises `why_unfinished` once it has saved its work.
    """

    def __init__(
        self,
        models: Mapping[str, Model],
        cache: ReplyCache,
        ledger: Ledger | None = None,
        *,
        accept_gaps: bool = False,
        keep_going: bool = False,
        records: bool = True,
        account_concurrency: int | None = None,
        prompts: Mapping[str, str] | None = None,
        dask: str | None = None,
    ) -> None:
        self.models, self._prompts = models, prompts or {}
        self.calls_made = self.calls_recalled = 0
        self._cache, self._records = cache, records
        self._accept_gaps, self._keep_going = accept_gaps, keep_going
        # When it is set, a request that is not cached has failed.
        self.offline = False
        self._runner = asyncio.Runner()
        self._router = Router(models, ledger, account_concurrency, dask)
        self._sources: dict[str, str] = {}
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._used: dict[tuple[str, str], tuple[str, str, Reply]] = {}
        self._failed_in_this_run: set[str] = set()
        self._gaps: Counter[str] = Counter()
        self._last_faults: dict[str, str] = {}
        self._stopped: dict[str, ExamboardError] = {}

    async def ask(self, slug: str, request: Request) -> Reply:
        """Get a model's reply. A truncated one is asked for again with a larger cap, up to the model's ceiling."""
        request = overridden(request, self._prompts)
        replies, missing = self._recall(slug, request)
        self.calls_recalled += len(replies)
        while missing:
            if self.offline:
                return Reply(Status.FAILED)
            try:
                replies.append(await self._fetch(slug, request, *missing))
            except TransientError as fault:
                self._gaps[slug] += 1
                self._last_faults[slug] = str(fault)
                if not (self._accept_gaps or self._keep_going):
                    raise
                return Reply(Status.FAILED, error=str(fault))
            except ModelStopped as stopped:
                self._stop(slug, stopped.error)
                if not self._keep_going:
                    raise
                return Reply(Status.FAILED, error=str(stopped.error))
            self._keep(missing[0], slug, request, replies[-1])
            missing = self._next_call(slug, request, replies)
        return final(replies)

    def once(
        self, slug: str, purpose: str, given: str, compute: Callable[[], str], *, always: bool = False
    ) -> str | None:
        """Do local work and record its result as a free call, which a replay reads in place of doing the work.

        `given` is all that the result depends on. Where that cannot be known, `always` passes over the cache.
        """
        request = Request(purpose, ({"role": "user", "content": given},))
        key = call_id("local", request, None)
        reply = self._cache.get(key)
        if reply is None or always:
            reply = self._computed(key, compute, reply)
        if reply:
            self._keep(key, slug, request, reply)
        return reply.text if reply else None

    def _recall(self, slug: str, request: Request) -> tuple[list[Reply], tuple[str, int] | None]:
        """The cached replies to a request, and the id and cap of the call that it still needs, if any."""
        replies: list[Reply] = []
        while (call := self._next_call(slug, request, replies)) and (reply := self._cache.get(call[0])):
            if self._tries_again(call[0], reply):
                break
            self._keep(call[0], slug, request, reply)
            replies.append(reply)
        return replies, call

    def map(
        self,
        label: str | None,
        job: Callable[[Input], Awaitable[Result]],
        inputs: Sequence[Input],
        lane: Callable[[Input], Hashable] = lambda _: None,
    ) -> Iterator[Result]:
        """Run `job` on every input, and yield the results in order. `lane` names the model that a job waits for.

        A model's fault ends only the jobs that need it. The others finish before it is raised.
        """
        progress = Progress(label, len(inputs))
        failures = 0

        async def attempt(given: Input) -> list[Result]:
            nonlocal failures
            try:
                return [await job(given)]
            except (TransientError, ModelStopped):
                failures += 1
                return []
            finally:
                progress.update(progress.done + 1, max(failures, self._gaps.total()))

        with progress:
            for result in in_job_order(self._runner, attempt, inputs, lane):
                yield from result
            if failures and (error := self.why_unfinished()):
                raise error

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return self._runner.run(work)

    def record(self) -> list[dict[str, Any]]:
        """The calls used so far, in an order that does not depend on timing."""
        prices = {slug: PriceList(model) for slug, model in self.models.items()}
        return [
            {"call_id": key, "model": slug, "purpose": purpose, "request": request}
            | vars(reply)
            | {"cost": prices[slug].of_reply(reply)}
            for (key, slug), (purpose, request, reply) in sorted(self._used.items())
        ]

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._router.close())

    def _tries_again(self, key: str, cached: Reply) -> bool:
        """A failure is tried once in every run: it cost nothing, and the server may have been mended since."""
        return cached.status is Status.FAILED and key not in self._failed_in_this_run

    def _store(self, key: str, reply: Reply) -> Reply:
        stored = self._cache.commit(key, reply)
        if reply.status is Status.FAILED:
            self._failed_in_this_run.add(key)
        elif stored.status is Status.FAILED:
            return self._cache.commit(key, reply, replace=True)
        return stored

    def _computed(self, key: str, compute: Callable[[], str], cached: Reply | None) -> Reply | None:
        reply = Reply(Status.ANSWERED, compute(), billed=0.0)
        if cached and cached.text == reply.text:
            return cached
        return self._cache.commit(key, reply, replace=True) if self._records else reply

    def _next_call(self, slug: str, request: Request, replies: list[Reply]) -> tuple[str, int] | None:
        ceiling = self.models[slug].ceiling
        if not replies:
            return call_id(self._source(slug), request, None), min(FIRST_CAP, ceiling)
        cap = replies[-1].max_tokens or ceiling
        if replies[-1].status is Status.TRUNCATED and cap < ceiling:
            return call_id(self._source(slug), request, cap), min(_CAP_GROWTH * cap, ceiling)
        return None

    def _keep(self, key: str, slug: str, request: Request, reply: Reply) -> None:
        if self._records:
            self._used[key, slug] = request.purpose, request.as_json, reply

    def _source(self, slug: str) -> str:
        if slug not in self._sources:
            self._sources[slug] = source_of(self.models[slug])
        return self._sources[slug]

    async def _fetch(self, slug: str, request: Request, key: str, max_tokens: int) -> Reply:
        """Make a call and cache it. Equal requests share one, or a replay could not tell which got which reply."""

        async def call() -> Reply:
            try:
                reply = await self._router.send(slug, request, max_tokens, key)
                self.calls_made += 1
                return self._store(key, reply)
            except ExamboardError:
                # A reply that cannot be stored would be paid for in vain.
                for other in self._in_flight.keys() - {key}:
                    self._in_flight[other].cancel()
                raise
            finally:
                del self._in_flight[key]

        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(call())
        return await self._in_flight[key]

    def _stop(self, slug: str, error: ExamboardError) -> None:
        if slug not in self._stopped and self._in_flight and not isinstance(error, BudgetSpent):
            note(f"{slug} cannot go on; the cause follows when the other calls are done.")
        self._stopped.setdefault(slug, error)

    def why_unfinished(self) -> ExamboardError | None:
        """One error that lists why calls are missing, if any are. Its type is that of the most serious cause."""
        stops = sorted(self._stopped.values(), key=lambda error: (-error.exit_code, isinstance(error, BudgetSpent)))
        spent = [error for error in stops if isinstance(error, BudgetSpent)]
        lines = [str(error) for error in stops if error not in spent[1:]]
        if self._gaps and not self._accept_gaps:
            lines += [
                f"{plural(n, 'call')} failed. {self._last_faults[slug]}" for slug, n in sorted(self._gaps.items())
            ]
            lines.append("Check that the endpoint is up and its address right. A rerun makes only the missing calls.")
        return (type(stops[0]) if stops else CallsMissing)("\n".join(lines)) if lines else None


def source_of(model: Model) -> str:
    """The part of a call's key that identifies the model: its endpoint or weights, and what is sent with each call."""
    origin = locate(model).identity if model.embedded else (model.base_url, model.model, model.revision)
    return digest(origin, model.system_prompt, model.headers, model.body, model.answer_path)


def final(replies: list[Reply]) -> Reply:
    """The last reply to a request, or the truncated one before it if the endpoint refused the larger cap."""
    refused = len(replies) > 1 and replies[-1].status is Status.FAILED
    return replies[-2 if refused else -1]
