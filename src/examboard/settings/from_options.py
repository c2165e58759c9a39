"""Settings for `examboard ask`, from its options."""

import base64
import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from examboard.errors import InputError
from examboard.settings.loading import validated
from examboard.settings.model import SECRET_NAME
from examboard.settings.schema import Settings


def settings_for_asking(
    models: Sequence[str], base_urls: Sequence[str], language: str | None, **shared: Any
) -> Settings:
    if len(set(models)) < len(models):
        raise InputError("A --model is named twice, so its rows could not be told apart. Run each on its own.")
    if len(base_urls) not in (0, 1, len(models)):
        raise InputError("Give one --base-url for all the models, or one for each.")
    urls = list(base_urls or [os.environ.get("OPENAI_BASE_URL", "")])
    entries = {
        model: {"model": model, "roles": ["generator", "candidate"], **_endpoint(url, position), **shared}
        for position, (model, url) in enumerate(zip(models, urls * (len(models) // len(urls)), strict=True))
    }
    given = {"subject": "the file's", "size": 1, "models": entries, "language": language}
    return validated(given, "These options cannot be used")


def _endpoint(url: str, position: int) -> dict[str, Any]:
    """Secrets that the URL carries move into this process's environment, where all other secrets are."""

    def variable(value: str) -> str:
        name = f"EXAMBOARD_URL_SECRET_{position}_{len(headers) + len(secret_query)}"
        os.environ[name] = value
        return name

    headers: dict[str, str] = {}
    secret_query: dict[str, str] = {}
    try:
        parts = urlsplit(url)
    except ValueError:
        raise InputError("--base-url must be an address such as http://localhost:11434/v1.") from None
    if parts.username or parts.password:
        login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        headers["Authorization"] = variable(f"Basic {base64.b64encode(login.encode()).decode()}")
    query = parse_qsl(parts.query)
    for name, value in query:
        if SECRET_NAME.search(name):
            secret_query[name] = variable(value)
    plain_query = urlencode([pair for pair in query if pair[0] not in secret_query])
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query=plain_query).geturl()
    return {"base_url": bare, "secret_headers": headers, "secret_query": secret_query}
