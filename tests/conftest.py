import os
import signal
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

# The workers already fill the cores, and idle BLAS threads spin. It must be set before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from examboard import telemetry
from examboard.gateway import channel
from examboard.tables import store, suites
from support import quick_checks
from support.endpoint import Endpoint
from support.exam import Exam
from support.processes import eventually, running
from support.project import PANEL, Project

LONGEST = ["test_flows.py", "test_dvc.py", "test_installed.py", "test_lineage.py", "test_faults.py", "test_embedded.py"]

telemetry.turn_off()
store.validate = quick_checks.validate
# A background job starts with Ctrl-C ignored, and would pass that on to the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# The tests start hundreds of processes, each of which would otherwise compile its libraries anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_accounts(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "PREFECT_API_URL", "PREFECT_API_KEY"):
            environment.delenv(name, raising=False)
        for name in ("EXAMBOARD_CACHE", "PREFECT_HOME", "DVC_SITE_CACHE_DIR", "DVC_GLOBAL_CONFIG_DIR"):
            environment.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        for role in ("AUTHOR", "COMMITTER"):
            environment.setenv(f"GIT_{role}_NAME", "tests")
            environment.setenv(f"GIT_{role}_EMAIL", "tests@example.invalid")
        yield


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: LONGEST.index(item.path.name) if item.path.name in LONGEST else len(LONGEST))


@pytest.fixture(autouse=True)
def checks(request, monkeypatch):
    if request.node.get_closest_marker("real_checks"):
        monkeypatch.setattr(store, "validate", suites.validate)


@pytest.fixture(scope="module")
def preloaded_stages():
    """Until the module ends, the stages that DVC starts are forks of one process."""
    support = Path(__file__).with_name("support")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as environment:
        address = Path(folder, "stages")
        with running(sys.executable, "-P", support / "stage_server.py", address, log=Path(folder, "log")):
            eventually(address.exists)
            environment.setenv("STAGE_SERVER", str(address))
            environment.setenv("PYTHONPATH", str(support / "preloaded"))
            yield


@pytest.fixture(scope="session")
def shared_endpoint():
    """One address for the whole run, because the address is part of every call's key."""
    with Endpoint(PANEL) as endpoint:
        yield endpoint


@pytest.fixture
def endpoint(shared_endpoint):
    shared_endpoint.calls.clear()
    shared_endpoint.usage.clear()
    yield shared_endpoint
    shared_endpoint.players = dict(PANEL)
    shared_endpoint.intercept = lambda call: None


@pytest.fixture
def project(tmp_path, endpoint):
    return Project.bare(tmp_path / "project", endpoint)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, shared_endpoint):
    """A whole run, to read but never to change."""
    with patch.object(store, "validate", suites.validate):
        return Project.bare(tmp_path_factory.mktemp("finished"), shared_endpoint).build()


@pytest.fixture
def built(finished, endpoint, tmp_path):
    endpoint.calls.clear()
    return finished.copy(tmp_path / "built")


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(channel, "FIRST_WAIT", 0.001)
    monkeypatch.setitem(channel.PATIENCE, "unproven", 0.5)


@pytest.fixture
def exam(tmp_path, endpoint):
    return Exam(tmp_path, endpoint)
