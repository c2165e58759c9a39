"""Errors that a user can act on. The command line prints their message and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExamboardError(Exception):
    """The work could not be done. The message gives the cause, then the remedy."""

    exit_code = 1


class InputError(ExamboardError):
    """A setting, an argument or a user's file is wrong."""

    exit_code = 2


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Around the import of an optional dependency."""
    try:
        yield
    except ImportError:
        raise InputError(
            f"{feature} needs the `{extra}` extra.\n"
            f'In a clone of examboard, run `uv tool install ".[{extra}]"` or `pip install ".[{extra}]"`.'
        ) from None
