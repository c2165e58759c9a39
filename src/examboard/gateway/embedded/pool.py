"""The embedded servers of one run. They take turns, because each uses all the cores."""

import asyncio
import json
import secrets
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import IO, Any

import psutil

from examboard.errors import ExamboardError, InputError
from examboard.gateway.account import Account
from examboard.gateway.calls import ModelStopped, Reply, Request
from examboard.gateway.channel import Channel
from examboard.gateway.embedded.catalogue import Weights
from examboard.gateway.embedded.weights import locate
from examboard.gateway.keys import Secrets
from examboard.progress import Progress, note
from examboard.settings.model import Model

SLOTS = 4
SPARE_MEMORY = 3 * 2**30
_COMMAND = (sys.executable, "-P", "-m", "examboard.gateway.embedded.server")


@dataclass
class _Server:
    """A running server process, and the channel to it."""

    process: Process
    channel: Channel | None = None
    on_gpu: bool = False

    async def stop(self) -> None:
        if self.channel:
            await self.channel.transport.close()
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.communicate()


class EmbeddedPool:
    """Starts a server process for each model on first use, and sends calls to one model at a time."""

    def __init__(self) -> None:
        self._servers: dict[str, _Server] = {}
        self._broken: dict[str, ExamboardError] = {}
        self._starting = asyncio.Lock()
        self._turn_ended = asyncio.Condition()
        self._whose_turn = ""
        self._calls_in_turn = 0

    async def send(self, slug: str, model: Model, request: Request, max_tokens: int, call_id: str) -> Reply:
        async with self._turn(slug):
            async with self._starting:
                if slug not in self._servers and slug not in self._broken:
                    try:
                        await self._start(slug, model)
                    except ExamboardError as error:
                        self._broken[slug] = error
            if slug in self._broken:
                raise ModelStopped(self._broken[slug])
            channel = self._servers[slug].channel
            assert channel
            reply = await channel.send(request, max_tokens, call_id)
        # The server names the model by its path, which means nothing on another machine.
        return replace(reply, served_model=locate(model).identity)

    async def close(self) -> None:
        while self._servers:
            await self._servers.popitem()[1].stop()

    @asynccontextmanager
    async def _turn(self, slug: str) -> AsyncIterator[None]:
        """Wait until no other model has a call in flight."""
        async with self._turn_ended:
            await self._turn_ended.wait_for(lambda: not self._calls_in_turn or self._whose_turn == slug)
            self._whose_turn = slug
            self._calls_in_turn += 1
        try:
            yield
        finally:
            self._calls_in_turn -= 1
            if not self._calls_in_turn:
                async with self._turn_ended:
                    self._turn_ended.notify_all()

    async def _start(self, slug: str, model: Model) -> None:
        weights = locate(model)
        if not self._has_room_for(weights):
            await self.close()
        key, slots = secrets.token_urlsafe(32), model.concurrency or SLOTS
        config = {"weights": asdict(weights), "key": key, "slots": slots, "max_tokens": model.ceiling}
        with tempfile.TemporaryFile() as log:
            process = await asyncio.create_subprocess_exec(*_COMMAND, stdin=PIPE, stdout=PIPE, stderr=log)
            assert process.stdin
            process.stdin.write(f"{json.dumps(config, default=str)}\n".encode())
            server = _Server(process)
            try:
                from examboard.gateway.chat import ChatEndpoint

                ready = await _wait_until_ready(slug, process, log)
            except BaseException:
                await server.stop()
                raise
        endpoint = ChatEndpoint(slug, model, f"{ready['address']}/v1", Secrets(key))
        server.channel = Channel(slug, model.model_copy(update={"concurrency": slots}), endpoint, Account(), None)
        server.on_gpu = ready["on_gpu"]
        self._servers[slug] = server

    def _has_room_for(self, weights: Weights) -> bool:
        """Whether the model fits in memory with the idle servers still loaded, which keeps their prompt caches."""
        if not weights.path.exists() or any(server.on_gpu for server in self._servers.values()):
            return False
        size = sum(file.stat().st_size for file in weights.files())
        return psutil.virtual_memory().available > 2 * size + SPARE_MEMORY


async def _wait_until_ready(slug: str, process: Process, log: IO[bytes]) -> dict[str, Any]:
    """Show the server's progress until it reports its address, or raise its error."""
    assert process.stdout
    progress = None
    with ExitStack() as shown:
        async for line in process.stdout:
            event: dict[str, Any] = json.loads(line)
            if "address" in event:
                return event
            if "error" in event:
                error_class = InputError if event["exit_code"] == InputError.exit_code else ExamboardError
                raise error_class(event["error"])
            if "note" in event:
                note(event["note"])
                continue
            if progress is None or progress.label != event["progress"][0]:
                shown.close()
                progress = shown.enter_context(Progress(*event["progress"]))
            progress.update(event["done"])
        log.seek(0)
        lines = log.read().decode(errors="replace").strip().splitlines()
        cause = next((line for line in lines if "error" in line.lower()), lines[-1] if lines else "it was killed")
        raise ExamboardError(
            f"llama.cpp could not load {slug}: {cause[:300]}\n"
            "Check that the file is a whole GGUF chat model, and that it fits in memory."
        )
