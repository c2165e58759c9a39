"""Read the options of choice items from one cell, from several columns, or from the end of the question."""

import ast
import json
import re
import statistics
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from string import ascii_uppercase

from examboard.readers.cells import as_text, as_written
from examboard.readers.layout import plain_name, quoted
from examboard.readers.table import Table

_OPTION_COLUMN = re.compile(r"(option|choice|answer|alternative|ending|opt|op|ans|)s?([a-z]|\d\d?)")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_MARKER = re.compile(r"(?:^|(?<=[\s;|,]))(?:\(([A-Za-z1-9])\)\s*|([A-Za-z])(?:[.:]\s+|\)\s*))")
_NO_OPTIONS = {"-", "n/a", "nan", "none", "null"}
_SEPARATORS = ("\n", "|", ";", "、", ", ", ",")


@dataclass(frozen=True)
class Options:
    texts: tuple[str, ...] = ()
    # What the file calls each option, where it says: ARC has both A to D and 1 to 4.
    keys: tuple[str, ...] = ()


def read_options(table: Table) -> list[Options]:
    """Return each row's options, which are empty if it has none."""
    if "choices" not in table:
        return _from_columns(table)
    rows = table.cells.index.tolist()
    cells = [decode(cell) for cell in table.raw("choices").tolist()]
    cells = [None if isinstance(cell, str) and cell.casefold() in _NO_OPTIONS else cell for cell in cells]
    unmarked = {
        row: cell
        for row, cell in zip(rows, cells, strict=True)
        if isinstance(cell, str) and cell and not _split_marked(cell)
    }
    separator = _separator(list(unmarked.values()))
    if separator and "," in separator:
        _refuse_uneven_commas(unmarked, separator, table)
    options = []
    for row, cell, keys in zip(rows, cells, table.raw("choice_keys").tolist(), strict=True):
        if isinstance(cell, str) and cell:
            options.append(_from_text(cell, separator, row, table))
        else:
            options.append(_from_value({"text": cell, "label": decode(keys)} if keys and cell else cell, row, table))
    return _without_markers(options, table)


def decode(cell: object) -> object:
    """Parse a list or dict that JSON, Python or NumPy saved as text. Return other text trimmed."""
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    if text[:1] + text[-1:] not in ("[]", "{}", "()"):
        return text
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        pass
    # NumPy prints array(['a', 'b'], dtype=object), or ['a' 'b'], which Python would read as ['ab'].
    literal = re.sub(
        rf"({_STRING})(\s+(?=['\"]))?|array(?=\()|,\s*dtype=[\w<']+",
        lambda match: (match[1] or "") + ("," if match[2] else ""),
        text,
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(literal)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    if isinstance(value, tuple):
        return list(value)
    return value if isinstance(value, list | dict) else text


def _from_value(value: object, row: int, table: Table) -> Options:
    """Read options from a list of texts, a list of `{label, text}`, a dict by key, or two parallel lists."""
    texts, keys = value, None
    if isinstance(value, dict):
        texts, keys = (value["text"], value.get("label")) if "text" in value else (list(value.values()), list(value))
    if isinstance(texts, list) and texts and all(isinstance(each, dict) and "text" in each for each in texts):
        texts, keys = [each["text"] for each in texts], [each.get("label") for each in texts]
    if not isinstance(texts, list) or any(isinstance(each, list | dict) for each in texts):
        if as_text(value) == "":
            return Options()
        raise table.source.error(f'the choices {quoted(value)} are not a list. Write ["first", "second"].', row)
    options = [as_written(as_text(each)) for each in texts]
    if not isinstance(keys, list) or len(keys) != len(options) or None in keys:
        return Options(_without_padding(options))
    pairs = list(zip((as_text(key).strip().upper() for key in keys), options, strict=True))
    if all(len(key) == 1 for key, _ in pairs):
        pairs.sort()  # The keys of a JSON object may come in any order.
    kept = _without_padding([text for _, text in pairs])
    return Options(kept, tuple(key for key, _ in pairs[: len(kept)]))


def _separator(cells: Sequence[str]) -> str | None:
    """Return the first of `_SEPARATORS` that occurs in every cell."""
    return next((each for each in _SEPARATORS if all(each in cell for cell in cells)), None)


def _refuse_uneven_commas(cells: dict[int, str], comma: str, table: Table) -> None:
    """Refuse a cell with more commas than most: a comma inside an option would shift the later letters."""
    counts = {row: cell.count(comma) + 1 for row, cell in cells.items()}
    usual = statistics.mode(counts.values())
    for row, count in counts.items():
        if count > usual:
            raise table.source.error(
                f"commas divide these choices into {count}, and most others into {usual}. "
                "An option may hold a comma, so separate them with | instead.",
                row,
            )


def _from_text(cell: str, separator: str | None, row: int, table: Table) -> Options:
    """Split a cell into options, at markers such as `A)` or else at the column's separator."""
    if marked := _split_marked(cell):
        return marked
    # One odd cell must not hide the separator of the others, or the message would blame the wrong row.
    separator = separator or _separator([cell])
    if separator is None or (cell[0] == "[" and cell[1:2] in "\"'"):
        raise table.source.error(
            f'the choices {quoted(cell)} cannot be told apart. Write ["first", "second"], or first|second.',
            row,
        )
    table.source.note(f"the choices were split at {separator!r}.")
    is_bracketed = cell[0] + cell[-1] == "[]" and cell.count("[") == 1
    parts = [as_written(part) for part in (cell[1:-1] if is_bracketed else cell).split(separator)]
    return Options(_without_padding([part for part in parts if part or separator != "\n"]))


def _split_marked(cell: str) -> Options | None:
    """Return the options if the cell is nothing but marked options, such as `A) tin B) wood`."""
    stem, options = split_inline(cell)
    return options if options.texts and not stem else None


def split_inline(text: str) -> tuple[str, Options]:
    """Split text into a question and the options that follow it, marked `A.`, `b)` or `(1)` in order."""
    sequence: list[re.Match[str]] = []
    best = sequence
    for marker in _MARKER.finditer(text):
        key = _marker_key(marker)
        if sequence and bool(marker[1]) == bool(sequence[0][1]) and ord(key) == ord(_marker_key(sequence[-1])) + 1:
            sequence.append(marker)
        elif key in "A1":
            sequence = [marker]
        best = sequence if len(sequence) >= 2 else best
    if len(best) < 2:
        return text, Options()
    ends = [marker.start() for marker in best[1:]] + [len(text)]
    texts = tuple(as_written(text[marker.end() : end]).rstrip(" ;|,") for marker, end in zip(best, ends, strict=True))
    return text[: best[0].start()].strip(), Options(texts, tuple(map(_marker_key, best)))


def _marker_key(marker: re.Match[str]) -> str:
    return (marker[1] or marker[2]).upper()


def _from_columns(table: Table) -> list[Options]:
    """Read options from columns such as A, B, C or `option 1`, `option 2`, in the order of their names."""
    groups: dict[str, dict[str, str]] = {}
    for header in table.unused():
        if (match := _OPTION_COLUMN.fullmatch(plain_name(header))) and (match[1] or match[2].isalpha()):
            groups.setdefault(match[1] + str(match[2].isdigit()), {})[match[2].upper()] = header
    for headers in sorted(groups.values(), key=len, reverse=True):
        first = "0" if "0" in headers else "1" if "1" in headers else "A"
        order = ascii_uppercase if first == "A" else [str(n) for n in range(int(first), 100)]
        keys = list(takewhile(headers.__contains__, order))
        if len(keys) >= 2:
            later = order[len(keys) :]
            if len(later) > 1 and later[1] in headers:
                raise table.source.error(f"the column of option {later[0]} is missing. Add it, or rename the rest.")
            table.headers |= {f"option {key}": headers[key] for key in keys}
            rows = zip(
                *([as_written(as_text(cell)) for cell in table.cells[headers[key]].tolist()] for key in keys),
                strict=True,
            )
            options = [Options(texts, tuple(keys[: len(texts)])) for texts in map(_without_padding, rows)]
            return _without_markers(options, table)
    return [Options()] * len(table.cells)


def _without_padding(texts: Sequence[str]) -> tuple[str, ...]:
    """Drop the blank options at the end."""
    width = len(texts)
    while width and not texts[width - 1]:
        width -= 1
    return tuple(texts[:width])


def _without_markers(all_options: list[Options], table: Table) -> list[Options]:
    """Remove `A.`, `B.` from the options, but only if every item has them, since `B. subtilis` is an answer."""
    stripped = []
    for options in all_options:
        texts = []
        for letter, text in zip(ascii_uppercase, options.texts, strict=False):
            marker = _MARKER.match(text)
            if not marker or _marker_key(marker) != letter or marker.end() == len(text):
                return all_options
            texts.append(text[marker.end() :])
        stripped.append(Options((*texts, *options.texts[len(texts) :]), options.keys))
    if stripped != all_options:
        table.source.note("the letter in front of each option was taken off.")
    return stripped
