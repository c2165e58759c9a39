"""Convert the value of one cell to text."""

import datetime
import json
import math
import re
from decimal import Decimal

SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!)"
# The start of a cell that a spreadsheet would run. Apostrophes in front count too, so that the CSV writer
# always adds one and the reader always removes one.
FORMULA_START = r"'*(?:[\t\r]|\s*[=+\-@])"
_SIGNED_NUMBER = re.compile(r"[+-]\d[\d.,/]*(?:[eE][+-]?\d+)?%?|-", re.ASCII)
# The indent of a first line that has another after it. One space is more likely a slip.
_INDENT = re.compile(r"(?:\s*\n)?+(\t[ \t]*+| [ \t]++)\S[^\n]*+\n\s*+\S")


def looks_like_formula(text: str) -> bool:
    """Whether the CSV writer puts an apostrophe in front of this text."""
    return bool(re.match(FORMULA_START, text)) and not _SIGNED_NUMBER.fullmatch(text)


def as_text(cell: object) -> str:
    """Return a value as a spreadsheet would show it. Lists and objects become JSON, and None becomes blank."""
    match cell:
        case str():
            return cell
        case None:
            return ""
        case bool():
            return str(cell)
        case float():
            return _float_text(cell)
        case datetime.datetime() if cell.time() == datetime.time() and cell.tzinfo is None:
            return cell.date().isoformat()
        case bytes():
            return cell.decode(errors="replace")
        case list() | dict():
            return json.dumps(cell, ensure_ascii=False, default=as_text)
        case _:
            return str(cell)


def _float_text(number: float) -> str:
    """Format a float without a trailing `.0`, and without an exponent unless it is extreme."""
    if not math.isfinite(number):
        return "" if math.isnan(number) else str(number)
    if number.is_integer() and abs(number) <= 2**53:
        return str(int(number))
    # Fifteen digits are what a spreadsheet shows: 0.1 + 0.2 is 0.3.
    rounded = f"{number:.15g}"
    return format(Decimal(rounded), "f") if 1e-20 < abs(number) < 1e21 else rounded


def without_surrogates(text: str) -> str:
    """Replace each half of a surrogate pair, which JSON allows and UTF-8 does not, with U+FFFD."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def as_written(text: str) -> str:
    """Return a text for a candidate. Only line ends and the space around it change, and code keeps its first indent."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    indented = _INDENT.match(text)
    return (indented[1] if indented else "") + text.strip()
