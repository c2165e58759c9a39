"""One cell as the text that its author saw."""

import datetime
import json
import math
import re
import unicodedata
from decimal import Decimal

SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!)"
# The start of a cell that a spreadsheet would run. Apostrophes in front count too, so that the CSV writer
# always adds one and the reader always removes one.
FORMULA_START = r"'*(?:[\t\r]|\s*[=+\-@])"
_SIGNED_NUMBER = re.compile(r"[+-]\d[\d.,/]*(?:[eE][+-]?\d+)?%?|-", re.ASCII)


def looks_like_formula(text: str) -> bool:
    """Whether the CSV writer puts an apostrophe in front of this text."""
    return bool(re.match(FORMULA_START, text)) and not _SIGNED_NUMBER.fullmatch(text)


def as_text(cell: object) -> str:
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
    if not math.isfinite(number):
        return "" if math.isnan(number) else str(number)
    if number.is_integer() and abs(number) <= 2**53:
        return str(int(number))
    # Fifteen digits are what a spreadsheet shows: 0.1 + 0.2 is 0.3.
    rounded = f"{number:.15g}"
    return format(Decimal(rounded), "f") if 1e-20 < abs(number) < 1e21 else rounded


def without_surrogates(text: str) -> str:
    """Half an emoji, which JSON can spell and UTF-8 cannot, becomes the replacement character."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def tidy(text: str) -> str:
    """Text that is the same however the file was saved: trimmed, composed, with plain line ends."""
    return unicodedata.normalize("NFC", text.strip().replace("\r\n", "\n").replace("\r", "\n"))
