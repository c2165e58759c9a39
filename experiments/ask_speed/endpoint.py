"""A loopback chat endpoint with a set delay, reply size and rate limit. `/stats` reports and resets its counts."""

import argparse
import asyncio
import json
import re
import socket
import time

from aiohttp import web


def application(delay: float, padding: int, limit: float | None) -> web.Application:
    served: list[float] = []
    state = {"rejected": 0.0, "level": limit or 0.0, "filled": time.monotonic()}

    def admits() -> bool:
        """A token bucket that holds one second's worth."""
        if limit is None:
            return True
        now = time.monotonic()
        level = min(limit, state["level"] + limit * (now - state["filled"]))
        state.update(level=level - (level >= 1), filled=now)
        return level >= 1

    async def chat(request: web.Request) -> web.Response:
        body = await request.text()
        if not admits():
            state["rejected"] += 1
            error = {"error": {"message": "Rate limit reached", "code": "rate_limit_exceeded"}}
            return web.json_response(error, status=429, headers={"Retry-After": "1"})
        await asyncio.sleep(delay)
        first, second = map(int, re.findall(r"What is (\d+) plus (\d+)", body)[-1])
        content = "Let me think this over. " * (padding // 24) + f"\nAnswer: {first + second}"
        served.append(time.monotonic())
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        usage = {"prompt_tokens": 40, "completion_tokens": 10, "total_tokens": 50}
        reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
        return web.json_response(reply | {"usage": usage})

    async def stats(_: web.Request) -> web.Response:
        text = json.dumps({"served": served, "rejected": state["rejected"]})
        served.clear()
        state["rejected"] = 0
        return web.Response(text=text)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.get("/stats", stats)])
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--delay", type=float, default=0.05)
    parser.add_argument("--padding", type=int, default=0)
    parser.add_argument("--limit", type=float)
    listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(listener.getsockname()[1], flush=True)
    web.run_app(application(**vars(parser.parse_args())), sock=listener, print=None, access_log=None)
