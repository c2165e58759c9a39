"""Ten editions in a row through `dvc repro`, with faults, kills and a budget stop at random points. Simulated models.

    python experiments/soak.py [SEED]

At the end every edition must verify, with no process, port or temporary file left. Unix only.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.endpoint import RESET, Endpoint, error
from support.project import PANEL, Project, activated

EDITIONS, MARK = 10, f"soak-{os.getpid()}"
DICE, EVENTS = random.Random(int([*sys.argv, 0][1])), Counter()


def attempt(project, scratch, *command, kill_after=None):
    variables = activated(TMPDIR=str(scratch), SOAK=MARK)
    with subprocess.Popen(
        command,
        cwd=project.folder,
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as run:
        killer = threading.Timer(kill_after or 3600, os.killpg, (run.pid, signal.SIGKILL))
        killer.start()
        printed = run.communicate()[0]
        killer.cancel()
    killed, spent = run.returncode == -signal.SIGKILL, "budget of" in printed
    assert killed or spent or not run.returncode, printed[-3000:]
    EVENTS.update({"kills": killed, "budget stops": spent})
    return not run.returncode


def faulty(_):
    if DICE.random() < 0.05:
        EVENTS["faults"] += 1
        return DICE.choice([RESET, error(500, "Oops"), error(429, "Slow down", {"retry-after": "0.1"})])
    return None


def soak(folder, endpoint):
    project, scratch = Project.with_dvc(folder / "project", endpoint, size=10, budget=100), folder / "tmp"
    scratch.mkdir()
    for name in PANEL:
        project.set_model(name, price={"call": 0.01})
    endpoint.intercept, poor = faulty, DICE.randrange(EDITIONS)
    for number in range(EDITIONS):
        if number:
            attempt(project, scratch, "examboard", "renew", kill_after=DICE.uniform(0.5, 4))
            assert attempt(project, scratch, "examboard", "renew")
        if number == poor:
            project.set(budget=DICE.uniform(0.1, 1))
            assert not attempt(project, scratch, "dvc", "repro")
            project.set(budget=100)
        if not attempt(project, scratch, "dvc", "repro", kill_after=DICE.uniform(1, 60)):
            assert attempt(project, scratch, "dvc", "repro")
        attempt(project, scratch, "examboard", "release", f"e{number}", kill_after=DICE.uniform(0.5, 5))
        time.sleep(0.2)
        if f"e{number}" not in project.shell("git", "tag").split():
            assert attempt(project, scratch, "examboard", "release", f"e{number}")
        print(f"e{number}: {dict(EVENTS)}", flush=True)
    endpoint.intercept = lambda call: RESET
    assert all(attempt(project, scratch, "examboard", "verify", f"e{number}") for number in range(EDITIONS))
    # A port belongs to a process, so none is left if no process is.
    processes = [each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get("SOAK") == MARK]
    files = [
        *scratch.iterdir(),
        *(path for pattern in ("*.partial", "*.tmp", ".git/**/*.lock") for path in project.folder.rglob(pattern)),
    ]
    print(f"All {EDITIONS} verified. Processes left: {processes}. Temporary files left: {files}.")
    assert not processes
    assert not files


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work, Endpoint(PANEL) as server:
        soak(Path(work), server)
