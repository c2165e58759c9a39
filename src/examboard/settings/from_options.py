"""Building settings from command-line options, for the commands that run without a project."""

import base64
import math
import os
from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from examboard.errors import InputError
from examboard.progress import listed, note
from examboard.settings.loading import validated
from examboard.settings.model import SECRET_NAME
from examboard.settings.schema import Settings
from examboard.vocabulary import Role

# No two secrets ever share a variable, or one endpoint would be sent another's.
_secret_numbers = count()


def settings_from_options(
    models: Sequence[str],
    base_urls: Sequence[str],
    api_key_env: str | None = None,
    concurrency: int | None = None,
    language: str | None = None,
    **shared: Any,
) -> Settings:
    """Settings in which each model has every role. `shared` are further settings of every model."""
    if api_key_env and len(set(base_urls)) > 1:
        raise InputError("--api-key-env would send one key to several endpoints. Run each endpoint on its own.")
    if len(set(models)) < len(models):
        raise InputError("A --model is named twice, so its rows could not be told apart. Run each on its own.")
    if len(base_urls) not in (0, 1, len(models)):
        raise InputError("Give one --base-url for all the models, or one for each.")
    urls = list(base_urls or [os.environ.get("OPENAI_BASE_URL", "")])
    urls *= len(models) // len(urls)
    # Each model has its own share of an endpoint's concurrency, so that one that hangs cannot hold it all.
    share = concurrency and math.ceil(concurrency / max(Counter(urls).values(), default=1))
    shared |= {"roles": list(Role), "api_key_env": api_key_env, "concurrency": share}
    entries = {model: {"model": model, **_endpoint(url), **shared} for model, url in zip(models, urls, strict=True)}
    given = {"subject": "the file's", "size": 1, "models": entries, "language": language}
    return validated(given, "These options cannot be used")


def _endpoint(url: str) -> dict[str, Any]:
    """A model's settings for an address. Secrets in it move into the environment, where all other secrets are."""

    def variable(value: str) -> str:
        name = f"EXAMBOARD_URL_SECRET_{next(_secret_numbers)}"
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
    if secret_query:
        note(f"Note: {listed(secret_query)} in the address is taken for a secret, and is not part of the cache's key.")
    plain_query = urlencode([pair for pair in query if pair[0] not in secret_query])
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query=plain_query).geturl()
    return {"base_url": bare, "secret_headers": headers, "secret_query": secret_query}
