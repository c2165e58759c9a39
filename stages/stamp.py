"""Digest each stage's code, prompts and settings, so that DVC sees them change. It runs every time: keep it light."""

import ast
import json
from functools import cache
from os.path import relpath
from pathlib import Path
from typing import Any

import examboard
from examboard.editions.inputs import restore_inputs
from examboard.files import write_text
from examboard.gateway.embedded.weights import locate
from examboard.gateway.overrides import read_overrides
from examboard.gateway.prices import refuse_unknown_prices
from examboard.hashing import digest, file_digest
from examboard.progress import note
from examboard.settings.families import known_family
from examboard.settings.loading import load_settings
from examboard.settings.paths import files_at, input_names
from examboard.settings.schema import Settings
from examboard.stages.graph import STAGES, STAMP_FILE

FORMAT_VERSION = 1
_RUNNER = "examboard.stages.runner"


def stamp(project: Path) -> None:
    settings = load_settings(project)
    for slug, model in settings.models.items():
        if not model.family and not known_family(model.model):
            note(f"The family of {slug} is not known, so it stands alone. If it has kin here, set `family`.")
    refuse_unknown_prices(settings)
    read_overrides(project / settings.prompts)
    restore_inputs(project, settings)
    write_text(project / STAMP_FILE, json.dumps(digests(project, settings), indent=1) + "\n")


def digests(project: Path, settings: Settings) -> dict[str, Any]:
    values = _resolved(project, settings)
    return {"format_version": FORMAT_VERSION} | {
        name: {
            "code": code_digest(name),
            "settings": digest({key: values[key] for key in stage.settings})[:16],
        }
        for name, stage in STAGES.items()
    }


def _resolved(project: Path, settings: Settings) -> dict[str, Any]:
    values = settings.model_dump(mode="json")
    for slug, model in settings.models.items():
        if model.embedded:
            values["models"][slug]["weights"] = locate(model).identity
    # Candidates join the pairwise sort in this order.
    values["models"] = list(values["models"].items())
    for key, setting in settings:
        files = [file for name in input_names(setting) for file in files_at(project / name)]
        if files:
            values[key] = [values[key], {Path(relpath(file, project)).as_posix(): file_digest(file) for file in files}]
    return values


def code_digest(stage: str) -> str:
    """Covers every module of ours that the stage imports, however indirectly, and the files beside them."""
    modules: dict[str, Path] = {}
    waiting = [f"examboard.stages.{stage}", _RUNNER]
    while waiting:
        module = waiting.pop()
        if module not in modules and (path := _source_of(module)):
            modules[module] = path
            waiting += _imports(module, path)
    templates = {
        file
        for path in modules.values()
        if path.name != "__init__.py"
        for file in path.parent.iterdir()
        if file.suffix in (".jinja", ".css", ".js")
    }
    files = {**modules, **{file.name: file for file in templates}}
    return digest({name: _text_digest(path) for name, path in files.items()})[:16]


@cache
def _source_of(module: str) -> Path | None:
    """Found by path, because importing a package to find its modules would run it."""
    top, *parts = module.split(".")
    if top != "examboard" or not parts:
        return None
    base = Path(__file__).parent.joinpath(*parts[1:]) if parts[0] == "stages" else Path(examboard.__path__[0], *parts)
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


@cache
def _imports(module: str, path: Path) -> list[str]:
    package = module.split(".") if path.name == "__init__.py" else module.split(".")[:-1]
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) - node.level + 1] if node.level else []
            source = ".".join(filter(None, [*above, node.module]))
            names += [source, *(f"{source}.{alias.name}" for alias in node.names)]
    return names


@cache
def _text_digest(path: Path) -> str:
    # Read as text, so that a checkout with other line ends has the same digest.
    return digest(path.read_text(encoding="utf-8"))
