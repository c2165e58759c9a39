"""Which API key goes to which endpoint."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from examboard.errors import InputError
from examboard.settings.schema import OPENAI_URL, Model

DEFAULT_VARIABLE = "OPENAI_API_KEY"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_openai(url: str) -> bool:
    return urlsplit(url)[:2] == urlsplit(OPENAI_URL)[:2]


def api_key(slug: str, model: Model) -> str | None:
    url = model.base_url
    takes_default = is_openai(url) or is_loopback(url) or url == os.environ.get("OPENAI_BASE_URL", "").rstrip("/")
    variable = model.api_key_env or (DEFAULT_VARIABLE if takes_default else None)
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and (model.api_key_env or is_openai(url)):
        elsewhere = "" if model.api_key_env else f"\nIf {slug} is not OpenAI's, give it a base_url in params.yaml."
        raise InputError(
            f"{slug} needs an API key for {url}, but {variable} is not set.\n"
            f"Set it (`export {variable}=...`) and run again.{elsewhere}"
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a line break or another character that no API key has. Set it again.")
    return key or None
