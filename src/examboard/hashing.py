"""Ids and random choices as hashes, so that a choice depends on nothing but the ids it concerns."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def shuffled(values: Iterable[T], *ids: object) -> list[T]:
    """A random order in which adding a value never reorders the others."""
    return sorted(values, key=lambda value: digest(*ids, str(value)))


def pick(values: Iterable[T], *ids: object) -> T:
    return shuffled(values, *ids)[0]
