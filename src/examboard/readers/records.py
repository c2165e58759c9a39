"""Read JSON or JSON Lines into a DataFrame of cells. The content decides which of the two it is."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import pandas as pd

from examboard.errors import InputError
from examboard.readers import limits
from examboard.readers.cells import without_surrogates
from examboard.readers.encoding import open_text
from examboard.readers.grid import column_of, frame_from_grid
from examboard.readers.header import HEAD_ROWS, find_header
from examboard.readers.layout import Layout, quoted
from examboard.readers.source import Source

# What people leave between values: commas, comment lines, a code fence, the mark of a joined file.
_IGNORED = r"(?:[\s,\ufeff]+|(?://|#|```)[^\n]*)*+"
_SKIP_IGNORED = re.compile(_IGNORED)
_JSON_START = re.compile(_IGNORED + r'(?:\{\s*["\'}]|\[\s*(?:["{\[\]]|//))')
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+")|,(?=\s*[\]}])')
_MAX_KEYS = 2000


def looks_like_json(head: str) -> bool:
    return bool(_JSON_START.match(head))


def read_json(source: Source, encoding: str, lines: int, layout: Layout) -> pd.DataFrame:
    """Return a row for each record, indexed by its line in JSON Lines and by its position in JSON."""
    if _has_a_value_per_line(source, encoding):
        source.form.insert(0, "JSON Lines")
        source.unit = "line"
        if lines > layout.max_rows + 1:
            _refuse_excess_lines(source, encoding, layout)
        return _frame(_parse_lines(source, encoding), layout, source)
    source.form.insert(0, "JSON")
    source.unit = "record"
    with open_text(source, encoding) as text:
        values = list(_parse_values(text.read(), 1, source))
    return _frame(
        enumerate(_find_records(values[0], layout, source) if len(values) == 1 else values, 1), layout, source
    )


def _has_a_value_per_line(source: Source, encoding: str) -> bool:
    """Whether this is JSON Lines: the first line is a whole value, and more follows."""
    with open_text(source, encoding) as text:
        filled = list(islice((line.strip() for line in text if not _SKIP_IGNORED.fullmatch(line)), 2))
    if len(filled) < 2:
        return False
    try:
        return bool(list(_parse_values(filled[0], 1, source)))
    except InputError:
        return False


def _refuse_excess_lines(source: Source, encoding: str, layout: Layout) -> None:
    with open_text(source, encoding) as text:
        if next(islice((line for line in text if line.startswith("{")), layout.max_rows, None), None):
            raise source.error(limits.too_many_rows(layout.max_rows))


def _parse_lines(source: Source, encoding: str) -> Iterator[tuple[int, object]]:
    with open_text(source, encoding) as text:
        for number, line in enumerate(text, 1):
            for value in _parse_values(line, number, source):
                yield number, value


def _unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Build an object, refusing a key that has two different values."""
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                raise ValueError(f"the key {quoted(key)} has two values in one object")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys, strict=False)


def _parse_values(text: str, first_line: int, source: Source) -> Iterator[object]:
    """Yield every JSON value in the text. Trailing commas are forgiven, and nothing else is repaired."""
    position, commas_removed = 0, False
    has_surrogates = "\\u" in text and _SURROGATE.search(text)
    while (position := _skip_ignored(text, position)) < len(text):
        try:
            value, position = _DECODER.raw_decode(text, position)
            if has_surrogates:
                value = json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
        except (ValueError, RecursionError) as error:
            if not commas_removed:
                rest = _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or " ", text[position:])
                text, commas_removed = text[:position] + rest, True
                continue
            offset = min(getattr(error, "pos", position), len(text.rstrip()))
            line = first_line + text.count("\n", 0, offset)
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            raise InputError(
                f"{source.path}, line {line}: this is not valid JSON ({cause}). "
                "Correct the line, and check that the file is complete."
            ) from None
        yield value


def _skip_ignored(text: str, position: int) -> int:
    ignored = _SKIP_IGNORED.match(text, position)
    return ignored.end() if ignored else position


def _find_records(document: Any, layout: Layout, source: Source) -> list[object]:
    """Find the records in a document: a list, a list inside an object, a map from ids, or one of pandas' forms."""
    if isinstance(document, list):
        return document
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    members = list(document.values())
    if not layout.missing(document):
        if all(isinstance(member, dict) and member.keys() == members[0].keys() for member in members):
            members = [list(member.values()) for member in members]
        is_columnar = all(isinstance(member, list) and len(member) == len(members[0]) for member in members)
        if is_columnar and not any(_is_list_of_records(member, layout) for member in members):
            return [dict(zip(document, row, strict=True)) for row in zip(*members, strict=True)]
    lists = [key for key, member in document.items() if _is_list_of_records(member, layout)]
    if len(lists) > 1:
        names = ", ".join(map(quoted, lists[:5]))
        raise source.error(f"it holds several lists of {layout.holds}: {names}. Save one to a file of its own.")
    if lists:
        source.form.append(f"the list {quoted(lists[0])}")
        return list(document[lists[0]])
    if members and all(isinstance(member, dict) and not layout.missing(member) for member in members):
        return [{"id": key, **member} for key, member in document.items()]
    return [document]


def _is_list_of_records(member: object, layout: Layout) -> bool:
    return isinstance(member, list) and any(isinstance(v, dict) and not layout.missing(v) for v in member[:5])


def _frame(values: Iterable[tuple[int, object]], layout: Layout, source: Source) -> pd.DataFrame:
    """Build a frame from numbered records, with a column for every key that any of them has."""
    columns: dict[str, list[object]] = {}
    numbers: list[int] = []
    remaining = iter(values)
    for number, record in remaining:
        if not isinstance(record, dict):
            if not numbers:
                # A list of rows, or of single values, has a header like a sheet's.
                rest = [value for _, value in remaining]
                rows = [value if isinstance(value, list) else [value] for value in (record, *rest)]
                return frame_from_grid(rows, find_header(rows[:HEAD_ROWS], layout), layout, source)
            raise source.error(f"{quoted(record)} is not an object like the others. Correct or remove it.", number)
        if len(numbers) == layout.max_rows:
            raise source.error(limits.too_many_rows(layout.max_rows))
        if record.keys() != columns.keys():
            columns.update({key: [None] * len(numbers) for key in record if key not in columns})
            if len(columns) > _MAX_KEYS:
                raise source.error(f"the objects have over {_MAX_KEYS:,} keys. Give each the same ones.", number)
        for key, column in columns.items():
            column.append(record.get(key))
        numbers.append(number)
    index = pd.Index(numbers, dtype="int64")
    return pd.DataFrame({name: column_of(column, index) for name, column in columns.items()}, index=index)
