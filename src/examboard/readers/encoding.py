"""Finding the encoding of a text file."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from examboard.errors import InputError
from examboard.readers.code_pages import likeliest_code_page
from examboard.readers.source import Source

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
UTF8 = "utf-8-sig"
_SAMPLE_BYTES = 200_000
_REMEDY = 'Save it as UTF-8 (in Excel, "CSV UTF-8").'


def find_encoding(source: Source) -> str:
    head = source.head(4096)
    encoding = wide_encoding(head)
    if encoding is None:
        if len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head)) > max(4, len(head) / 20):
            raise source.error("this is not a table. Use CSV, TSV, XLSX, JSON, JSON Lines or Parquet.")
        encoding = UTF8 if _first_bad_line(source, UTF8) is None else _code_page(source)
    if encoding != UTF8 and (line := _first_bad_line(source, encoding)):
        raise InputError(f"{source.path}, line {line}: the text is not valid {encoding}. {_REMEDY}")
    return encoding


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32 by its mark, or UTF-16 by the zero bytes that pad ASCII."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 16 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


@contextmanager
def open_text(source: Source, encoding: str) -> Iterator[IO[str]]:
    """The text, with every kind of line end read as a line feed."""
    with source.open() as stream, io.TextIOWrapper(stream, encoding) as text:
        yield text


def _first_bad_line(source: Source, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder("utf-8" if encoding == UTF8 else encoding)()
    try:
        for chunk in source.chunks():
            if encoding != UTF8 or not chunk.isascii() or decoder.getstate()[0]:
                decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        with source.open() as stream, io.TextIOWrapper(stream, encoding, errors="replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return None


def _code_page(source: Source) -> str:
    sample = _lines_beyond_ascii(source)
    as_utf8 = sample.decode(errors="replace")
    damaged = as_utf8.count("\ufffd")
    intact = len(re.findall(r"[^\x00-\x7f]", as_utf8)) - damaged
    # Text in a code page is seldom valid UTF-8 by chance, so this is UTF-8 with something else pasted in.
    mixed = intact > 2 * damaged or any(_is_wordy_utf8(line) for line in sample.splitlines())
    encoding = None if mixed or source.head(3) == codecs.BOM_UTF8 else likeliest_code_page(sample)
    if encoding is None:
        line = _first_bad_line(source, UTF8)
        raise InputError(
            f"{source.path}, line {line}: the text is neither UTF-8 nor all in one other encoding. {_REMEDY}"
        )
    words = re.findall(r"\w{0,12}[^\x00-\x7f]\w{0,12}", sample.decode(encoding, errors="replace"))
    example = " ".join(list(dict.fromkeys(words))[:3])
    source.note(f'the text is not UTF-8 and was read as {encoding}. If "{example}" is wrong: {_REMEDY}')
    return encoding


def _is_wordy_utf8(line: bytes) -> bool:
    """Whether a line is valid UTF-8 with an accented Latin letter or a curly quote inside a word."""
    text = line.decode(errors="replace")
    return "\ufffd" not in text and bool(re.search(r"[A-Za-z][À-ÿ’]+[a-z]", text))


def _lines_beyond_ascii(source: Source) -> bytes:
    """The evidence for an encoding, undiluted by the ASCII that most of a file may be."""
    sample = bytearray()
    with source.open() as stream:
        for line in stream:
            if not line.isascii():
                sample += line
            if len(sample) > _SAMPLE_BYTES:
                break
    return bytes(sample)
