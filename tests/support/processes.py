"""Servers and workers for a test, in processes of their own."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from support.project import activated


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=400):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(*command, log, cwd=None, **variables):
    with log.open("ab") as output:
        process = psutil.Popen(
            [str(word) for word in command],
            cwd=cwd,
            env=activated(**variables),
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()
        print(log.read_text(errors="replace")[-3000:])
