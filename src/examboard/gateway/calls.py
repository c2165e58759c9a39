"""The one request type, the one reply type, and the key under which a call is paid for once."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from examboard.errors import ExamboardError
from examboard.hashing import digest
from examboard.prompting import Message
from examboard.vocabulary import Status

KEY_VERSION = 1
_CHARACTERS_PER_TOKEN = 4
_LIKELY_IMAGE_TOKENS = 1000
# Providers scale an image down first. The dearest known, gpt-4o-mini, then bills up to 48,169 tokens.
MOST_IMAGE_TOKENS = 50_000

# The fields of a request that every key holds. Any other joins only when it is set, so a new field changes no key.
_ALWAYS_IN_KEY = ("purpose", "messages", "temperature", "schema", "repeat", "draw", "attempt")


@dataclass(frozen=True)
class Request:
    purpose: str
    messages: tuple[Message, ...]
    temperature: float = 0.0
    schema: Mapping[str, Any] | None = None
    # These keep equal prompts apart. `draw` is the `seed` setting when writing and `sitting` when answering.
    # `attempt` counts the times that a method has asked again because it could not use a reply.
    repeat: int | str = 0
    draw: int = 0
    attempt: int = 0
    # Data URLs, shown with the first user turn. A model that takes no images replies NOT_APPLICABLE.
    images: tuple[str, ...] = ()
    logprobs: bool = False

    @cached_property
    def as_json(self) -> str:
        """The request as its key and its record have it. An image appears as its hash."""
        content = {name: getattr(self, name) for name in _ALWAYS_IN_KEY}
        for each in fields(self):
            if each.name not in content and getattr(self, each.name) != each.default:
                content[each.name] = getattr(self, each.name)
        if self.images:
            content["images"] = [f"sha256:{hashlib.sha256(image.encode()).hexdigest()}" for image in self.images]
        return json.dumps(content, ensure_ascii=False)

    def likely_tokens(self) -> int:
        characters = sum(len(message["content"]) for message in self.messages)
        return characters // _CHARACTERS_PER_TOKEN + _LIKELY_IMAGE_TOKENS * len(self.images)


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = ""
    reasoning: str | None = None
    # The chances of other numbers where the reply has one, as `logprobs.py` writes and reads them.
    logprobs: str | None = None
    error: str | None = None
    # How the request was changed to suit the endpoint, and what looked wrong in its response.
    notes: str | None = None
    served_model: str | None = None
    max_tokens: int | None = None
    prompt_tokens: int | None = None
    # Both are parts of `prompt_tokens`.
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    completion_tokens: int | None = None
    # US dollars, where the endpoint states them.
    billed: float | None = None
    latency: float = 0.0
    date: datetime = field(default_factory=lambda: datetime.now(UTC))

    def as_json(self) -> str:
        return json.dumps(vars(self) | {"date": self.date.isoformat()})

    @classmethod
    def from_json(cls, text: str) -> "Reply":
        row = json.loads(text)
        return cls.from_row(row | {"date": datetime.fromisoformat(row["date"])})

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "Reply":
        """A field that the row lacks takes its default, and any other column is ignored."""
        known = {name: row[name] for name in cls.__dataclass_fields__ if name in row}
        known["status"] = Status(row["status"])
        return cls(**known)


def takes_no_images() -> Reply:
    return Reply(Status.NOT_APPLICABLE, error="this kind of model is sent no images", billed=0.0)


class TransientError(Exception):
    """A call failed in a way that a later try may not.

    `wait` is the endpoint's hint in seconds, and `lost` means that it may have billed a reply.
    """

    def __init__(self, cause: str, wait: float = 0.0, *, code: int | None = None, lost: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.code, self.lost = wait, code, lost

    @property
    def limited(self) -> bool:
        """Whether the endpoint asks for less traffic."""
        return self.code in (429, 503, 529)


class ModelStopped(Exception):
    """No further call to one model can succeed in this run. The other models go on."""

    def __init__(self, error: ExamboardError) -> None:
        super().__init__(error)
        self.error = error


def call_id(source: str, request: Request, cut_at: int | None) -> str:
    """The cache key of a call. `source` identifies the model, and `cut_at` is the cap that cut the reply before.

    A call's own cap is left out, so that raising it asks again for nothing but the truncated replies.
    """
    # The JSON keeps the order of a schema's fields, which is the order in which a model fills them in.
    return f"{KEY_VERSION}-{digest(source, request.as_json, cut_at)[:32]}"
