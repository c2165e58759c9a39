"""The built wheel, in an environment of its own that is never activated."""

import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from examboard.pipeline.declarations import STAGES
from support.project import CHECKOUT, PANEL, Project

UV = os.environ.get("UV") or shutil.which("uv")
pytestmark = pytest.mark.skipif(not UV, reason="needs uv")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--out-dir", folder, cwd=CHECKOUT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(wheel):
    places = {"src/examboard": "examboard", "stages": "examboard/stages", "flows": "examboard/flows"}
    expected = {
        f"{place}/{path.relative_to(CHECKOUT / folder).as_posix()}"
        for folder, place in places.items()
        for path in (CHECKOUT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_init_and_run_make_a_report_with_a_prefect_task_for_each_stage(wheel, endpoint, tmp_path):
    run(UV, "export", "--frozen", "--no-emit-project", "--no-hashes", "-o", tmp_path / "locked.txt", cwd=CHECKOUT)
    run(UV, "venv", "--python", sys.executable, tmp_path / "env")
    run(
        UV,
        "pip",
        "install",
        "--no-compile-bytecode",
        "--python",
        tmp_path / "env",
        "--constraint",
        tmp_path / "locked.txt",
        wheel,
    )
    examboard = tmp_path / "env/bin/examboard"
    outside = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
    outside["PATH"] = str(Path(shutil.which("git")).parent)
    models = [word for name in PANEL for word in ("--model", name)]
    run(examboard, "init", tmp_path / "my exam", "--size", "8", "--base-url", endpoint.url, *models, env=outside)
    # With its first stages cached and checked, only the later ones import the clients and Great Expectations.
    Project(tmp_path / "my exam").build("followups")
    shutil.rmtree(tmp_path / "my exam/data")
    done = run(examboard, "run", cwd=tmp_path / "my exam", env=outside)
    assert done.stdout.count("95% interval") == 1
    assert "Traceback" not in done.stderr
    assert "Leaderboard" in (tmp_path / "my exam/data/report/index.html").read_text()
    with closing(sqlite3.connect(Path(os.environ["PREFECT_HOME"], "prefect.db"))) as database:
        assert database.execute("SELECT state_type FROM flow_run").fetchall() == [("COMPLETED",)]
        tasks = {name.rsplit("-", 1)[0] for (name,) in database.execute("SELECT name FROM task_run")}
    assert tasks == {"stamp", *STAGES}
