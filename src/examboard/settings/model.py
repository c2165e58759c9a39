"""One model's settings. `docs/settings.md` gives their meanings."""

import json
import os
import re
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from examboard.settings.section import Scalar, Section, Text
from examboard.vocabulary import Role

EMBEDDED = "embedded"
OPENAI_URL = "https://api.openai.com/v1"
PLACEHOLDER = re.compile(r"\{\{\s*(prompt|question|messages)\s*\}\}")
SECRET_NAME = re.compile(r"key|token$|secret|passw|auth|cookie|^sig|^code$", re.IGNORECASE)

_CEILING, _EMBEDDED_CEILING = 16_384, 2048
_OURS_TO_SEND = {"model", "messages", "max_tokens", "max_completion_tokens", "stream", "n"}


def _variable_name(name: str) -> str:
    # Some keys are valid names too, but no name has a long unbroken run that mixes digits and cases.
    looks_like_key = any(len(run) >= 20 and not run.isupper() for run in name.split("_"))
    if looks_like_key or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        raise ValueError("must name an environment variable, such as MY_API_KEY, and never hold the key")
    return name


Variable = Annotated[str, AfterValidator(_variable_name)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
Dollars = Annotated[float, Field(ge=0)]


class Price(Section):
    input: Dollars = 0.0
    output: Dollars = 0.0
    cached_input: Dollars | None = None
    call: Dollars = 0.0

    @model_validator(mode="before")
    @classmethod
    def _whole_price(cls, given: Any) -> Any:
        if given in ("0", 0):
            return {"call": 0}
        partial = isinstance(given, dict) and given.keys() <= cls.model_fields.keys()
        if partial and (("input" in given) != ("output" in given) or not given.keys() & {"input", "call"}):
            raise ValueError("needs both input and output, in US dollars a million tokens, or a price per call")
        return given


class Model(Section):
    model: Text
    base_url: str = ""
    api_key_env: Variable | None = None
    family: Text | None = None
    roles: Annotated[tuple[Role, ...], Field(min_length=1)] = (Role.CANDIDATE,)
    revision: Text | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None = None
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    tokens_per_minute: Annotated[int, Field(ge=1)] | None = None
    timeout: Annotated[float, Field(gt=0)] = 600.0
    price: Price | None = None
    system_prompt: Text | None = None
    headers: dict[HeaderName, Annotated[str, Field(pattern=r"^[ -~]*$")]] = {}
    secret_headers: dict[HeaderName, Variable] = {}
    secret_query: dict[Text, Variable] = {}
    body: dict[str, Any] = {}
    answer_path: Text | None = None
    replies: Text | None = None

    @property
    def embedded(self) -> bool:
        return self.base_url == EMBEDDED

    @property
    def ceiling(self) -> int:
        return self.max_tokens or (_EMBEDDED_CEILING if self.embedded else _CEILING)

    @model_validator(mode="before")
    @classmethod
    def _default_endpoint(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("base_url") or given.get("replies") or given.get("answer_path"):
            return given
        is_file = str(given.get("model", "")).lower().endswith(".gguf")
        return given | {"base_url": EMBEDDED if is_file else os.environ.get("OPENAI_BASE_URL") or OPENAI_URL}

    @field_validator("base_url")
    @classmethod
    def _address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.username or parts.password or any(SECRET_NAME.search(name) for name, _ in parse_qsl(parts.query)):
            raise ValueError("must hold no secret; name its variable in api_key_env, secret_headers or secret_query")
        if url != EMBEDDED and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
            raise ValueError(f"must be an address such as http://localhost:11434/v1, or `{EMBEDDED}`")
        return url

    @field_validator("roles", mode="before")
    @classmethod
    def _one_or_several(cls, roles: Any) -> Any:
        return re.split(r"[,\s]+", roles.strip()) if isinstance(roles, str) else roles

    @field_validator("headers")
    @classmethod
    def _no_secret(cls, headers: dict[str, str]) -> dict[str, str]:
        if secret := next(filter(SECRET_NAME.search, headers), None):
            raise ValueError(f"must hold no secret; move {secret} to secret_headers, with the name of a variable")
        return headers

    @field_validator("body", mode="before")
    @classmethod
    def _typed(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {str(key): cls._typed(value) for key, value in given.items()}
        if isinstance(given, list):
            return [cls._typed(value) for value in given]
        return given.value if isinstance(given, Scalar) else given

    @model_validator(mode="after")
    def _fits_its_transport(self) -> Self:
        if (self.answer_path or self.replies) and set(self.roles) != {Role.CANDIDATE}:
            raise ValueError("can only be a candidate, since it is not a chat endpoint")
        if self.replies:
            if self.base_url:
                raise ValueError("has both replies and a base_url; keep one")
        elif self.answer_path:
            if not self.base_url.startswith("http") or not PLACEHOLDER.search(json.dumps(self.body)):
                raise ValueError('needs a base_url, and a body with "{{prompt}}" in it, to go with its answer_path')
        elif taken := sorted(self.body.keys() & _OURS_TO_SEND):
            raise ValueError(f"cannot set {', '.join(taken)} in its body; for another kind of endpoint set answer_path")
        else:
            address, mark, query = self.base_url.partition("?")
            vars(self)["base_url"] = address.rstrip("/").removesuffix("/chat/completions") + mark + query
        return self
