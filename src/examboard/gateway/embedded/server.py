"""The child process that fetches one embedded model and serves it on loopback.

It reads one line of JSON, so that the API key is on no command line, and reports in lines of JSON. When its
standard input closes it exits at once. The system closes that pipe however the parent dies.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

import psutil

from examboard.errors import ExamboardError
from examboard.gateway.embedded.catalogue import Weights

CONTEXT_TOKENS = 4096


def usable_cores() -> int:
    """Physical cores, within this process's affinity and its container's quota."""
    # The smallest machines, virtual ones above all, do gain from a second hardware thread.
    limits = [os.cpu_count() or 1, max(2, psutil.cpu_count(logical=False) or os.cpu_count() or 1)]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    quota_file = Path("/sys/fs/cgroup/cpu.max")
    if quota_file.exists():
        quota, period = quota_file.read_text().split()
        if quota != "max":
            limits.append(int(quota) // int(period))
    return max(1, min(limits))


def _listen(path: Path, config: dict[str, Any]) -> tuple[Any, bool]:
    """Start llama.cpp's server. Returns it, and whether it uses a GPU."""
    # Threads that spin while they wait are ten times slower once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [config["key"]]
    params.ui = False
    params.n_parallel = config["slots"]
    params.n_ctx = max(CONTEXT_TOKENS, 2 * config["max_tokens"]) * config["slots"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = usable_cores()
    params.cache_ram_mib = 256
    params.warmup = False
    params.verbosity = 1
    # llama.cpp offloads to a GPU by default, where the installed wheel supports one.
    on_gpu = any("GPU" in device["type"].name for device in xllamacpp.get_device_info())
    return xllamacpp.Server(params), on_gpu


def main() -> None:
    config = json.loads(sys.stdin.readline())
    # Libraries print too, so the reports get the pipe to themselves.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def emit(**event: Any) -> None:
        print(json.dumps(event), file=reports)

    def exit_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    watcher = threading.Thread(target=exit_with_parent, daemon=True)
    watcher.start()
    weights = Weights(**config["weights"] | {"path": Path(config["weights"]["path"])})
    try:
        if not weights.path.exists():
            from examboard.gateway.embedded.hub import fetch

            fetch(weights, emit)
    except (ExamboardError, OSError) as error:
        emit(error=str(error), exit_code=getattr(error, "exit_code", 1))
    else:
        server, on_gpu = _listen(min(weights.files()), config)
        emit(address=server.listening_address, on_gpu=on_gpu)
        watcher.join()


if __name__ == "__main__":
    main()
