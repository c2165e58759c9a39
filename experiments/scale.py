"""Time and peak memory of each stage, with ten models on an endpoint that replies in 20 ms. Simulated models.

    python experiments/scale.py [SIZE ...]

Three of the ten also write and judge. A stage's own work is all its time outside the gateway, start-up included.
Grading by rule runs inside the gateway's jobs, and is counted as own work all the same. Unix only.
"""

import asyncio
import json
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

NAMES = ["ash", "birch", "cedar", "douglas", "elm", "fir", "ginkgo", "hazel", "ivy", "juniper"]


def serve(listener, players):
    from aiohttp import web

    from support.endpoint import Call, completion

    async def reply(request):
        call = Call(await request.json(), {}, "")
        await asyncio.sleep(0.02)
        return web.json_response(completion(players[call.model].reply(call.purpose, call.messages)).body)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", reply)
    web.run_app(app, sock=listener, print=None, access_log=None)


def timed_stage(name):
    """Runs in the child, and prints its seconds in the gateway."""
    from examboard.cli.app import main
    from examboard.gateway.gateway import Gateway
    from examboard.graders.rules.grade import RuleGrader

    spent, untimed_map, untimed_rule = [0.0], Gateway.map, RuleGrader.grade

    def timed_map(*arguments, **options):
        started = time.perf_counter()
        yield from untimed_map(*arguments, **options)
        spent[0] += time.perf_counter() - started

    def timed_rule(*arguments, **options):
        started, grade = time.perf_counter(), untimed_rule(*arguments, **options)
        spent[0] -= time.perf_counter() - started
        return grade

    Gateway.map, RuleGrader.grade, sys.argv = timed_map, timed_rule, ["examboard", "stage", name]
    try:
        main()
    finally:
        Path("gateway.json").write_text(json.dumps(spent[0]))


def measured(folder, name):
    import pyarrow.parquet as pq

    started, calls = time.perf_counter(), folder / f"data/{name}/calls.parquet"
    with (folder / "log").open("wb") as log:
        child = subprocess.Popen([sys.executable, Path(__file__).resolve(), name], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, (folder / "log").read_text()
    gateway = json.loads((folder / "gateway.json").read_text())
    made = pq.read_metadata(calls).num_rows if calls.exists() else 0
    return {
        "calls": made,
        "gateway s": gateway,
        "own s": time.perf_counter() - started - gateway,
        "peak MB": usage.ru_maxrss / 1024,
    }


def compare(sizes):
    import pandas as pd

    from examboard.pipeline.declarations import STAGES
    from support.players import Player
    from support.project import ALL_ROLES, Project, entry

    players = {name: Player(name, 1.5 - n / 4) for n, name in enumerate(NAMES)}
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    multiprocessing.get_context("fork").Process(target=serve, args=(listener, players), daemon=True).start()
    endpoint = SimpleNamespace(url=f"http://127.0.0.1:{listener.getsockname()[1]}/v1", players=players)
    models = {name: entry(endpoint, name, ALL_ROLES if n < 3 else ["candidate"]) for n, name in enumerate(NAMES)}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            Project.bare(Path(folder), endpoint, size=size, models=models)
            table = pd.DataFrame({name: measured(Path(folder), name) for name in STAGES}).T
        table.loc["all"] = table.sum().where(table.columns != "peak MB", table.max())
        share = table.at["all", "own s"] / table.at["all", "gateway s"]
        print(
            f"{size:,} items: own work is {share:.0%} of the gateway's time\n{table.round(1).to_string()}\n", flush=True
        )


if __name__ == "__main__":
    if sys.argv[1:] and not sys.argv[1].isdecimal():
        timed_stage(sys.argv[1])
    else:
        compare(list(map(int, sys.argv[1:])) or [1000, 10_000])
