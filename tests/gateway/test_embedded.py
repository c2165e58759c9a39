"""One real model, SmolLM2-135M, downloaded and converted into a cache folder of the tests' own."""

import json
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from types import SimpleNamespace

import psutil
import pytest
from ruamel.yaml import YAML

from examboard.errors import InputError
from examboard.gateway.embedded.hub import choose_gguf
from examboard.gateway.embedded.weights import locate
from examboard.settings.model import Model
from support.project import ALL_ROLES, Project, activated

MODEL = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "base_url": "embedded", "roles": ALL_ROLES}


def make(folder, **model):
    folder.mkdir(exist_ok=True)
    settings = {"subject": "school science", "size": 3, "brief": True, "topics": {"count": 3}}
    YAML().dump(settings | {"models": {"tiny": MODEL | model}}, folder / "params.yaml")
    return Project(folder)


def start_topics(project):
    return psutil.Popen(["examboard", "stage", "topics"], cwd=project.folder, env=activated(), stderr=subprocess.PIPE)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """A whole run, after a first try that was killed in the middle of the conversion."""
    project = make(tmp_path_factory.mktemp("real"))
    folder = locate(Model(**MODEL)).path
    with start_topics(project) as stage:
        wait_for(lambda: folder.with_name(f"{folder.name}.partial").exists() or stage.poll() is not None)
        assert stage.poll() is None, stage.stderr.read()
        (converter,) = stage.children()
        stage.kill()
        printed = stage.stderr.read().decode()
    wait_for(lambda: gone(converter), 10)
    left_a_model = folder.exists()
    return SimpleNamespace(project=project.build(), printed=printed, left_a_model=left_a_model, folder=folder)


def test_a_real_model_writes_sits_and_grades_an_exam(real):
    items = real.project.table("labels/items")
    assert len(items) >= 2
    assert items["question"].str.endswith("?").all()
    assert real.project.table("scores/scores")["status"].eq("graded").any()
    assert real.project.table("answers/calls")["completion_tokens"].gt(0).all()
    assert "tiny is the only candidate" in real.project.report


def test_the_size_is_stated_first_and_a_kill_leaves_no_model(real):
    assert "0.3 GB" in real.printed.splitlines()[0]
    assert not real.left_a_model
    assert [path.name for path in real.folder.parent.iterdir() if path.is_dir()] == [real.folder.name]


def test_recorded_calls_need_no_model(real, tmp_path, monkeypatch):
    monkeypatch.setenv("EXAMBOARD_CACHE", str(tmp_path / "empty"))
    copy = real.project.copy(tmp_path / "copy")
    shutil.rmtree(copy.folder / ".examboard")
    assert copy.build().outputs() == real.project.outputs()
    assert not (tmp_path / "empty").exists()


def test_a_gguf_file_is_served_on_loopback_behind_a_key_and_dies_with_its_parent(real, tmp_path):
    project = make(tmp_path, model=str(real.folder / "model.gguf"))
    project.set(topics={"count": 100})
    with start_topics(project) as stage:
        (server,) = wait_for(stage.children)
        (listening,) = wait_for(lambda: [c.laddr for c in server.net_connections() if c.status == "LISTEN"])
        assert listening.ip == "127.0.0.1"
        stage.suspend()

        def answer_without_key():
            request = urllib.request.Request(f"http://127.0.0.1:{listening.port}/v1/chat/completions", b"{}")
            with pytest.raises(urllib.error.HTTPError) as refusal:
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
            refusal.value.close()
            return refusal.value.code != 503 and refusal.value.code

        try:
            assert wait_for(answer_without_key, 60) == 401
        finally:
            stage.kill()
    assert wait_for(lambda: gone(server), 10)


def test_the_converted_model_knows_things(real, tmp_path):
    """A slip in the conversion still gives well-formed replies, since a grammar shapes them."""
    copy = real.project.copy(tmp_path / "copy")
    items = copy.table("labels/items")
    items.loc[0, ["kind", "question"]] = ["open", "What is the capital of France?"]
    items.at[0, "choices"] = []
    items.to_parquet(copy.path("labels/items"))
    assert copy.stage("answers") == 0
    assert "Paris" in copy.table("answers/answers")["reply"][0]


@pytest.mark.parametrize(
    ("content", "exit_code", "message"),
    [(None, 2, "There is no file"), (b"<html>", 2, "not a GGUF file"), (b"GGUF" + bytes(50), 1, "could not load")],
)
def test_a_bad_file_is_explained(tmp_path, capsys, content, exit_code, message):
    if content:
        (tmp_path / "model.gguf").write_bytes(content)
    assert make(tmp_path, model="model.gguf").stage("topics") == exit_code
    assert message in capsys.readouterr().err


def test_a_replaced_file_is_a_change_that_dvc_sees(tmp_path):
    project, digests = make(tmp_path, model="model.gguf"), []
    for content in (b"GGUF one", b"GGUF other"):
        (tmp_path / "model.gguf").write_bytes(content)
        assert project.stage("stamp") == 0
        digests.append(json.loads((tmp_path / "data/stamp/digests.json").read_text())["answers"])
    assert digests[0] != digests[1]


FILES = ["README.md", "m-Q4_K_M.gguf", "m-IQ4_K_M.gguf", "mmproj-Q8_0.gguf"]
SHARDS = ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"]


@pytest.mark.parametrize(
    ("selector", "chosen"), [("", ["m-Q4_K_M.gguf"]), ("q8_0", SHARDS), ("m-IQ4_K_M.gguf", ["m-IQ4_K_M.gguf"])]
)
def test_a_repositorys_file_is_chosen_by_quantization_or_name(selector, chosen):
    assert choose_gguf("o/m", FILES + SHARDS, selector) == chosen


def test_a_file_that_the_repository_lacks_gets_the_list():
    with pytest.raises(InputError, match="m-Q4_K_M"):
        choose_gguf("o/m", FILES, "Q2_K")
