"""The pace against simulated endpoints, on a simulated clock; and the limits that a user sets, over HTTP."""

import heapq
import math
import random
import time
from collections import Counter, deque
from dataclasses import dataclass

import pytest

from examboard.gateway.limiter import ConcurrencyLimiter
from examboard.gateway.rate import Rate


def bucket(rate, burst):
    state = {"level": burst, "at": 0.0}

    def accepts(now, _):
        state.update(level=min(burst, state["level"] + rate * (now - state["at"])), at=now)
        accepted = state["level"] >= 1
        state["level"] -= accepted
        return accepted

    return accepts


def fixed_window(limit, seconds):
    counts = Counter()

    def accepts(now, _):
        counts[now // seconds] += 1
        return counts[now // seconds] <= limit

    return accepts


def sliding_window(limit):
    recent = deque()

    def accepts(now, _):
        while recent and recent[0] <= now - 1:
            recent.popleft()
        return len(recent) < limit and not recent.append(now)

    return accepts


def at_random(share):
    luck = random.Random(0)
    return lambda *_: luck.random() > share


@dataclass
class Outcome:
    rate: float
    rejections_per_call: float
    most_in_flight: int


def simulate(accepts, latency=lambda in_flight: 0.05, calls=3000, models=1, hint=0.0, unlimited=()):
    rate = Rate()
    paces = [ConcurrencyLimiter(8, 256, 0.25, rate) for _ in range(models)]
    now, ending, accepted, rejected, busy, most = 0.0, [], 0, 0, 0, 0
    while accepted < calls:
        delay, model = min((pace.delay(now), model) for model, pace in enumerate(paces))
        if not ending or now + delay < ending[0][0]:
            now += max(0, delay) + 1e-5
            ticket, ok = paces[model].send(now), accepts(now, busy) or model in unlimited
            busy += ok
            most = max(most, busy)
            took = latency(busy) if ok else 0.002
            heapq.heappush(ending, (now + took, model, ticket.number, ticket, ok, took))
            continue
        now, model, _, ticket, ok, took = heapq.heappop(ending)
        if ok:
            paces[model].accepted(ticket, took, 20)
        else:
            paces[model].failed(now, ticket, limited=True, wait=hint)
        accepted, rejected, busy = accepted + ok, rejected + (not ok), busy - ok
    return Outcome(calls / now, rejected / calls, most)


@pytest.mark.parametrize("models", [1, 3])
@pytest.mark.parametrize("hint", [0, 1])
@pytest.mark.parametrize("latency", [0.05, 1])
@pytest.mark.parametrize(
    "limit", [lambda: bucket(40, 40), lambda: bucket(40, 4), lambda: fixed_window(40, 1), lambda: sliding_window(40)]
)
def test_an_untold_rate_limit_is_used_and_seldom_hit(limit, latency, hint, models):
    outcome = simulate(limit(), lambda _: latency, models=models, hint=hint)
    assert outcome.rate > (36 if latency < 1 else 30)
    assert outcome.rejections_per_call < 0.15


def test_one_models_own_limit_slows_no_other():
    assert simulate(at_random(1), models=2, unlimited=[1]).rate > 1000


def test_a_limit_by_the_minute_is_used():
    outcome = simulate(fixed_window(500, 60), lambda _: 2, hint=5)
    assert outcome.rate > 0.85 * 500 / 60
    assert outcome.rejections_per_call < 0.15


@pytest.mark.parametrize("places", [1, 5, 50])
def test_a_limit_on_calls_in_flight_is_found(places):
    luck = random.Random(0)
    outcome = simulate(lambda _, busy: busy < places, lambda _: luck.uniform(0.1, 0.3))
    assert outcome.rate > 0.7 * places / 0.2
    assert outcome.rejections_per_call < 0.2


def test_with_no_limit_the_window_opens_fully():
    assert simulate(lambda *_: True).most_in_flight == 256


def test_a_server_that_only_queues_is_not_buried():
    assert simulate(lambda *_: True, lambda in_flight: 0.5 * in_flight).most_in_flight <= 32


@pytest.mark.parametrize("share", [0.05, 0.3])
def test_rejections_that_come_whatever_the_rate_do_not_choke_it(share):
    assert simulate(at_random(share), calls=20_000).rate > 100


def test_a_request_limit_is_shared_by_the_models_of_one_account(built, endpoint):
    arrivals = []
    endpoint.intercept = lambda call: arrivals.append(time.monotonic())
    built.set(sitting=1)
    built.set_model("ash", requests_per_minute=1800)
    assert built.stage("answers") == 0
    assert len(arrivals) == 45
    assert max(arrivals) - min(arrivals) > 35 / 30


def test_a_token_limit_counts_the_caps_of_calls_in_flight(built, endpoint):
    in_flight, most = [], []

    def watch(call):
        in_flight.append(call)
        most.append(len(in_flight))
        time.sleep(0.01)
        in_flight.remove(call)

    endpoint.intercept = watch
    built.set(sitting=1)
    built.set_model("birch", tokens_per_minute=8000)
    assert built.stage("answers") == 0
    assert max(most) <= math.floor(8000 / 2048)
