"""How a stage is declared: the tables, settings and models that it may use, and what it writes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from examboard.settings.schema import Settings
from examboard.vocabulary import Role

STAMP = "stamp"
_OF_EVERY_MODEL = ("models.model", "models.family", "models.roles")


@dataclass(frozen=True)
class Stage:
    name: str
    description: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    # Inputs and outputs that are not tables, by their paths.
    reads_files: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    # A dot leads into a section, and `models.shots` is that setting of every model.
    settings: tuple[str, ...] = ()
    # The roles of the models that it calls, and the purposes of those calls, as glob patterns.
    calls: tuple[Role, ...] = ()
    purposes: tuple[str, ...] = ()
    # Whether it also needs the names and families of the models that it does not call.
    sees_all_models: bool = False

    @property
    def tables(self) -> list[str]:
        names = (*self.writes, "calls") if self.calls else self.writes
        return [f"{self.name}/{name}" for name in names]

    @property
    def checks(self) -> Path:
        return Path("data", self.name, "checks.json")

    @property
    def after(self) -> list[str]:
        return [STAMP, *sorted({table.split("/")[0] for table in self.reads})]

    def called_models(self, settings: Settings) -> list[str]:
        return [slug for slug, model in settings.models.items() if set(model.roles) & set(self.calls)]

    def own_prompts(self, prompts: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in prompts.items() if any(fnmatchcase(name, each) for each in self.purposes)}

    def own_settings(self, settings: Settings) -> Settings:
        """A copy with only what the stage declares, so that it cannot read a setting that its digest leaves out."""
        slugs = settings.models if self.sees_all_models else self.called_models(settings)
        visible = settings.model_copy(update={"models": {slug: settings.models[slug] for slug in slugs}})
        own: Settings = _only(visible, (*self.settings, *_OF_EVERY_MODEL))
        return own


def _only(section: BaseModel | dict[str, BaseModel], names: Collection[str]) -> Any:
    if isinstance(section, dict):
        return {key: _only(each, names) for key, each in section.items()}
    copy = section.model_copy()
    for field, value in section:
        inner = [name.removeprefix(f"{field}.") for name in names if name.startswith(f"{field}.")]
        if inner:
            vars(copy)[field] = _only(value, inner)
        elif field not in names:
            del vars(copy)[field]
    return copy
