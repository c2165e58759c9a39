"""What the models of one account share: the limits that the user has set, and the rate that was found."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass

from examboard.gateway.rate import Rate

MINUTE = 60.0


@dataclass
class Use:
    time: float
    tokens: int


class Account:
    def __init__(
        self,
        requests_per_minute: float | None = None,
        tokens_per_minute: int | None = None,
        concurrency: int | None = None,
    ) -> None:
        self._gap = MINUTE / requests_per_minute if requests_per_minute else 0.0
        self._tokens_per_minute = tokens_per_minute
        self._places = asyncio.Semaphore(concurrency) if concurrency else nullcontext()
        self.rate = Rate()
        self._next_send = 0.0
        self._recent: deque[Use] = deque()
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def admitting(self, tokens: int) -> AsyncIterator[Use]:
        """`tokens` is the call's worst case. The caller puts the true count into the `Use` once it is known."""
        async with self._places:
            async with self._queue:
                while (wait := self._delay(tokens)) > 0:
                    await asyncio.sleep(wait)
                use = Use(time.monotonic(), tokens)
                self._next_send = use.time + self._gap
                if self._tokens_per_minute:
                    self._recent.append(use)
            yield use

    def _delay(self, tokens: int) -> float:
        now = time.monotonic()
        while self._recent and self._recent[0].time <= now - MINUTE:
            self._recent.popleft()
        if self._tokens_per_minute and self._recent:
            room = self._tokens_per_minute - sum(use.tokens for use in self._recent)
            if tokens > room:
                # Room also comes when a call ends short of its cap, so look again soon.
                return 0.05
        return self._next_send - now
