"""The pipeline under the real `dvc`, in processes of its own."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from types import SimpleNamespace

import pandas as pd
import pytest

from examboard.pipeline.declarations import STAGES
from support.players import Player
from support.project import CHECKOUT, PANEL, Project, activated, entry

CONCURRENCY = 2
# The others make calls only for ratings and audits.
BUSY = [name for name, stage in STAGES.items() if stage.calls and name not in ("rubric", "audit")]
# Without the path, each stage is a process of its own.
WATCHING_IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1", "PYTHONPATH": ""}

pytestmark = pytest.mark.usefixtures("preloaded_stages")


def stages_run(printed):
    return re.findall(r"Running stage '(\w+)'", printed)


def repro_killed_in(project, endpoint, stage):
    """`kill -9` for DVC and the stage: in the middle of its calls, or just after it starts if it makes none."""
    options = {"cwd": project.folder, "env": activated(PYTHONUNBUFFERED="1"), "start_new_session": True, "text": True}
    with subprocess.Popen(["dvc", "repro"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options) as dvc:
        assert any(f"Running stage '{stage}'" in line for line in dvc.stdout), stage
        if stage in BUSY:
            first, reached, killed = len(endpoint.calls), threading.Event(), threading.Event()

            def hang_from_the_fourth(_):
                if len(endpoint.calls) >= first + 4:
                    reached.set()
                    killed.wait(60)

            endpoint.intercept = hang_from_the_fourth
            assert reached.wait(120), stage
            os.killpg(dvc.pid, signal.SIGKILL)
            killed.set()
            endpoint.intercept = lambda call: None
        else:
            time.sleep(0.02)
            os.killpg(dvc.pid, signal.SIGKILL)
    assert dvc.returncode == -signal.SIGKILL


@pytest.fixture(scope="module")
def survivor(tmp_path_factory, shared_endpoint, preloaded_stages):
    """A project that was killed once in every stage and then finished."""
    project = Project.with_dvc(tmp_path_factory.mktemp("killed"), shared_endpoint)
    for slug in PANEL:
        project.set_model(slug, concurrency=CONCURRENCY)
    first = len(shared_endpoint.calls)
    for stage in ["stamp", *STAGES]:
        repro_killed_in(project, shared_endpoint, stage)
    printed = project.shell("dvc", "repro")
    project.shell("git", "add", "--all")
    project.shell("git", "commit", "--quiet", "--message", "Run the exam")
    return SimpleNamespace(project=project, printed=printed, calls=shared_endpoint.calls[first:])


@pytest.fixture
def done(survivor, endpoint, tmp_path):
    endpoint.calls.clear()
    return survivor.project.copy(tmp_path / "done")


def test_kills_in_every_stage_give_the_result_of_an_undisturbed_run(survivor, finished):
    outputs = survivor.project.outputs()
    assert set(outputs) - set(finished.outputs()) == {"data/stamp/digests.json"}
    for name, undisturbed in finished.outputs().items():
        if name.endswith(("calls.parquet", "leaderboard.parquet", "measures.parquet")):
            both = [pd.read_parquet(io.BytesIO(each)) for each in (outputs[name], undisturbed)]
            untimed = (each.drop(columns=["latency", "date", "answered"], errors="ignore") for each in both)
            pd.testing.assert_frame_equal(*(each[~each.iloc[:, 0].eq("seconds_an_item")] for each in untimed))
        elif not name.endswith(".html"):
            assert outputs[name] == undisturbed, name
    assert "95% interval" in survivor.printed
    assert "data/report/index.html" in survivor.printed


def test_only_calls_in_flight_are_made_again(survivor):
    sent = Counter((call.model, json.dumps(call.body["messages"])) for call in survivor.calls)
    for stage in (stage for stage in STAGES.values() if stage.calls):
        for row in survivor.project.table(f"{stage.name}/calls").itertuples():
            sent[row.model, json.dumps(json.loads(row.request)["messages"])] -= 1
    kills = len(BUSY)
    assert min(sent.values()) == 0
    assert kills <= sent.total() <= kills * CONCURRENCY * len(PANEL)


def test_a_second_repro_runs_only_stamp_and_a_forced_one_costs_nothing(done, endpoint):
    before = done.outputs()
    assert stages_run(done.shell("dvc", "repro")) == ["stamp"]
    printed = done.shell("dvc", "repro", "--force", **WATCHING_IMPORTS)
    assert stages_run(printed) == ["stamp", *STAGES]
    imported = set(re.findall(r"^import time:.*\| +(\w+)", printed, re.MULTILINE))
    assert "pyarrow" in imported
    assert not imported & {"great_expectations", "prefect", "openai"}
    assert done.outputs() == before
    assert not endpoint.calls
    assert done.shell("git", "status", "--porcelain") == ""


def test_adding_a_candidate_makes_only_calls_about_its_answers(built, endpoint):
    endpoint.players["elm"] = Player("elm", 3)
    items, answers = built.path("labels/items").read_bytes(), built.table("answers/answers")
    built.set_model("elm", **entry(endpoint, "elm", roles=["candidate"]))
    built.build()
    assert built.path("labels/items").read_bytes() == items
    pd.testing.assert_frame_equal(
        built.table("answers/answers").query("model != 'elm'").reset_index(drop=True), answers
    )
    assert {call.purpose for call in endpoint.calls} >= {None, "grade", "follow_up", "compare"}
    others = [call for call in endpoint.calls if call.model != "elm" and call.purpose != "settle"]
    assert all("in the elm manner" in call.prompt for call in others)


def test_a_changed_prompt_or_optional_setting_reruns_its_stage(done, endpoint, tmp_path):
    package = shutil.copytree(CHECKOUT / "src/examboard", tmp_path / "edited/examboard")
    prompt = package / "graders/judges/pairwise.py"
    prompt.write_text(prompt.read_text().replace("You compare", "You now compare"))
    done.set(ensemble={"method": "uniform"})
    printed = done.shell("dvc", "repro", PYTHONPATH=str(package.parent))
    assert stages_run(printed) == ["stamp", "comparisons", "audit", "ensemble", "report"]
    assert {call.purpose for call in endpoint.calls} == {"compare"}


def test_a_new_timeout_reruns_no_stage(done):
    done.set_model("ash", timeout=30)
    assert stages_run(done.shell("dvc", "repro")) == ["stamp"]


def test_dvc_reads_the_settings_as_people_write_them(tmp_path, endpoint):
    project = Project.with_dvc(tmp_path, endpoint)
    model = f"{{model: ash, base_url: '{endpoint.url}', revision: 4.10, roles: [generator, candidate]}}"
    text = f"subject: costs in ${{euro}}\nsize: 3\nlanguage: no\nmodels:\n  gpt-4.1: {model}\n"
    (tmp_path / "params.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert stages_run(project.shell("dvc", "repro", "topics")) == ["stamp", "topics"]
    assert "Write in Norwegian" in endpoint.calls[-1].body["messages"][0]["content"]


def test_a_clone_pays_for_nothing_twice(done, endpoint, tmp_path):
    done.shell("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "shelf"))
    done.shell("dvc", "push")
    done.shell("git", "commit", "--quiet", "--all", "--message", "Add a remote")
    done.shell("git", "clone", "--quiet", ".", str(tmp_path / "clone"))
    clone = Project(tmp_path / "clone")
    assert not clone.path("labels/items").exists()
    clone.shell("dvc", "pull")
    assert stages_run(clone.shell("dvc", "repro", "--force", "--single-item", "answers")) == ["answers"]
    assert not endpoint.calls
    assert clone.outputs() == done.outputs()
