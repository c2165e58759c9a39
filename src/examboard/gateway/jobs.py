"""The one seam between synchronous stages and the small async functions that handle one item each."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from typing import TypeVar

Input = TypeVar("Input")
Result = TypeVar("Result")

JOBS_IN_A_LANE, JOBS_IN_ALL = 1024, 16_384
_SECONDS_BETWEEN_YIELDS = 0.1


def in_job_order(
    runner: asyncio.Runner,
    job: Callable[[Input], Awaitable[Result]],
    inputs: Sequence[Input],
    lane: Callable[[Input], Hashable],
) -> Iterator[Result]:
    """Keep a bounded number of jobs alive and yield their results in order. The first error ends them all.

    A job's place is handed on when it ends, not when its turn to be yielded comes, so a slow reply holds up
    nobody else. Each lane has places of its own, so neither does a slow model.
    """
    lanes: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, given in enumerate(inputs):
        lanes[lane(given)].append(position)
    finished: dict[int, Result] = {}

    async def work(waiting: deque[int]) -> None:
        while waiting:
            position = waiting.popleft()
            finished[position] = await job(inputs[position])

    places = min(JOBS_IN_A_LANE, JOBS_IN_ALL // max(1, len(lanes)))
    loop = runner.get_loop()
    workers = [loop.create_task(work(each)) for each in lanes.values() for _ in range(min(places, len(each)))]
    everyone = asyncio.gather(*workers)

    async def stop() -> None:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(everyone, *workers, return_exceptions=True)

    try:
        for position in range(len(inputs)):
            while position not in finished:
                runner.run(asyncio.wait([everyone], timeout=_SECONDS_BETWEEN_YIELDS))
                if everyone.done():
                    everyone.result()
            yield finished.pop(position)
    finally:
        runner.run(stop())
