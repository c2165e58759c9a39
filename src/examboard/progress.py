"""Notes and progress on standard error: a live line on a terminal, plain lines anywhere else."""

import re
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cache
from types import TracebackType
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress as Display

SECONDS_BETWEEN_LINES = 10
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Messages quote models and servers, whose text must not drive the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], last: str = "and", most: int = 8) -> str:
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def columns(rows: Sequence[Sequence[str]], words: int) -> str:
    """The first `words` columns are set to the left, and the figures after them to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(widths[i]) if i < words else cell.rjust(widths[i]) for i, cell in enumerate(row)).rstrip()
        for row in rows
    )


def dollars(amount: float | None) -> str:
    if amount is None or amount != amount:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.{4 if amount >= 0.001 else 6}f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@cache
def _display() -> "Display":
    from rich.console import Console
    from rich.progress import BarColumn, SpinnerColumn, TextColumn
    from rich.progress import Progress as Display

    columns = SpinnerColumn(), BarColumn(bar_width=16), TextColumn("{task.description}", markup=False)
    return Display(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)


class Progress:
    """Shows how far a piece of work has come. With no label it shows nothing."""

    def __init__(self, label: str | None, total: int, unit: str = "") -> None:
        self.label, self.total, self.unit = label, total if label else 0, f" {unit}" if unit else ""
        self.done = self.failures = 0
        self._started = self._last_line = time.monotonic()
        self._bar = _display().add_task(self._line(), total=total) if label and sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._bar is not None:
            _display().start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._bar is not None:
            _display().remove_task(self._bar)
            if not _display().tasks:
                _display().stop()
        if error is None and self.total:
            note(self._line())

    def update(self, done: int, failures: int = 0) -> None:
        self.done, self.failures = done, failures
        if self._bar is not None:
            _display().update(self._bar, completed=done, description=self._line())
        elif done < self.total and time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            note(self._line())

    def _line(self) -> str:
        elapsed = max(time.monotonic() - self._started, 1e-3)
        rate = self.done / elapsed
        parts = [f"{self.label}: {self.done:,}/{self.total:,}{self.unit}"]
        if self.done >= self.total:
            parts[0] += f" in {duration(elapsed)}"
        elif self.done:
            parts.append(f"{rate:,.1f}{self.unit}/s" if rate >= 1 else f"{rate * 60:.1f}{self.unit}/min")
            parts.append(f"{duration((self.total - self.done) / rate)} left")
        if self.failures:
            parts.append(f"{self.failures:,} failed")
        return ", ".join(parts)
