import subprocess
import sys

import pytest

from examboard.settings.loading import load_settings
from support.project import CHECKOUT, Project, examboard


def test_the_checkout_is_the_project_that_init_makes(tmp_path):
    assert examboard("init", tmp_path) == 0
    assert (tmp_path / ".dvc/config").read_text() == (CHECKOUT / ".dvc/config").read_text()
    assert set(load_settings(tmp_path).families().values()) == {"granite", "smollm", "olmo"}
    assert (tmp_path / ".git").is_dir()


@pytest.mark.parametrize("subject", ['law: "torts" # ${x}\nand 保険 🙂', "no", "1984"])
def test_any_subject_and_model_id_is_kept_as_text(tmp_path, subject):
    models = ["--model", "qwen2.5:7b", "--model", "a/4.10", "--model", "b/4.10"]
    assert examboard("init", tmp_path, "--subject", subject, "--size", 30, "--preset", "ollama", *models) == 0
    settings = load_settings(tmp_path)
    assert (settings.subject, settings.size) == (subject, 30)
    assert [model.model for model in settings.models.values()] == models[1::2]
    assert {model.base_url for model in settings.models.values()} == {"http://localhost:11434/v1"}


def test_hosted_models_go_to_their_makers_with_their_own_keys(tmp_path):
    models = [word for model in ("gpt-9", "claude-9", "qwen/qwen9") for word in ("--model", model)]
    assert examboard("init", tmp_path, "--preset", "hosted", *models) == 0
    keys = [model.api_key_env for model in load_settings(tmp_path).models.values()]
    assert keys == ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENROUTER_API_KEY"]


@pytest.mark.parametrize("preset", ["hosted", "ollama", "vllm"])
def test_a_preset_without_models_asks_for_their_ids(tmp_path, capsys, preset):
    assert examboard("init", tmp_path, "--preset", preset) == 0
    assert "fill in each model's id" in capsys.readouterr().out
    assert Project(tmp_path).stage("stamp") == 2
    assert ".model is missing" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        ["--model", "mystery"],
        ["--base-url", "http://localhost:1/v1"],
        ["--base-url", "nowhere", "--model", "m"],
        ["--subject", " "],
    ],
)
def test_wrong_options_make_nothing(tmp_path, options):
    assert examboard("init", tmp_path / "new", *options) == 2
    assert not (tmp_path / "new").exists()


def test_nothing_of_the_users_is_overwritten(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    assert examboard("init", tmp_path) == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_project_inside_a_repository_joins_it(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / "exam").mkdir()
    (tmp_path / "exam/.gitignore").write_text("notes")
    assert examboard("init", tmp_path / "exam") == 0
    assert not (tmp_path / "exam/.git").exists()
    assert (tmp_path / "exam/.gitignore").read_text().splitlines()[0] == "notes"


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "examboard", "--help"], capture_output=True, text=True
    )
    imported = {line.rsplit("|", 1)[-1].strip() for line in shown.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "numpy", "pydantic", "openai", "dvc", "prefect", "great_expectations"}
