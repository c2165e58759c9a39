"""The sizes beyond which a file is refused, and the messages that say so."""

MAX_MODELS = 200
MAX_ITEMS = 1_000_000
MAX_SCORE_ROWS = 20_000_000
# Blank or not. It keeps a file of nothing but line ends from filling the memory.
MAX_LINES = 100_000_000
MAX_CELL_BYTES = 2**20
MAX_UNPACKED_BYTES = 2 * 10**9
# A sheet is read as one rectangle, so a stray far cell costs as much as a full sheet.
MAX_SHEET_CELLS = 50_000_000

LONG_CELL = "a cell holds more than the limit of 1 MB. Shorten it, or look for a quote that is never closed."
LARGE_ARCHIVE = "it unpacks to more than the limit of 2 GB. Split it into smaller files."


def too_many_rows(limit: int, what: str = "rows") -> str:
    return f"it has more than the limit of {limit:,} {what}. Split it into smaller files."
