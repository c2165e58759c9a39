import pytest

from examboard.pipeline.declarations import STAGES
from examboard.settings.families import known_family
from examboard.settings.loading import load_settings
from support.project import Project

MODELS = "models:\n  m: {model: gpt-x, roles: [generator, candidate]}\n"
VALID = f"subject: minerals\nsize: 5\n{MODELS}"


def written(folder, text, encoding="utf-8"):
    (folder / "params.yaml").write_bytes(text.encode(encoding))
    return Project(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VALID.replace("size", "szie"), "szie is not a setting. Did you mean size?"),
        (VALID.replace("roles", "rols"), "models.m.rols is not a setting. Did you mean roles?"),
        (VALID + "silencer: {cross_parafrase: no}", "Did you mean cross_paraphrase?"),
        (VALID + "label_calibration: false", "Did you mean silencer.label_calibration?"),
        (VALID + "kinds: {choise: 1}", "Did you mean choice?"),
        (VALID.replace("candidate", "candidat"), "Did you mean candidate?"),
        (VALID.replace("5", "many"), "size: must be a valid integer"),
        (VALID.replace("5", "0"), "size: must be greater than or equal to 1"),
        (VALID.replace("generator, ", ""), "models has no generator"),
        (VALID.replace("gpt-x", "gpt-x, base_url: 'localhost:8000'"), "models.m.base_url must be an address"),
        (VALID + "language: Klingon", "language must be a language code"),
        (VALID + "version: 2", "upgrade"),
        (VALID + "size: 6", "line 5"),
        (VALID.replace("minerals", "law: contracts"), "line 1"),
        ("subject: x\nsize: 5\nmodels: [a, b]", "models must be a map"),
        (VALID.replace("gpt-x", "gpt-x, revision: 2026-01-31"), 'Put quotes around it: "2026-01-31"'),
        ("- a list", "the file must be a map"),
    ],
)
def test_a_wrong_setting_gets_a_few_clear_lines(tmp_path, capsys, text, message):
    assert written(tmp_path, text).stage("stamp") == 2
    printed = capsys.readouterr().err
    assert message in printed
    assert len(printed.splitlines()) == 2


@pytest.mark.parametrize(
    "setting",
    [
        "api_key: {key}",
        "api_key_env: {key}",
        "api_key_env: gsk_{key}",
        "base_url: 'https://me:{key}@llm.invalid/v1'",
        "base_url: 'https://llm.invalid/v1?key={key}'",
        "revision: {key}, revision: {key}",
    ],
)
def test_a_key_written_into_the_settings_is_refused_and_not_repeated(tmp_path, capsys, setting):
    key = "Zx81mQ4vTn0pLw7sKd93hYb2"
    assert written(tmp_path, VALID.replace("gpt-x", f"gpt-x, {setting.format(key=key)}")).stage("stamp") == 2
    assert key not in capsys.readouterr().err


def test_values_are_taken_as_typed(tmp_path):
    text = "subject: 1984\nsize: '12'\nlanguage: no\nbrief: yes\nfollowups: off\ntopics:\nmodels:\n"
    text += "  gpt-4.1: {model: 4.10, revision: 1e3, roles: 'generator, candidate'}\n  7: {model: 007}\n"
    settings = load_settings(written(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig").folder)
    assert (settings.subject, settings.size, settings.language) == ("1984", 12, "no")
    assert (settings.brief, settings.followups.enabled) == (True, False)
    assert {slug: model.model for slug, model in settings.models.items()} == {"gpt-4.1": "4.10", "7": "007"}
    assert settings.models["gpt-4.1"].revision == "1e3"


def test_no_project_is_explained(tmp_path, capsys):
    assert Project(tmp_path).stage("stamp") == 2
    assert "examboard init" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("openai/gpt-oss-20b", "gpt"),
        ("o4-mini", "gpt"),
        ("us.anthropic.claude-haiku-4-5", "claude"),
        ("gemma3:4b", "gemini"),
        ("DeepSeek-R1-Distill-Qwen-32B", "deepseek"),
        ("models/Meta-Llama-3-8B.Q4_0.gguf", "llama"),
        ("allenai/OLMo-2-0425-1B-Instruct", "olmo"),
        ("dolphin-x", None),
        ("our-chat-gpt", None),
    ],
)
def test_families_are_inferred_from_well_known_ids(model, family):
    assert known_family(model) == family


@pytest.mark.parametrize(("given", "family"), [("meta/Llama-3.1-8B", "llama"), ("Llama", "llama"), ("qwen3", "qwen3")])
def test_a_family_may_be_given_as_a_base_models_id(tmp_path, given, family):
    text = VALID.replace("gpt-x", f"ours, family: {given}")
    assert load_settings(written(tmp_path, text).folder).families() == {"m": family}


def test_an_unknown_model_is_unrelated_and_the_run_says_so(tmp_path, capsys):
    assert written(tmp_path, VALID.replace("gpt-x", "homemade")).stage("stamp") == 0
    assert "treating it as unrelated" in capsys.readouterr().err


def test_a_stage_cannot_read_a_setting_that_it_does_not_declare(tmp_path):
    view = STAGES["ensemble"].own_settings(load_settings(written(tmp_path, VALID).folder))
    assert view.size == 5
    with pytest.raises(AttributeError):
        _ = view.seed
    with pytest.raises(AttributeError):
        _ = view.sources.documents
    with pytest.raises(AttributeError):
        _ = view.models["m"].timeout
