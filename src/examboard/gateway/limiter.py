"""When one model's next call may go. There is no clock and no I/O here.

The window, of calls in flight, is the model's own, so that one that hangs holds nobody else's places. It doubles
until replies slow down or the endpoint objects. The rate is the account's, and binds only the models that have
been rejected lately, so that one model's own limit slows no other.
"""

import math
from dataclasses import dataclass
from itertools import count
from statistics import fmean

from examboard.gateway.rate import Rate

# After this many faults in a row, calls go one at a time, with pauses.
_FAULTS_TO_PAUSE = 8
# A model leaves the account's rate after so many calls with no rejection, while the others had so many.
_CLEAN_CALLS, _OTHERS_REJECTIONS = 300, 10
# A reply's fixed cost, in tokens' worth of time.
_OVERHEAD_TOKENS = 50


@dataclass(frozen=True)
class Ticket:
    number: int
    # The calls in flight when this one was sent, itself included.
    level: int


class ConcurrencyLimiter:
    def __init__(self, start: int, ceiling: int, first_pause: float, rate: Rate) -> None:
        self.window = float(start)
        self.in_flight = self.faults_in_a_row = 0
        self._start, self._ceiling, self._first_pause, self._rate = start, ceiling, first_pause, rate
        self._sent = 0
        # Its own calls and the account's rejections, as counted when it was last rejected.
        self._at_rejection: tuple[int, int] | None = None
        self._failed: set[int] = set()
        self._paused_until = -math.inf
        self._turn: float | None = None
        # A round is about a window's worth of replies: each one's level, and its seconds a token.
        self._round: list[tuple[int, float]] = []
        self._proven_level = 0
        self._least_slowness = math.inf
        self._was_too_wide = False

    def delay(self, now: float) -> float:
        """Seconds until the next call may go. Infinite until one in flight has ended."""
        if self.in_flight >= (1 if self.faults_in_a_row >= _FAULTS_TO_PAUSE else int(self.window)):
            return math.inf
        if now < self._paused_until or not self._is_bound():
            return max(0, self._paused_until - now)
        if self._turn is None:
            self._turn = self._rate.take_turn(now)
        return self._turn - now

    def send(self, now: float) -> Ticket:
        if self._is_bound() or self._rate.per_second == math.inf:
            self._rate.sent(now)
        self._turn = None
        self._sent += 1
        self.in_flight += 1
        return Ticket(self._sent, self.in_flight)

    def accepted(self, ticket: Ticket, latency: float, tokens: int) -> None:
        self.in_flight -= 1
        # A slow success that was sent before the faults began says nothing about now.
        if ticket.number > max(self._failed, default=0) - self.faults_in_a_row:
            self.faults_in_a_row, self._paused_until = 0, -math.inf
            self._failed.clear()
        self._proven_level = max(self._proven_level, ticket.level)
        self._round.append((ticket.level, latency / (tokens + _OVERHEAD_TOKENS)))
        if len(self._round) >= max(self.window, 20 if self._was_too_wide else 4):
            self._review_round()

    def failed(self, now: float, ticket: Ticket, *, limited: bool, wait: float) -> None:
        self.in_flight -= 1
        # In a row as they were sent, since faults come back much sooner than replies.
        self._failed.add(ticket.number)
        latest = max(self._failed)
        self.faults_in_a_row = next(back for back in count() if latest - back not in self._failed)
        if self.faults_in_a_row >= _FAULTS_TO_PAUSE and now >= self._paused_until:
            pause = self._first_pause * 2 ** min(3, (self.faults_in_a_row - _FAULTS_TO_PAUSE) // 4)
            self._paused_until = now + max(wait, pause)
        if limited:
            self._rate.rejected()
            self._at_rejection = self._sent, self._rate.rejections
            # Above any level that has worked, the cause may also be the number in flight.
            if ticket.level > self._proven_level:
                self._narrow(max(ticket.level - 1, self.window / 2))

    def timed_out(self, ticket: Ticket) -> None:
        """The endpoint may be keeping our calls in a queue of its own."""
        self._narrow(ticket.level / 2)

    def abandoned(self) -> None:
        self.in_flight -= 1

    def _is_bound(self) -> bool:
        if self._at_rejection is None:
            return False
        calls, rejections = self._at_rejection
        return self._sent - calls < _CLEAN_CALLS or self._rate.rejections - rejections < _OTHERS_REJECTIONS

    def _narrow(self, window: float) -> None:
        self.window, self._was_too_wide = max(1, min(self.window, window)), True

    def _review_round(self) -> None:
        """More calls in flight are no use once they only wait longer."""
        self._proven_level = max(level for level, _ in self._round)
        slowness = fmean(slowness for _, slowness in self._round)
        self._round.clear()
        self._least_slowness = min(self._least_slowness, slowness)
        if slowness > 6 * self._least_slowness:
            self.window = max(self.window * 0.75, min(self.window, self._start))
        elif slowness <= 3 * self._least_slowness and self._proven_level >= int(self.window):
            wider = max(self.window + 1, 1.25 * self.window) if self._was_too_wide else 2 * self.window
            self.window = min(self._ceiling, wider)
