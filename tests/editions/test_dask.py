"""A real Dask scheduler, with two worker processes that share no folder with the project."""

import threading
from contextlib import ExitStack

import pandas as pd

from support.processes import eventually, free_port, listening, running
from support.project import PANEL


def test_workers_give_the_scores_of_a_local_run_even_if_one_is_killed(project, finished, endpoint, tmp_path):
    port, killing = free_port(), threading.Lock()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as cluster:
        cluster.enter_context(
            running(
                "dask",
                "scheduler",
                "--host",
                "127.0.0.1",
                "--port",
                port,
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                log=tmp_path / "log",
            )
        )
        workers = {}
        for key in ("first-worker-key", "second-worker-key"):
            (home := tmp_path / key).mkdir()
            options = "--no-nanny", "--no-dashboard", "--nthreads", 2, "--host", "127.0.0.1"
            workers[f"Bearer {key}"] = cluster.enter_context(
                running("dask", "worker", address, *options, cwd=home, log=home / "log", EXAM_KEY=key)
            )
        eventually(
            lambda: listening(port) and all("Registered to" in log.read_text() for log in tmp_path.glob("*-key/log"))
        )

        def kill_one(call):
            if call.purpose == "grade" and killing.acquire(blocking=False):
                workers[call.headers["authorization"]].kill()

        endpoint.intercept = kill_one
        project.set(dask=address)
        for name in PANEL:
            project.set_model(name, api_key_env="EXAM_KEY")
        project.build("ensemble")
    assert killing.locked()
    assert {call.headers["authorization"] for call in endpoint.calls} == set(workers)
    pd.testing.assert_frame_equal(project.table("scores/scores"), finished.table("scores/scores"))


def test_a_missing_scheduler_is_explained(project, capsys, monkeypatch):
    monkeypatch.setattr("examboard.gateway.cluster._SECONDS_TO_CONNECT", 0.2)
    project.set(dask=f"tcp://127.0.0.1:{free_port()}")
    assert project.stage("topics") == 1
    assert "There is no Dask scheduler" in capsys.readouterr().err
