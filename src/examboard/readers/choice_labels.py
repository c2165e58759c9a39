"""Convert the labels of choice items to the letter of the right option.

A label may be a letter, an option's text or a position, so a 2 may be the second option, the third, or the option
"2". Each interpretation is tried on every row, and one of them must fit the whole column.
"""

import re
import unicodedata
from collections.abc import Callable
from string import ascii_uppercase

from examboard.readers.choices import Options
from examboard.readers.layout import quoted
from examboard.readers.source import Source

_KEY = re.compile(r"(?:(?:option|choice|answer)[ _:]*)?[(\[]?([a-z]|\d{1,2})(?:\.0)?[)\].:]{0,2}", re.I | re.A)
_KEY_AND_TEXT = re.compile(r"\(?([A-Za-z])(?:[).:]| -)\s*(.+)", re.S)

FROM_ZERO = "positions counted from 0"
FROM_ONE = "positions counted from 1"
_LETTERS = "letters"
_OWN_KEYS = "the options' own keys"
_TEXT = "the text of the right option"


def _key(label: str) -> str:
    """Return the letter or number in a label such as `(b)` or `Option 2`, or an empty string."""
    match = _KEY.fullmatch(unicodedata.normalize("NFKC", label))
    return match[1].upper() if match else ""


def _by_letter(label: str, options: Options) -> int | None:
    """Find the option for a label such as `B`, or `B. wood` if the text agrees."""
    if (key := _key(label)).isalpha():
        return _within(ascii_uppercase.index(key), options)
    if both := _KEY_AND_TEXT.fullmatch(label):
        position = _within(ascii_uppercase.index(both[1].upper()), options)
        return (
            position
            if position is not None and unicodedata.normalize("NFC", options.texts[position]) == both[2]
            else None
        )
    return None


def _by_own_key(label: str, options: Options) -> int | None:
    key = _key(label) or label.upper()
    return options.keys.index(key) if key in options.keys else None


def _by_text(label: str, options: Options) -> int | None:
    """Find the option with the label's text, ignoring case, accents' form and a final stop if that leaves only one."""
    if label in options.texts:
        return options.texts.index(label)
    wanted, *texts = (unicodedata.normalize("NFC", t).strip().casefold().rstrip(".") for t in (label, *options.texts))
    alike = [n for n, text in enumerate(texts) if text == wanted]
    return alike[0] if len(alike) == 1 else None


def _by_position(first: int) -> Callable[[str, Options], int | None]:
    return lambda label, options: _within(int(key) - first, options) if (key := _key(label)).isdigit() else None


def _within(position: int, options: Options) -> int | None:
    return position if 0 <= position < len(options.texts) else None


_INTERPRETATIONS = {
    _LETTERS: _by_letter,
    _OWN_KEYS: _by_own_key,
    _TEXT: _by_text,
    FROM_ZERO: _by_position(0),
    FROM_ONE: _by_position(1),
}


def letters(items: dict[int, tuple[str, Options]], usual: str | None, source: Source) -> dict[int, str]:
    """Map each row to its letter. `usual` is the interpretation that this benchmark uses, and wins if it fits."""
    interpretations = {}
    for name, read in _INTERPRETATIONS.items():
        interpretations[name] = {row: read(label, options) for row, (label, options) in items.items()}
        if name == _LETTERS and None not in interpretations[name].values():
            break
    complete = {name: found for name, found in interpretations.items() if None not in found.values()}
    if _OWN_KEYS in complete:
        # Options named 1 to 4 say how positions are counted.
        complete = {name: found for name, found in complete.items() if name not in (FROM_ZERO, FROM_ONE)}
    if usual in complete:
        complete = {usual: complete[usual]}
    positions = _require_agreement(complete, items, source) if complete else _row_by_row(interpretations, items, source)
    return {row: ascii_uppercase[position or 0] for row, position in positions.items()}


def _require_agreement(
    complete: dict[str, dict[int, int | None]], items: dict[int, tuple[str, Options]], source: Source
) -> dict[int, int | None]:
    """Return the positions, or refuse the file if two interpretations fit every row but give different options."""
    (name, positions), *others = complete.items()
    for other_name, other in others:
        if (row := next((row for row in positions if positions[row] != other[row]), None)) is not None:
            one, another = (ascii_uppercase[each[row] or 0] for each in (positions, other))
            raise source.error(
                f"the label {quoted(items[row][0])} is ambiguous: it is option {one} if labels are {name}, "
                f"and {another} if they are {other_name}. Write the labels as letters.",
                row,
            )
    if name not in (_LETTERS, _OWN_KEYS):
        source.note(f"the labels of choice items were read as {name}.")
    return positions


def _row_by_row(
    interpretations: dict[str, dict[int, int | None]], items: dict[int, tuple[str, Options]], source: Source
) -> dict[int, int | None]:
    """Interpret a column that mixes letters and texts. A number that could be a position is refused."""
    positions = {}
    for row in items:
        position = next(
            (interpretations[n][row] for n in (_LETTERS, _OWN_KEYS) if interpretations[n][row] is not None), None
        )
        if position is None and interpretations[FROM_ZERO][row] is None and interpretations[FROM_ONE][row] is None:
            position = interpretations[_TEXT][row]
        positions[row] = position
    if None not in positions.values():
        return positions
    name = max(
        interpretations, key=lambda name: sum(position is not None for position in interpretations[name].values())
    )
    closest = interpretations[name] if name in (FROM_ZERO, FROM_ONE, _TEXT) else positions
    row = next(row for row, position in closest.items() if position is None)
    label, options = items[row]
    others = f", if labels are {name}" if name in (FROM_ZERO, FROM_ONE) else ""
    raise source.error(
        f"the label {quoted(label)} is not one of the {len(options.texts)} options{others}. "
        f"Give the letter of the one right option, A to {ascii_uppercase[len(options.texts) - 1]}.",
        row,
    )
