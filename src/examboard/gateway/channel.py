"""All traffic to one model: when a call may go, what it may cost, and how often it is tried."""

import asyncio
import math
import random
import time
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from examboard.errors import ExamboardError
from examboard.gateway.account import Account
from examboard.gateway.calls import ModelStopped, Reply, Request, TransientError
from examboard.gateway.ledger import Ledger
from examboard.gateway.limiter import ConcurrencyLimiter, Ticket
from examboard.gateway.prices import PriceList
from examboard.progress import duration
from examboard.settings.model import Model

TRIES = 12
FIRST_WAIT = 0.25
FIRST_WINDOW, LARGEST_WINDOW = 8, 256
# Seconds of nothing but faults after which a model is down. A rate limit may be one by the minute.
PATIENCE = {"unproven": 6.0, "proven": 30.0, "rationed": 75.0}
LONGEST_WAIT = 300.0
_FAULTS_WHEN_DOWN = 3


class Transport(Protocol):
    async def post(self, request: Request, max_tokens: int, call_id: str) -> Reply:
        """Raises TransientError, or ExamboardError for a fault that no later call will escape."""

    def most_prompt_tokens(self, request: Request) -> int: ...

    async def close(self) -> None: ...


class Channel:
    def __init__(self, slug: str, model: Model, transport: Transport, account: Account, ledger: Ledger | None) -> None:
        self.transport = transport
        self._slug, self._model, self._account, self._ledger = slug, model, account, ledger
        self._prices = PriceList(model)
        self._limiter = ConcurrencyLimiter(
            model.concurrency or FIRST_WINDOW, model.concurrency or LARGEST_WINDOW, FIRST_WAIT, account.rate
        )
        self._queue = asyncio.Lock()
        self._call_ended = asyncio.Event()
        self._stopped: ExamboardError | None = None
        self._down: str | None = None
        self._answered = 0
        self._failing_since: float | None = None

    async def send(self, request: Request, max_tokens: int, call_id: str) -> Reply:
        tries = 0.0
        while True:
            ticket = await self._wait_for_place()
            answered_before = self._answered
            try:
                return await self._try(request, max_tokens, call_id, ticket)
            except TransientError as fault:
                cause = f"{self._slug} at {self._model.base_url}: {fault}"
                if not self._down:
                    await asyncio.sleep(max(fault.wait, FIRST_WAIT * 2 ** min(tries, 4)) * random.uniform(1, 1.25))
                # Being told to wait while others get through is no sign that this call is bad.
                tries += 1 if not fault.limited or self._answered == answered_before else 0.25
                if tries >= TRIES:
                    raise TransientError(cause) from None

    async def _wait_for_place(self) -> Ticket:
        async with self._queue:
            while True:
                if self._stopped:
                    raise ModelStopped(self._stopped)
                if self._down:
                    raise TransientError(f"{self._slug} at {self._model.base_url}: {self._down}")
                delay = self._limiter.delay(time.monotonic())
                if delay <= 0:
                    return self._limiter.send(time.monotonic())
                self._call_ended.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if delay == math.inf else delay):
                        await self._call_ended.wait()

    async def _try(self, request: Request, max_tokens: int, call_id: str, ticket: Ticket) -> Reply:
        try:
            async with self._account.admitting(request.likely_tokens() + max_tokens) as use:
                reply = await self._paid(request, max_tokens, call_id, ticket)
                if reply.prompt_tokens is not None:
                    use.tokens = reply.prompt_tokens + (reply.completion_tokens or 0)
        except TransientError as fault:
            self._limiter.failed(time.monotonic(), ticket, limited=fault.limited, wait=fault.wait)
            self._give_up_if_down(fault)
            raise
        except ModelStopped as stopped:
            self._limiter.abandoned()
            self._stopped = stopped.error
            raise
        finally:
            self._call_ended.set()
        self._limiter.accepted(ticket, reply.latency, reply.completion_tokens or 0)
        self._answered, self._failing_since = self._answered + 1, None
        return reply

    async def _paid(self, request: Request, max_tokens: int, call_id: str, ticket: Ticket) -> Reply:
        worst = self._ledger and self._prices.cost(self.transport.most_prompt_tokens(request), max_tokens)
        if not self._ledger or not worst:
            return await self._timed(request, max_tokens, call_id, ticket)
        entry, cost = await self._ledger.reserve(call_id, worst), None
        try:
            reply = await self._timed(request, max_tokens, call_id, ticket)
            cost = self._prices.of_reply(reply)
        except (TransientError, ModelStopped) as fault:
            cost = None if isinstance(fault, TransientError) and fault.lost else 0.0
            raise
        finally:
            self._ledger.settle(entry, cost)
        return reply

    async def _timed(self, request: Request, max_tokens: int, call_id: str, ticket: Ticket) -> Reply:
        """The clock starts here, after every queue of ours."""
        started = time.monotonic()
        self._failing_since = self._failing_since or started
        try:
            # A client's own timeout is per read, so a trickle of blank lines would defeat it.
            async with asyncio.timeout(self._model.timeout):
                reply = await self.transport.post(request, max_tokens, call_id)
        except TimeoutError:
            self._limiter.timed_out(ticket)
            raise TransientError(f"no reply within {self._model.timeout:g} s", lost=True) from None
        except ExamboardError as error:
            raise ModelStopped(error) from None
        return replace(reply, max_tokens=max_tokens, latency=round(time.monotonic() - started, 4))

    def _give_up_if_down(self, fault: TransientError) -> None:
        if fault.wait > LONGEST_WAIT:
            self._down = f"{fault} (it asks for a wait of {duration(fault.wait)})"
            return
        patience = PATIENCE["rationed" if fault.code == 429 else "proven" if self._answered else "unproven"]
        patience += 2 * fault.wait
        failing_for = time.monotonic() - (self._failing_since or math.inf)
        if (
            self._limiter.faults_in_a_row >= _FAULTS_WHEN_DOWN
            and not self._limiter.in_flight
            and failing_for > patience
        ):
            self._down = str(fault)
