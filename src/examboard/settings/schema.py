"""Every setting of `params.yaml`, with its type, default and meaning."""

import os
import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from examboard.settings.families import known_family
from examboard.vocabulary import Kind, Role

EMBEDDED = "embedded"
OPENAI_URL = "https://api.openai.com/v1"
FORMAT_VERSION = 1

Text = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query:
        raise ValueError("must hold no password and no query; name the API key's variable in api_key_env")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"must be an address such as http://localhost:11434/v1, or `{EMBEDDED}`")
    return url.rstrip("/").removesuffix("/chat/completions")


class Model(Section):
    model: Text
    """The endpoint's id for the model. If embedded: a Hugging Face repository or a GGUF file."""
    base_url: str = ""
    """An OpenAI-compatible address, or `embedded`. Default: `OPENAI_BASE_URL`, else OpenAI."""
    api_key_env: str | None = None
    """The environment variable that holds the API key."""
    family: Text | None = None
    """Related models share a family. Default: inferred from a well-known id, else the model stands alone."""
    roles: Annotated[tuple[Role, ...], Field(min_length=1)] = (Role.CANDIDATE,)
    """Any of `generator`, `candidate` and `judge`."""
    revision: Text | None = None
    """Change it when the model behind an id has changed. If embedded: the repository's revision."""
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    """For the model's answers as a candidate."""
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    """The cap on one reply, reasoning included. Default: 8192, or 512 if embedded."""
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None = None
    """Calls in flight at once. Default: 8, or 4 if embedded."""
    timeout: Annotated[float, Field(gt=0)] = 600.0
    """Seconds that one request may take."""

    @property
    def embedded(self) -> bool:
        return self.base_url == EMBEDDED

    @model_validator(mode="before")
    @classmethod
    def _default_endpoint(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("base_url"):
            return given
        is_file = str(given.get("model", "")).lower().endswith(".gguf")
        return given | {"base_url": EMBEDDED if is_file else os.environ.get("OPENAI_BASE_URL") or OPENAI_URL}

    @field_validator("base_url")
    @classmethod
    def _address(cls, url: str) -> str:
        return url if url == EMBEDDED else _checked_url(url)

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str) -> str:
        # Some keys are valid names too, but no name has a long unbroken run that mixes digits and cases.
        looks_like_key = any(len(run) >= 20 and not run.isupper() for run in name.split("_"))
        if looks_like_key or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError("must name an environment variable, such as MY_API_KEY, and never hold the key")
        return name

    @field_validator("roles", mode="before")
    @classmethod
    def _one_or_several(cls, roles: Any) -> Any:
        return re.split(r"[,\s]+", roles.strip()) if isinstance(roles, str) else roles


class Topics(Section):
    count: Annotated[int, Field(ge=1, le=200)] = 20
    """Topics that each generator spreads its bank over."""


class Silencer(Section):
    attribute_integration: bool = True
    """Each generator merges every generator's topics and skills. Against domain bias."""
    cross_paraphrase: bool = True
    """Another family rewords each question. Against style bias."""
    label_calibration: bool = True
    """All generators solve each item, and disputes are adjudicated. Against label bias."""


class OnOpenItems(Section):
    enabled: bool = True
    """Whether the stage runs."""
    items: Annotated[int, Field(ge=1)] = 20
    """The most open items that it covers."""

    @model_validator(mode="before")
    @classmethod
    def _bare_switch(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, str | bool) else given


class Ensemble(Section):
    method: Literal["corrected", "silencer", "uniform"] = "corrected"
    """`corrected` removes measured self-bias, `silencer` is the paper's loop alone, `uniform` the plain mean."""


class Settings(Section):
    subject: Text
    """What the exam is about, in a line or a paragraph."""
    size: Annotated[int, Field(ge=1, le=1_000_000)]
    """Items in the benchmark. Raising it keeps the existing items and calls."""
    models: Annotated[dict[Text, Model], Field(min_length=1, max_length=200)]
    """A short name of your choice for each model, with its settings."""
    language: str = "en"
    """The exam's language, as a code such as `en`, `de` or `pt-BR`."""
    kinds: dict[Kind, Annotated[float, Field(ge=0)]] = {
        Kind.CHOICE: 4.0,
        Kind.NUMBER: 2.0,
        Kind.TEXT: 2.0,
        Kind.OPEN: 2.0,
    }
    """The mix of `choice`, `number`, `text` and `open` items, as weights. A kind left out is not written."""
    brief: bool = False
    """Short prompts and short replies held to a schema, with no reasoning. For very small models."""
    seed: int = 0
    """Change it to write a fresh exam."""
    sitting: int = 0
    """Change it to ask every candidate afresh."""
    accept_gaps: bool = False
    """Publish results although some calls still failed after their retries. Those answers have no score."""
    topics: Topics = Topics()
    silencer: Silencer = Silencer()
    followups: OnOpenItems = OnOpenItems()
    comparisons: OnOpenItems = OnOpenItems()
    ensemble: Ensemble = Ensemble()
    version: int = FORMAT_VERSION
    """The format of this file."""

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
            slug: (model.family or known_family(model.model) or model.model).casefold()
            for slug, model in self.models.items()
        }

    def only(self, names: Collection[str]) -> Self:
        """A copy without the other settings, so that a stage cannot read one that DVC does not watch."""
        view = self.model_copy()
        for name in type(self).model_fields.keys() - set(names):
            del view.__dict__[name]
        return view
