"""Upgrading what an earlier release stored.

A stored format lists its migrations in order. The first turns version 1 into version 2, and so on, so the current
version is one more than their number. A migration is never edited once it has been released.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from examboard.errors import ExamboardError

Stored = TypeVar("Stored")
Migrations = Sequence[Callable[[Stored], Stored]]


def current_version(migrations: Migrations[Stored]) -> int:
    return len(migrations) + 1


def migrate(stored: Stored, version: int, migrations: Migrations[Stored], name: object) -> Stored:
    """Bring `stored` from `version` to the current one. `name` is what an error calls it."""
    if version > current_version(migrations):
        raise ExamboardError(f"{name} is in format {version}, from a newer examboard. Upgrade to read it.")
    for migration in migrations[max(version, 1) - 1 :]:
        stored = migration(stored)
    return stored
