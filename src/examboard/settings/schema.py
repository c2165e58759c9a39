"""The settings of `params.yaml`, with their types and defaults. Their docstrings make `docs/settings.md`."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from examboard.migrations import Migrations, current_version, migrate
from examboard.settings.families import family_of
from examboard.settings.judging import Judging
from examboard.settings.model import Model
from examboard.settings.ratings import Ratings
from examboard.settings.results import Results
from examboard.settings.running import Running
from examboard.settings.section import Text
from examboard.settings.writing import Writing
from examboard.vocabulary import Role

# To rename or move a setting, add a function here that rewrites the older form.
MIGRATIONS: Migrations[dict[str, Any]] = ()
LARGEST_SIZE = 1_000_000


class Settings(Running, Results, Ratings, Judging, Writing):
    """The exam"""

    subject: Text
    """What the exam is about, in a line or a paragraph"""
    size: Annotated[int, Field(ge=1, le=LARGEST_SIZE)]
    """Items in the benchmark, up to 1,000,000. The banks hold a fifth more. Raising it keeps the existing items and
    calls"""
    models: Annotated[dict[Text, Model], Field(min_length=1, max_length=200)]
    """A short name of your choice for each of up to 200 [models](#a-model). Avoid dots in it if you use
    `dvc exp run -S`"""
    language: str = "en"
    """The exam's language, as a code such as `de` or `pt-BR`. Numbers in replies are read in it"""
    brief: bool = False
    """Prompts for [very small models](models.md#very-small-models)"""
    version: int = 1
    """The format of this file"""

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, given: Any) -> Any:
        """Upgrade an older `params.yaml`, or the settings of an older edition."""
        version = str(given.get("version") or 1) if isinstance(given, dict) else ""
        if not version.isdecimal() or not 1 <= int(version) <= current_version(MIGRATIONS):
            return given
        return migrate(given, int(version), MIGRATIONS, "The settings") | {"version": current_version(MIGRATIONS)}

    @field_validator("version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version != current_version(MIGRATIONS):
            raise ValueError(f"is not {current_version(MIGRATIONS)}, the format that this examboard reads; upgrade it")
        return version

    @field_validator("language")
    @classmethod
    def _language_code(cls, code: str) -> str:
        if code != "en":
            from babel import Locale, UnknownLocaleError

            try:
                Locale.parse(code.replace("-", "_"))
            except (UnknownLocaleError, ValueError):
                raise ValueError("must be a language code such as en, de or pt-BR") from None
        return code.replace("_", "-")

    @field_validator("models")
    @classmethod
    def _needed_roles(cls, models: dict[str, Model]) -> dict[str, Model]:
        for role in (Role.GENERATOR, Role.CANDIDATE):
            if not any(role in model.roles for model in models.values()):
                raise ValueError(f"has no {role}; give at least one model `roles: [generator, candidate, judge]`")
        return models

    @model_validator(mode="after")
    def _has_what_its_options_need(self) -> Self:
        if not self.sources.examples and any(model.shots for model in self.models.values()):
            raise ValueError("gives a model `shots`, which need a file of items in `sources.examples`")
        if (self.audit.bias_split or self.audit.style_bias) and not self.reference.items:
            raise ValueError("asks for an audit of bias, which needs a benchmark in `reference.items`")
        return self

    def with_role(self, role: Role) -> list[str]:
        return sorted(slug for slug, model in self.models.items() if role in model.roles)

    def families(self) -> dict[str, str]:
        """Each model's family. Entries for one unknown model id are related, and to nobody else."""
        return {slug: family_of(model.model, model.family) for slug, model in self.models.items()}
