"""The one seam between synchronous stages and the small async functions that handle one item each."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import TypeVar

Input = TypeVar("Input")
Result = TypeVar("Result")


def in_job_order(
    runner: asyncio.Runner, job: Callable[[Input], Awaitable[Result]], inputs: Iterable[Input], limit: int
) -> Iterator[Result]:
    """Keep up to `limit` jobs alive and yield their results in order.

    A job's place is handed on when it ends, not when its turn to be yielded comes, so a slow reply holds
    up nobody else. The first error ends them all.
    """
    loop = runner.get_loop()
    waiting = iter(inputs)
    results: deque[asyncio.Future[Result]] = deque()

    async def work() -> None:
        for given in waiting:
            result = loop.create_future()
            results.append(result)
            result.set_result(await job(given))

    everyone = asyncio.gather(*(workers := [loop.create_task(work()) for _ in range(limit)]))

    async def next_result() -> None:
        await asyncio.sleep(0)
        await asyncio.wait([everyone, *([results[0]] if results else [])], return_when=asyncio.FIRST_COMPLETED)

    async def stop() -> None:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(everyone, *workers, return_exceptions=True)

    try:
        while results or not everyone.done():
            if results and results[0].done():
                yield results.popleft().result()
            else:
                runner.run(next_result())
                if everyone.done():
                    everyone.result()
        everyone.result()
    finally:
        runner.run(stop())
