"""`examboard schedule`: serve one flow on a schedule, on a Prefect server of our own if none is set."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import psutil
from prefect.client.schemas.schedules import CronSchedule
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from examboard.errors import ExamboardError, InputError
from examboard.flows.build import build
from examboard.flows.edition import edition
from examboard.flows.watch import watch
from examboard.pipeline.state import FOLDER
from examboard.progress import note

_FLOWS: dict[str, Any] = {"build": build, "edition": edition, "watch": watch}
_USUAL_PORT = 4200
_SECONDS_TO_START, _SECONDS_TO_STOP = 300, 10


def serve(project: Path, flow_name: str, cron: str, timezone: str) -> None:
    try:
        schedule = CronSchedule(cron=cron, timezone=timezone)
    except ValidationError:
        raise InputError(
            f"{cron!r} in {timezone!r} is no schedule.\n"
            'Give --cron such as "0 6 1 * *", and --timezone such as Europe/Berlin.'
        ) from None
    flow = _FLOWS[flow_name]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with nullcontext() if get_current_settings().api.url else _own_server(project):
        note(f"The {flow_name} flow will run at {cron} ({timezone}) for as long as this command does. Ctrl+C stops it.")
        try:
            flow.serve(
                name=re.sub(r"[^\w.-]+", "-", project.name),
                schedules=[schedule],
                parameters={"project": str(project)},
                global_limit=1,
                entrypoint_type=EntrypointType.MODULE_PATH,
                print_starting_message=False,
            )
        except RuntimeError as error:
            raise ExamboardError(
                f"Prefect could not serve the flow: {error}\nStart that server, or unset PREFECT_API_URL."
            ) from None


@contextmanager
def _own_server(project: Path) -> Iterator[None]:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", _USUAL_PORT))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log, url = project / FOLDER / "prefect-server.log", f"http://127.0.0.1:{port}/api"
    log.parent.mkdir(exist_ok=True)
    os.environ["PREFECT_API_URL"] = url
    note(f"Starting a Prefect server at http://127.0.0.1:{port}")
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    with log.open("wb") as output:
        server = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
    try:
        _wait_for(server, port, log)
        with temporary_settings({PREFECT_API_URL: url}):
            yield
    finally:
        with suppress(psutil.NoSuchProcess):
            family = [server, *server.children(recursive=True)]
            server.terminate()
            for left in psutil.wait_procs(family, _SECONDS_TO_STOP)[1]:
                left.kill()


def _wait_for(server: psutil.Popen, port: int, log: Path) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise ExamboardError(f"The Prefect server did not start. Its log is {log}.")
