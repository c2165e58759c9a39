"""Which secrets go to which endpoint, and keeping them out of everything that comes back."""

import base64
import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import ip_address
from urllib.parse import quote, quote_plus, urlsplit

from examboard.errors import InputError
from examboard.settings.model import OPENAI_URL, Model

DEFAULT_VARIABLE = "OPENAI_API_KEY"
# Anything shorter is a placeholder such as `EMPTY`, and hiding it would garble messages.
_SHORTEST_SECRET = 8
# Words or a number that a model could write without ever having seen the key.
_PLACEHOLDER = re.compile(r"(?=.{,20}$)(?:(?:[A-Z]?[a-z]++|[A-Z]++)(?:[-_ .]|$))+|\d{,12}")


@dataclass(frozen=True, repr=False)
class Secrets:
    key: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.key or self.headers or self.query)

    def hidden_in(self, text: str) -> str:
        """Replace every secret in an error's text."""
        for form in self._forms:
            text = text.replace(form, "[secret]")
        return text

    def hidden_in_reply(self, text: str) -> str:
        """Replace the secrets in a reply, except for a placeholder such as `anything`, which may be the answer."""
        for form in self._forms:
            if form in text and not _PLACEHOLDER.fullmatch(form):
                text = text.replace(form, "[secret]")
        return text

    @cached_property
    def _forms(self) -> list[str]:
        """Each secret as a server might echo it: bare, without its scheme, in JSON and in a URL."""
        values = {self.key or "", *self.headers.values(), *self.query.values()}
        for scheme, _, token in (value.partition(" ") for value in self.headers.values()):
            values.add(token)
            if scheme == "Basic":
                values |= set(base64.b64decode(token + "==").decode(errors="replace").split(":", 1))
        forms = {
            form
            for value in values
            if len(value) >= _SHORTEST_SECRET
            for form in (value, json.dumps(value)[1:-1], value.replace("/", r"\/"), quote(value), quote_plus(value))
        }
        return sorted(forms, key=len, reverse=True)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_openai(url: str) -> bool:
    return urlsplit(url)[:2] == urlsplit(OPENAI_URL)[:2]


def secrets_of(slug: str, model: Model) -> Secrets:
    def read(variable: str, *, needed: bool = True) -> str:
        value = os.environ.get(variable, "").strip()
        if needed and not value:
            is_default = variable == DEFAULT_VARIABLE and not model.api_key_env
            raise InputError(
                f"{slug} needs an API key for {model.base_url}, but {variable} is not set.\n"
                f"Set it (`export {variable}=...`) and run again."
                + (f" If {slug} is not OpenAI's, give its base URL." if is_default else "")
            )
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"{variable} holds a line break or another character that no API key has. Set it again.")
        return value

    url = model.base_url
    takes_default = is_openai(url) or is_loopback(url) or url == os.environ.get("OPENAI_BASE_URL", "").rstrip("/")
    key = None
    if model.api_key_env:
        key = read(model.api_key_env)
    elif takes_default and not (model.answer_path or model.secret_headers or model.secret_query):
        key = read(DEFAULT_VARIABLE, needed=is_openai(url)) or None
    return Secrets(
        key,
        {name: read(variable) for name, variable in model.secret_headers.items()},
        {name: read(variable) for name, variable in model.secret_query.items()},
    )
