"""Finding an account's rate limit from its rejections alone. There is no clock and no I/O here.

The rate is unlimited until the first rejection. From then on it follows what was accepted, plus a little to find
out whether there is more.
"""

import math
from dataclasses import dataclass
from statistics import fmean

_HEADROOM = 1.05
_FIRST_GROWTH = 0.04
_SLOWEST = 0.1
_MOST_NOISE = 0.45
# Late timers are made up for, within this many seconds.
_SLACK = 0.05


@dataclass
class _Spell:
    """About a second of traffic, after which the rate is set anew."""

    began: float
    sent: int = 0
    rejected: int = 0

    def is_over(self, now: float) -> bool:
        seconds = now - self.began
        if seconds < 1:
            return seconds >= 0.2 and self.rejected >= 12
        return self.sent >= (3 if seconds >= 5 else 20 if self.rejected else 8)


class Rate:
    def __init__(self) -> None:
        self.per_second = math.inf
        self.rejections = 0
        self._next_turn = -math.inf
        self._spell: _Spell | None = None
        self._growth = _FIRST_GROWTH
        # The accepted rate and the rejected share at each of the latest cuts in a row.
        self._cuts: list[tuple[float, float]] = []
        # The share of rejections that come whatever the rate.
        self._noise = 0.0

    def take_turn(self, now: float) -> float:
        """The time at which the caller may send. Models that each hold one turn at a time share the rate evenly."""
        turn = max(self._next_turn, now - _SLACK)
        self._next_turn = turn + 1 / self.per_second
        return turn

    def sent(self, now: float) -> None:
        if self._spell is None or self._spell.is_over(now):
            if self._spell:
                self._review(self._spell, now - self._spell.began)
            self._spell = _Spell(now)
        self._spell.sent += 1

    def rejected(self) -> None:
        self.rejections += 1
        if self._spell:
            self._spell.rejected += 1

    def _review(self, spell: _Spell, seconds: float) -> None:
        expected = self._noise * spell.sent
        if spell.rejected > expected + 2 * math.sqrt(expected):
            self._slow_down(max(0, spell.sent - spell.rejected) / seconds, spell.rejected / spell.sent)
        else:
            # A rate that is not being used is not raised further.
            self.per_second = min(self.per_second * (1 + self._growth), max(self.per_second, 2 * spell.sent / seconds))
            self._growth = min(1, 2 * self._growth)
            self._cuts.clear()
        self._noise *= 0.97

    def _slow_down(self, accepted_rate: float, share: float) -> None:
        is_first = self.per_second == math.inf
        wanted = accepted_rate / (1 - self._noise) * _HEADROOM
        # At most a halving, since a spell that holds a long pause says little about the rate.
        lowered = max(wanted, 1 if is_first else self.per_second / 2, _SLOWEST)
        if is_first or lowered >= self.per_second or share > _MOST_NOISE:
            self._cuts.clear()
        else:
            self._cuts.append((accepted_rate, share))
        # The first rejection may be of a burst and not of the rate, so recovery from it is quick.
        self.per_second, self._growth = lowered, 0.25 if is_first else _FIRST_GROWTH
        if len(self._cuts) >= 3:
            best_rate, usual_share = self._cuts[0][0], fmean(share for _, share in self._cuts)
            # Under a real limit, slowing down lowers the share rejected and not the rate accepted.
            if accepted_rate < 0.8 * min(best_rate, self._cuts[1][0]) and share > 0.7 * usual_share:
                self.per_second, self._noise = best_rate / (1 - usual_share), usual_share
                self._cuts.clear()
