"""One model's settings. Their docstrings make `docs/settings.md`."""

import json
import os
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from examboard.settings.paths import InputPath
from examboard.settings.section import Scalar, Section, Text
from examboard.vocabulary import Role

EMBEDDED = "embedded"
OPENAI_URL = "https://api.openai.com/v1"
PLACEHOLDER = re.compile(r"\{\{\s*(prompt|question|messages)\s*\}\}")
# The names of headers and URL parameters that hold secrets, but not `author`, `keyspace` or `signal`.
SECRET_NAME = re.compile(
    r"(?<!mon)(?<!tur)key(?!word|space)|token$|secret|passw|auth(?!or(?!i[sz]))|cookie|^sig(nature)?\b|^code$",
    re.IGNORECASE,
)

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
    """A model"""

    model: Text
    """The endpoint's id for it. If embedded, a Hugging Face repository or a GGUF file"""
    base_url: str = ""
    """An OpenAI-compatible address, or `embedded`. Unset, it is `OPENAI_BASE_URL`, else OpenAI"""
    api_key_env: Variable | None = None
    """The environment variable that holds the [key](models.md#api-keys)"""
    family: Text | None = None
    """Related models share a family. It is inferred from a well-known id; an unknown model is related to no other,
    and the run says so"""
    roles: Annotated[tuple[Role, ...], Field(min_length=1)] = (Role.CANDIDATE,)
    """Any of `generator`, `candidate` and `judge`. Adding a candidate leaves the exam as it is; adding a generator
    rewrites it"""
    revision: Text | None = None
    """Change it when the model behind an id has changed. If embedded, the repository's branch, tag or commit"""
    temperature: Annotated[float, Field(ge=0, le=2)] = 0.0
    """For its answers as a candidate"""
    sees: Literal["nothing", "passage", "retrieved"] | None = None
    """What it is shown with a question on a document. Unset, the `passage`, or `nothing` if it is no chat endpoint"""
    shots: Annotated[int, Field(ge=0, le=20)] = 0
    """Worked examples from `sources.examples` that it is shown before each question"""
    images: bool = True
    """Set it to false for an endpoint that ignores images where it should refuse them"""
    max_tokens: Annotated[int, Field(ge=1)] | None = None
    """The ceiling on one reply, reasoning included. A call starts at 2048, and a truncated one is retried with four
    times its cap. Unset, it is 16384, or 2048 if embedded"""
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None = None
    """The most calls in flight at once. Unset, it is [found](calls.md#concurrency), up to 256, or 4 if embedded"""
    requests_per_minute: Annotated[float, Field(gt=0)] | None = None
    """A limit for all models with the same host and `api_key_env`. The lowest counts"""
    tokens_per_minute: Annotated[int, Field(ge=1)] | None = None
    """Likewise"""
    timeout: Annotated[float, Field(gt=0)] = 600.0
    """Seconds that one request may take, not counting its wait to be sent"""
    price: Price | None = None
    """US dollars a million tokens, as `input`, `output` and optionally `cached_input`; or so much a `call`; or 0.
    Unset, it is the provider's list price"""
    system_prompt: Text | None = None
    """[Your own system](models.md#your-own-system)'s message. The exam's instructions then go in the user's turn"""
    headers: dict[HeaderName, Annotated[str, Field(pattern=r"^[ -~]*$")]] = {}
    """Headers that are no secret"""
    secret_headers: dict[HeaderName, Variable] = {}
    """Headers, each with the name of the environment variable that holds its value"""
    secret_query: dict[Text, Variable] = {}
    """URL parameters, likewise"""
    body: dict[str, Any] = {}
    """Fields to add to a chat request. With `answer_path`, the whole body"""
    answer_path: Text | None = None
    """Marks a plain HTTP endpoint, and leads to the answer in its JSON, as in `data.0.text`. `.` is the whole response,
    as text"""
    replies: InputPath | None = None
    """A file of recorded replies, in place of an endpoint"""

    @property
    def embedded(self) -> bool:
        return self.base_url == EMBEDDED

    @property
    def is_shown(self) -> str:
        return self.sees or ("nothing" if self.answer_path or self.replies else "passage")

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
