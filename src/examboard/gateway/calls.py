"""The one request type, the one reply type, and the key under which a call is paid for once."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from examboard.hashing import digest
from examboard.vocabulary import Status

KEY_VERSION = 1

Message = Mapping[str, str]


@dataclass(frozen=True)
class Request:
    purpose: str
    messages: tuple[Message, ...]
    temperature: float = 0.0
    schema: Mapping[str, Any] | None = None
    # Both keep equal prompts apart. `draw` is the `seed` setting when writing and `sitting` when answering.
    repeat: int | str = 0
    draw: int = 0

    def as_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False)


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = ""
    reasoning: str | None = None
    error: str | None = None
    served_model: str | None = None
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    latency: float = 0.0
    date: datetime = field(default_factory=lambda: datetime.now(UTC))

    def as_json(self) -> str:
        return json.dumps(asdict(self) | {"date": self.date.isoformat()})

    @classmethod
    def from_json(cls, text: str) -> "Reply":
        fields = json.loads(text)
        return cls(**fields | {"status": Status(fields["status"]), "date": datetime.fromisoformat(fields["date"])})


class PassingFault(Exception):
    """A call failed in a way that a later try may not."""

    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


def call_id(source: str, max_tokens: int, request: Request) -> str:
    """`source` names what answers: an endpoint with its model and revision, or an embedded model's weights."""
    # The JSON keeps the order of a schema's fields, which is the order in which a model fills them in.
    return f"{KEY_VERSION}-{digest(source, max_tokens, request.as_json())[:32]}"
