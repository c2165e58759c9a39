"""The settings of `params.yaml`, with their types and defaults. `docs/settings.md` gives their meanings."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from examboard.settings.families import known_family
from examboard.settings.model import Dollars, Model
from examboard.settings.section import Section, Text
from examboard.vocabulary import Kind, Role

FORMAT_VERSION = 1
LARGEST_SIZE = 1_000_000


def _declared(family: str | None) -> str | None:
    """A system may give its base model's id as its family. A plain name is left alone."""
    is_model_id = family and re.search(r"\d", family) and re.search(r"[-:/]", family)
    return (known_family(family) if family and is_model_id else None) or family


class Topics(Section):
    count: Annotated[int, Field(ge=1, le=200)] = 20


class Silencer(Section):
    attribute_integration: bool = True
    cross_paraphrase: bool = True
    label_calibration: bool = True


class OnOpenItems(Section):
    enabled: bool = True
    items: Annotated[int, Field(ge=1)] = 20

    @model_validator(mode="before")
    @classmethod
    def _bare_switch(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, str | bool) else given


class OwnAspect(Section):
    criteria: Text
    low: Annotated[int, Field(ge=-1000)] = 1
    high: Annotated[int, Field(le=1000)] = 5

    @model_validator(mode="before")
    @classmethod
    def _bare_criteria(cls, given: Any) -> Any:
        return {"criteria": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"runs from {self.low} to {self.high}; set `high` above `low`")
        return self


class Ensemble(Section):
    method: Literal["corrected", "silencer", "uniform"] = "corrected"


class Settings(Section):
    subject: Text
    size: Annotated[int, Field(ge=1, le=LARGEST_SIZE)]
    models: Annotated[dict[Text, Model], Field(min_length=1, max_length=200)]
    language: str = "en"
    kinds: dict[Kind, Annotated[float, Field(ge=0)]] = {
        Kind.CHOICE: 4.0,
        Kind.NUMBER: 2.0,
        Kind.TEXT: 2.0,
        Kind.OPEN: 2.0,
    }
    brief: bool = False
    seed: int = 0
    sitting: int = 0
    accept_gaps: bool = False
    budget: Dollars | None = None
    topics: Topics = Topics()
    silencer: Silencer = Silencer()
    aspects: Annotated[dict[Text, OwnAspect], Field(max_length=20)] = {}
    followups: OnOpenItems = OnOpenItems()
    comparisons: OnOpenItems = OnOpenItems()
    ensemble: Ensemble = Ensemble()
    version: int = FORMAT_VERSION

    @field_validator("version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if version != FORMAT_VERSION:
            raise ValueError(f"is not {FORMAT_VERSION}, the format that this examboard reads; upgrade it")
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

    @field_validator("kinds")
    @classmethod
    def _some_kind(cls, kinds: dict[Kind, float]) -> dict[Kind, float]:
        if not any(kinds.values()):
            raise ValueError("must give at least one kind a weight above 0")
        return kinds

    @field_validator("models")
    @classmethod
    def _needed_roles(cls, models: dict[str, Model]) -> dict[str, Model]:
        for role in (Role.GENERATOR, Role.CANDIDATE):
            if not any(role in model.roles for model in models.values()):
                raise ValueError(f"has no {role}; give at least one model `roles: [generator, candidate, judge]`")
        return models

    def with_role(self, role: Role) -> list[str]:
        return sorted(slug for slug, model in self.models.items() if role in model.roles)

    def families(self) -> dict[str, str]:
        """Each model's family. Entries for one unknown model id are related, and to nobody else."""
        return {
            slug: (_declared(model.family) or known_family(model.model) or model.model).casefold()
            for slug, model in self.models.items()
        }

    def only(self, names: Collection[str]) -> Self:
        """A copy without the other settings, so that a stage cannot read one that DVC does not watch."""
        view = self.model_copy()
        for name in type(self).model_fields.keys() - set(names):
            del view.__dict__[name]
        return view
