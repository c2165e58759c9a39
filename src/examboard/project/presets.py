"""The `params.yaml` that a new project starts with."""

import json
import os
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from examboard.errors import InputError
from examboard.settings.families import known_family


class Preset(StrEnum):
    EMBEDDED = "embedded"
    HOSTED = "hosted"
    OLLAMA = "ollama"
    VLLM = "vllm"
    PAPER = "paper"
    EXAMINER = "examiner"


@dataclass(frozen=True)
class Entry:
    slug: str
    model: str
    base_url: str
    api_key_env: str | None


@dataclass(frozen=True)
class Layout:
    entries: list[Entry]
    first_try: bool = False
    hosted: bool = False
    paper: Preset | None = None

    @property
    def complete(self) -> bool:
        return all(entry.model for entry in self.entries)


_FIRST_TRY = {
    "granite": "ibm-granite/granite-4.0-350m",
    "smollm": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "olmo": "allenai/OLMo-2-0425-1B-Instruct",
}
_PRESET_URLS = {
    Preset.EMBEDDED: "embedded",
    Preset.OLLAMA: "http://localhost:11434/v1",
    Preset.VLLM: "http://localhost:8000/v1",
}
# Model ids are never listed here: providers retire them within months.
_PROVIDERS = {
    "gpt": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "claude": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "deepseek": ("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}


def plan(preset: Preset | None, models: list[str], base_urls: list[str]) -> Layout:
    if preset in _PAPERS:
        return replace(plan(None, models, base_urls), paper=preset)
    if len(base_urls) not in (0, 1, len(models)) or (base_urls and not models):
        raise InputError("Name each model with --model, and give one --base-url for all or one for each.")
    if not all(model.strip() for model in models):
        raise InputError("--model is empty. Give the id that the endpoint knows the model by.")
    if not models:
        return _without_models(preset or Preset.EMBEDDED)
    urls = base_urls * (len(models) // len(base_urls)) if base_urls else [_url(preset, model) for model in models]
    entries: list[Entry] = []
    for model, url in zip(models, urls, strict=True):
        # The project is another folder, from which a relative path would lead nowhere.
        name = str(Path(model).resolve()) if url == "embedded" and Path(model).is_file() else model
        entries.append(_entry(_slug(model, [entry.slug for entry in entries]), name, url))
    return Layout(entries, hosted=preset is Preset.HOSTED or all(entry.api_key_env for entry in entries))


def _without_models(preset: Preset) -> Layout:
    if preset is Preset.EMBEDDED:
        return Layout([_entry(slug, model, "embedded") for slug, model in _FIRST_TRY.items()], first_try=True)
    if preset is Preset.HOSTED:
        return Layout(
            [_entry(family, "", _PROVIDERS[family][0]) for family in ("gpt", "claude", "gemini")], hosted=True
        )
    return Layout([_entry(slug, "", _PRESET_URLS[preset]) for slug in ("first", "second", "third")])


def _url(preset: Preset | None, model: str) -> str:
    if preset in _PRESET_URLS:
        return _PRESET_URLS[preset]
    if model.lower().endswith(".gguf"):
        return "embedded"
    if preset is None and os.environ.get("OPENAI_BASE_URL"):
        return os.environ["OPENAI_BASE_URL"]
    provider = ("openrouter" if preset else None) if "/" in model else known_family(model)
    if provider not in _PROVIDERS:
        raise InputError(f"Where does {model} run? Give its --base-url, or a --preset: embedded, ollama or vllm.")
    return _PROVIDERS[provider][0]


def _entry(slug: str, model: str, url: str) -> Entry:
    variable = next((name for known, name in _PROVIDERS.values() if f"{url}/".startswith(f"{known}/")), None)
    return Entry(slug, model, url, variable)


def _slug(model: str, taken: list[str]) -> str:
    """No dots, because `dvc exp run -S` reads one as a step into a map."""
    name = model.replace("\\", "/").rsplit("/", 1)[-1].lower().removesuffix(".gguf")
    stem = re.sub(r"[\W_]+", "-", name).strip("-") or "model"
    return next(slug for n in range(1, len(taken) + 2) if (slug := stem if n == 1 else f"{stem}-{n}") not in taken)


def _scalar(text: str) -> str:
    """Quoted unless no version of YAML could read it as anything but this text."""
    plain = re.fullmatch(r"[A-Za-z]([\w ,./-]|:(?=[\w/]))*(?<! )", text)
    reserved = text.lower() in ("null", "true", "false", "yes", "no", "on", "off", "y", "n")
    return text if plain and not reserved else json.dumps(text, ensure_ascii=False)


def params_yaml(layout: Layout, subject: str, size: int | None) -> str:
    lines = [
        f"subject: {_scalar(subject)}",
        "# Items in the benchmark. Raising it keeps the items and calls that you have.",
        f"size: {size or (10 if layout.first_try else 100)}",
        "# Self-bias can be told from ability once three families take part. A model with no `roles` is only",
        "# a candidate, so adding it leaves the exam as it is.",
        "models:",
    ]
    for entry in layout.entries:
        lines += [
            f"  {_scalar(entry.slug)}:",
            f"    model: {_scalar(entry.model) if entry.model else ' # its id at the endpoint'}",
            f"    base_url: {_scalar(entry.base_url)}",
        ]
        if entry.api_key_env:
            lines.append(f"    api_key_env: {entry.api_key_env}")
        elif entry.base_url != "embedded":
            lines.append("    # api_key_env: MY_API_KEY")
        lines.append("    roles: [generator, candidate, judge]")
        if layout.first_try:
            lines += ["    concurrency: 1", "    max_tokens: 256"]
    if layout.hosted:
        lines += [
            "",
            "# US dollars. The run stops before it could spend more; `examboard check` estimates the need.",
            "budget: 20",
        ]
    if layout.paper:
        return "\n".join(
            [*lines, *(["brief: true"] if layout.first_try else []), _PAPERS[layout.paper], _COMMON_SETTINGS]
        )
    return "\n".join([*lines, _FIRST_TRY_SETTINGS if layout.first_try else _USUAL_SETTINGS, _MIX, _COMMON_SETTINGS])


_FIRST_TRY_SETTINGS = """
# These keep a first try short. For larger models remove them, and `concurrency` and `max_tokens` above.
brief: true
topics: {count: 4}
followups: {enabled: true, items: 3}
comparisons: {enabled: true, items: 1}"""

_USUAL_SETTINGS = """
topics: {count: 20}
# Both cover at most this many open items.
followups: {enabled: true, items: 20}
comparisons: {enabled: true, items: 20}"""

_MIX = """
kinds: {choice: 4, number: 2, text: 2, open: 2}
silencer: {attribute_integration: true, cross_paraphrase: true, label_calibration: true}"""

_PAPERS = {
    Preset.PAPER: """
# Silencer (arXiv 2505.20738) as closely as we know it.
writer: benchmaker
kinds: {choice: 1}
silencer: {paraphraser: any, adjudicator: author}
ensemble: {method: silencer, panel: generators}""",
    Preset.EXAMINER: """
# Language-Model-as-an-Examiner (arXiv 2306.04181) as closely as we know it. Its result is the `peer_vote`.
kinds: {open: 1}
false_premises: 0
silencer: {attribute_integration: false, cross_paraphrase: false, label_calibration: false}
grading: {judges_per_answer: 200, self_grades: 0}
followups: {items: 1000}
ensemble: {method: uniform}""",
}

_COMMON_SETTINGS = """
language: en
# Change `seed` to write a fresh exam, and `sitting` to ask the candidates afresh.
seed: 0
sitting: 0
version: 1
"""
