"""Hashing the code and the settings that shape each stage's output, so that DVC reruns a stage when they change."""

import ast
from collections.abc import Iterator
from functools import cache
from os.path import relpath
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from examboard.gateway.gateway import source_of
from examboard.hashing import digest, file_digest
from examboard.pipeline.declarations import STAGES
from examboard.pipeline.input_copies import images_named_in
from examboard.pipeline.prompts import read_prompts
from examboard.pipeline.stage import Stage
from examboard.settings.paths import files_at, input_names
from examboard.settings.schema import Settings
from examboard.vocabulary import Role

FORMAT_VERSION = 1
_PACKAGE = Path(__file__).parents[1]
# In a checkout, the stages lie beside `src`.
_STAGES = _PACKAGE / "stages" if (_PACKAGE / "stages").is_dir() else _PACKAGE.parents[1] / "stages"


def digests(project: Path, settings: Settings) -> dict[str, dict[str, str]]:
    prompts = read_prompts(project / settings.prompts)
    found, hashed, images = {}, cache(file_digest), cache(images_named_in)
    for stage in STAGES.values():
        own = stage.own_settings(settings)
        files = [file for name in input_names(own) for file in (*files_at(project / name), *images(project / name))]
        contents = {Path(relpath(file, project)).as_posix(): hashed(file) for file in files}
        shaping = _plain(own), contents, stage.own_prompts(prompts), _called_models(stage, settings)
        found[stage.name] = {"code": code_digest(stage), "settings": digest(*shaping)[:16]}
    return found


def _plain(setting: Any) -> Any:
    """Settings as nested lists, since the order of models and of weights counts."""
    if isinstance(setting, BaseModel | dict):
        fields = setting if isinstance(setting, dict) else vars(setting)
        return [[name, _plain(value)] for name, value in fields.items()]
    return setting


def _called_models(stage: Stage, settings: Settings) -> list[Any]:
    """What decides a stage's replies and their cost. Timeouts, limits and keys only do so if failures are published."""
    models = [settings.models[slug] for slug in stage.called_models(settings)]
    return [[source_of(m), m.ceiling, _plain(m if settings.accept_gaps else m.price)] for m in models]


def code_digest(stage: Stage) -> str:
    modules = modules_of(stage)
    folders = {path.parent for path in modules.values()}
    templates = {
        file.name: file for folder in folders for file in folder.iterdir() if file.suffix in (".jinja", ".css", ".js")
    }
    return digest({name: _text_digest(path) for name, path in (modules | templates).items()})[:16]


def modules_of(stage: Stage) -> dict[str, Path]:
    """Our modules that the stage can run: all that it imports, however indirectly, and what publishes its tables."""
    waiting = [f"examboard.stages.{stage.name}", "examboard.tables.store"]
    # Importing a kind imports its grader, which only a stage that calls such models can run.
    out_of_reach: tuple[str, ...] = () if Role.JUDGE in stage.calls else ("examboard.graders.judges",)
    if stage.calls:
        waiting.append("examboard.gateway.gateway")
    else:
        out_of_reach = ("examboard.graders", "examboard.gateway")
    modules = {}
    while waiting:
        module = waiting.pop()
        if module not in modules and not module.startswith(out_of_reach) and (path := _source_of(module)):
            modules[module] = path
            waiting += _imports(path)
    return modules


@cache
def _source_of(module: str) -> Path | None:
    """A module's file, found by path, because importing a package to find its modules would run it."""
    top, *parts = module.split(".")
    if top != "examboard" or not parts:
        return None
    base = _STAGES.joinpath(*parts[1:]) if parts[0] == "stages" else _PACKAGE.joinpath(*parts)
    return next((path for path in (base / "__init__.py", base.with_suffix(".py")) if path.is_file()), None)


@cache
def _imports(path: Path) -> list[str]:
    return list(_imported_names(ast.parse(path.read_bytes())))


def _imported_names(node: ast.AST) -> Iterator[str]:
    """Every name that may be an imported module. ruff forbids relative imports, which this would miss."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imported_names(child)


@cache
def _text_digest(path: Path) -> str:
    # Read as text, so that a checkout with other line ends has the same digest.
    return digest(path.read_text(encoding="utf-8"))
