"""Describe the columns that a kind of table should have, and the other names that a file may give them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from examboard.readers.limits import MAX_ITEMS

Row = Sequence[object]


@lru_cache(maxsize=4096)
def plain_name(header: str) -> str:
    """Normalise a header for comparison: `Item ID`, `item_id` and `itemId (text)` are all `itemid`."""
    bare = re.sub(r"(?<=\w\w)\s+[(\[][^()\[\]]{2,}[)\]]\s*$", "", header[:200])
    return "".join(c for c in unicodedata.normalize("NFKD", bare.casefold()) if c.isalnum())


@dataclass(frozen=True)
class Column:
    name: str
    # Other names for the same thing, separated by spaces. Two of these that disagree are an error.
    synonyms: str = ""
    # Names that may also mean something else. The first one present is used when there is no better.
    fallbacks: str = ""
    required: bool = False

    @cached_property
    def tiers(self) -> list[set[str]]:
        """The column's normalised names in order of preference: its own, its synonyms, then each fallback."""
        groups = [[self.name], self.synonyms.split(), *([name] for name in self.fallbacks.split())]
        return [{plain_name(name) for name in group} for group in groups]


@dataclass(frozen=True)
class Layout:
    # What the rows are, in the plural, for messages.
    holds: str
    columns: tuple[Column, ...]
    max_rows: int = MAX_ITEMS
    # Given a file's first rows, the column names if it is a known form that has no header.
    headerless: Callable[[Sequence[Row]], list[str] | None] = lambda rows: None

    @cached_property
    def _known_names(self) -> set[str]:
        return {name for column in self.columns for tier in column.tiers for name in tier}

    def recognised(self, names: Iterable[object]) -> list[Column]:
        """Return the layout's columns that these headers name."""
        plain = {plain_name(name) for name in names if isinstance(name, str)}
        if plain.isdisjoint(self._known_names):
            return []
        return [column for column in self.columns if any(tier & plain for tier in column.tiers)]

    def missing(self, names: Iterable[object]) -> list[Column]:
        """Return the required columns that these headers lack."""
        found = self.recognised(names)
        return [column for column in self.columns if column.required and column not in found]

    def explain_missing(self, column: Column, names: Iterable[object]) -> str:
        shown = [quoted(name) for name in names if name != ""]
        listed = ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "")
        others = ", ".join(f"{column.synonyms} {column.fallbacks}".split()[:4])
        return (
            f"a table of {self.holds} needs a column '{column.name}', and this one has {listed or 'none'}. "
            f"Give the column that name in a header{f' (or {others})' if others else ''}."
        )


def quoted(value: object) -> str:
    """Quote a value for a message: short, on one line, and with no control characters."""
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
