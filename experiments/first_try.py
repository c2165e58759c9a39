"""Time, tokens and peak memory of `uv run dvc repro` in a fresh clone, with no model downloaded yet. Real models.

uv run python experiments/first_try.py FOLDER
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[1], folder / "clone"], check=True)
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
    }
    environment = inherited | {"EXAMBOARD_CACHE": str(folder / "models"), "HF_HOME": str(folder / "hub")}
    started, peak = time.monotonic(), 0
    with psutil.Popen(["uv", "run", "dvc", "repro"], cwd=folder / "clone", env=environment) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(process.memory_info().rss for process in [run, *run.children(recursive=True)]))
            time.sleep(0.5)
    metrics = json.loads((folder / "clone/data/report/metrics.json").read_text())
    print(f"{time.monotonic() - started:.0f} s, {metrics['calls']} calls, {metrics['new_tokens']:,} new tokens")
    print(f"{peak / 1e9:.1f} GB at the peak, over all processes")
