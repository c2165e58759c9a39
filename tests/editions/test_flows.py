"""The flows, against a real Prefect server."""

import json
import sys
import urllib.request
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from editions.kit import as_json, command
from support.endpoint import Endpoint, Response, error
from support.processes import eventually, free_port, listening, running
from support.project import PANEL, Project

SMALL = {"size": 25, "kinds": {"choice": 1}, "anchors": 0.5, "silencer": {"label_calibration": False}}


class Server:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/api"
        self.variables = {
            "PREFECT_API_URL": self.url,
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "PREFECT_RUNNER_POLL_FREQUENCY": "1",
        }

    def post(self, path, **body):
        request = urllib.request.Request(
            f"{self.url}/{path}", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as response:
            return json.loads(response.read() or "null")

    def runs(self, flow):
        return self.post("flow_runs/filter", flows={"name": {"any_": [f"examboard-{flow}"]}}, sort="START_TIME_ASC")

    def ended(self, flow):
        return [run for run in self.runs(flow) if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port, home = free_port(), tmp_path_factory.mktemp("prefect")
    quick = {"PREFECT_HOME": str(home), "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "1"}
    with running(
        "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui", log=home / "log", **quick
    ):
        eventually(lambda: listening(port))
        yield Server(port)


@pytest.fixture(scope="module")
def endpoint():
    with Endpoint(PANEL | {"ash": replace(PANEL["ash"], skill=4)}) as own:
        yield own


@pytest.fixture(scope="module")
def released(server, endpoint, tmp_path_factory, preloaded_stages):
    """A deployment with two runs scheduled a second apart, and a worker that takes them."""
    folder = tmp_path_factory.mktemp("scheduled")
    project = Project.with_dvc(folder / "project", endpoint, webhook_env="HOOK", **SMALL)
    server.post("work_pools/", name="local", type="process")
    rule = f"DTSTART:{datetime.now(UTC) + timedelta(seconds=30):%Y%m%dT%H%M%SZ}\nRRULE:FREQ=SECONDLY;COUNT=2"
    project.shell("prefect", "--no-prompt", "deploy", "--name", "edition", "--rrule", rule, **server.variables)
    with running("prefect", "worker", "start", "--pool", "local", log=folder / "log", **server.variables):
        eventually(lambda: len(server.ended("edition")) == 2, 900)
    return project


def test_a_scheduled_deployment_makes_two_editions_one_after_the_other(server, released):
    first, second = server.ended("edition")
    assert (first["state_type"], second["state_type"]) == ("COMPLETED", "COMPLETED")
    assert max(first["expected_start_time"], second["expected_start_time"]) < first["end_time"] <= second["start_time"]
    names = [edition["name"] for edition in as_json(released, "editions")]
    assert [name[:10] for name in names] == [run["start_time"][:10] for run in (first, second)]
    assert as_json(released, "verify", names[0])["verified"]
    assert {artifact["key"] for artifact in server.post("artifacts/filter")} == {
        "leaderboard",
        "checks",
        "cost",
        "drift",
    }
    tasks = {
        task["name"].rpartition("-")[0]: task
        for task in server.post("task_runs/filter", flow_runs={"id": {"any_": [first["id"]]}})
    }
    assert tasks["rubric"]["start_time"] < tasks["topics"]["end_time"]


def hooked(endpoint, otherwise):
    told = []

    def intercept(call):
        if call.path == "/hook":
            told.append(call.body)
            return Response({})
        return otherwise(call)

    endpoint.intercept = intercept
    return told, {"HOOK": endpoint.url.replace("/v1", "/hook")}


def test_a_schedule_that_is_none_is_refused(project, capsys):
    assert command(project, "schedule", "--cron", "every day")[0] == 2
    assert "is no schedule" in capsys.readouterr().err


def test_schedule_serves_the_watch_flow_which_tells_of_drift(server, released, endpoint, tmp_path):
    told, hook = hooked(endpoint, lambda call: "Answer: none" if call.model == "ash" else None)
    arguments = "examboard", "schedule", "--flow", "watch", "--cron", "0 0 1 1 *"
    with running(*arguments, cwd=released.folder, log=tmp_path / "log", **server.variables, **hook):
        [deployment] = eventually(
            lambda: server.post("deployments/filter", flows={"name": {"any_": ["examboard-watch"]}})
        )
        assert deployment["schedules"][0]["schedule"]["cron"] == "0 0 1 1 *"
        server.post(f"deployments/{deployment['id']}/create_flow_run")
        assert eventually(lambda: server.ended("watch"))[0]["state_type"] == "COMPLETED"
    assert [(each["event"], each["text"][:16]) for each in told] == [("drift", "ash has drifted:")]
    assert released.shell("git", "status", "--porcelain") == ""


def test_a_passing_fault_is_retried_but_a_spent_budget_is_not(server, released, endpoint, tmp_path):
    project, busy = released.copy(tmp_path / "copy"), [True]

    def once(call):
        if call.model == "birch" and busy and busy.pop():
            return error(429, "Come back tomorrow", {"retry-after": "86400"})

    told, hook = hooked(endpoint, once)
    project.set(sitting=7, budget=1, audit={"quality": 30})
    for name in PANEL:
        project.set_model(name, price=0)
    project.set_model("judge", model="ash", base_url=endpoint.url, roles=["judge"], family="other", price={"call": 2})
    script = "from examboard.flows.build import build; build(retry_seconds=0, return_state=True)"
    project.shell(sys.executable, "-c", script, **server.variables, **hook)
    [run] = eventually(lambda: server.ended("build"))
    tasks = server.post("task_runs/filter", flow_runs={"id": {"any_": [run["id"]]}})
    tries = {task["name"].rpartition("-")[0]: task["run_count"] for task in tasks}
    assert (run["state_type"], tries["answers"], tries["audit"]) == ("FAILED", 2, 1)
    assert [(each["event"], "budget" in each["text"]) for each in told] == [("failure", True)]
