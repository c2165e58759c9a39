"""`examboard ask` beside lm-evaluation-harness, Inspect AI and a bare SDK loop, against one loopback endpoint.

    uv run python experiments/ask_speed/run.py [speed] [limit] [scale] [--peers DIR]

The peers are installed into environments of their own under DIR, on first use. Run it on an idle machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent
PACKAGES = {"lm_eval": ["lm-eval[api]==0.4.13"], "inspect_ai": ["inspect-ai==0.3.298", "openai"]}
LIMIT = 40
# Everyone runs from compiled bytecode, as after a first run.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Result:
    seconds: float
    # Replies a second over the middle four fifths, and over the whole, as the endpoint saw them.
    steady_rate: float
    overall_rate: float
    rejected: int
    accuracy: float
    megabytes: float


@contextmanager
def endpoint(*options: object) -> Iterator[str]:
    with subprocess.Popen([sys.executable, HERE / "endpoint.py", *map(str, options)], stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.terminate()


def peer_python(name: str, peers: Path) -> Path:
    if name not in PACKAGES:
        return Path(sys.executable)
    if not (peers / name).exists():
        subprocess.run(["uv", "venv", "-q", peers / name], check=True)
        install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", peers / name, *PACKAGES[name]]
        subprocess.run(install, check=True)
    return peers / name / "bin/python"


def sit(name: str, url: str, count: int, concurrency: int | None, peers: Path) -> Result:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as printed:
        items, out = Path(scratch, "items.jsonl"), Path(scratch, "out.parquet")
        rows = ({"question": f"What is {n} plus {n % 97}?", "label": str(n + n % 97)} for n in range(count))
        items.write_text("".join(json.dumps(row) + "\n" for row in rows))
        if name == "examboard":
            command = [sys.executable, "-m", "examboard", "ask", items, "--base-url", f"{url}/v1", "--model", "m"]
            command += ["--out", out, *(["--concurrency", str(concurrency)] if concurrency else [])]
        else:
            command = [peer_python(name, peers), HERE / "peers.py", name, items, f"{url}/v1", scratch, str(concurrency)]
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=scratch, stdout=printed, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        if status:
            sys.exit(f"{name} failed")
        printed.seek(0)
        last_word = printed.read().split()[-1]
        accuracy = (
            pd.read_parquet(out, columns=["score"])["score"].fillna(0).mean() if out.exists() else float(last_word)
        )
    with urllib.request.urlopen(f"{url}/stats") as response:
        stats = json.load(response)
    served = stats["served"]
    middle = served[len(served) // 10 : -len(served) // 10]
    rates = (len(times) / (times[-1] - times[0]) for times in (middle, served))
    return Result(seconds, *rates, int(stats["rejected"]), accuracy, usage.ru_maxrss / 1024)


def speed(peers: Path) -> None:
    print("3,000 items, 50 ms replies. The median of three runs, but one for Inspect.")
    runs = [(name, level) for name in ("bare_loop", "lm_eval") for level in (64, 256)]
    runs += [("examboard", None), ("examboard", 64)]
    with endpoint() as url:
        rounds = [[sit(name, url, 3000, level, peers) for name, level in runs] for _ in range(3)]
        results = [sorted(each, key=lambda result: result.seconds)[1] for each in zip(*rounds, strict=True)]
        runs, results = [*runs, ("inspect_ai", 64)], [*results, sit("inspect_ai", url, 3000, 64, peers)]
    for (name, level), result in zip(runs, results, strict=True):
        figures = f"{result.seconds:6.1f} s, steady {result.steady_rate:5.0f}/s, accuracy {result.accuracy:.3f}"
        print(f"  {name:10} concurrency {level or 'found':>5}: {figures}", flush=True)


def limit(peers: Path) -> None:
    print(f"1,200 items against an untold limit of {LIMIT} requests a second. Peers have 16 calls in flight.")
    for name, level in (("examboard", None), ("lm_eval", 16), ("inspect_ai", 16)):
        with endpoint("--limit", LIMIT) as url:
            result = sit(name, url, 1200, level, peers)
        used, rejections = result.overall_rate / LIMIT, 100 * result.rejected / 1200
        figures = f"{used:4.0%} of the limit, {rejections:5.1f} rejections per 100, accuracy {result.accuracy:.3f}"
        print(f"  {name:10} {result.seconds:6.1f} s, {figures}", flush=True)


def scale(peers: Path) -> None:
    print("examboard alone, with 20 kB replies.")
    with endpoint("--padding", 20_000) as url:
        for count in (10_000, 100_000):
            result = sit("examboard", url, count, None, peers)
            figures = f"{1000 * result.seconds / count:.2f} ms a call, {1000 / result.steady_rate:.2f} of them asking"
            print(
                f"  {count:7,} calls: {figures}, peak {result.megabytes:.0f} MB, accuracy {result.accuracy:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"speed": speed, "limit": limit, "scale": scale}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--peers", type=Path, default=Path(tempfile.gettempdir(), "examboard-peers"))
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.peers.resolve())
