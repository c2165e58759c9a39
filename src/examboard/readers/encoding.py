"""Find the encoding of a user's text file, and read the file in it."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from examboard.errors import InputError
from examboard.readers.source import Source

UTF8 = "utf-8-sig"
_WIDE_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
# DOS's cp850 is left out, because chardet mistakes many cp1252 files for it.
_LATIN_PAGES = ("cp1252", "cp1250", "cp1254", "cp1257", "mac_roman")
_OTHER_ALPHABETS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8_r", "cp866")
_EAST_ASIAN_PAGES = ("cp932", "euc_jp", "gb18030", "cp949", "cp950")
# chardet reports these under another name, or as a close relative that decodes a few characters differently.
_CODEC_NAMES = {"mac-roman": "mac_roman", "koi8-r": "koi8_r", "big5hkscs": "cp950", "euc_jis_2004": "euc_jp"}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_SAMPLE_BYTES = 200_000
_REMEDY = 'Save it as UTF-8 (in Excel, "CSV UTF-8").'


def read_text(path: Path) -> str:
    """Read a whole text file in whatever encoding it has. Every line end becomes a line feed."""
    source = Source(path)
    with open_text(source, find_encoding(source)) as text:
        return text.read()


@contextmanager
def open_text(source: Source, encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
    """Open the file as text. Every line end becomes a line feed."""
    with source.open() as stream, io.TextIOWrapper(stream, encoding, errors) as text:
        yield text


def find_encoding(source: Source) -> str:
    """Return an encoding that decodes the whole file, or refuse the file."""
    head = source.head(4096)
    is_binary = len(_CONTROL_BYTE.findall(head)) > max(4, len(head) / 20)
    if not is_binary and _first_bad_line(source, UTF8) is None:
        return UTF8
    encoding = _detect(head, _WIDE_ENCODINGS)
    if is_binary and not encoding:
        raise source.error("this is not a table. Use CSV, TSV, XLSX, JSON, JSON Lines or Parquet.")
    encoding = encoding or _guess_code_page(source)
    if line := _first_bad_line(source, encoding):
        raise InputError(f"{source.path}, line {line}: the text is not valid {encoding}. {_REMEDY}")
    return encoding


def _detect(sample: bytes, encodings: tuple[str, ...]) -> str | None:
    """Ask chardet for the likeliest of `encodings`. A close call goes to cp1252, which is by far the commonest."""
    import chardet

    guesses = chardet.detect_all(
        sample, max_bytes=len(sample), include_encodings=encodings, no_match_encoding=None, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * (1.2 if guess["encoding"] == "cp1252" else 1))
    return best["encoding"] and _CODEC_NAMES.get(best["encoding"], best["encoding"])


def _first_bad_line(source: Source, encoding: str) -> int | None:
    """Return the number of the first line that `encoding` cannot decode, if there is one."""
    try:
        for _ in codecs.iterdecode(source.chunks(), "utf-8" if encoding == UTF8 else encoding):
            pass
    except UnicodeError:
        with open_text(source, encoding, errors="replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return None


def _guess_code_page(source: Source) -> str:
    """Guess the encoding of a file that is not Unicode, and add a note with some words to check."""
    sample = _non_ascii_lines(source)
    # In other scripts whole words are non-ASCII. Without this test, a few accents can pass for Cyrillic.
    has_non_ascii_words = re.search(rb"[\x80-\xff]{3}", sample)
    pages = _LATIN_PAGES + _OTHER_ALPHABETS + _EAST_ASIAN_PAGES if has_non_ascii_words else _LATIN_PAGES
    encoding = _detect(sample, pages)
    if encoding is None or source.head(3) == codecs.BOM_UTF8 or _is_partly_utf8(sample):
        place = f"{source.path}, line {_first_bad_line(source, UTF8)}"
        raise InputError(f"{place}: the text is neither UTF-8 nor all in one other encoding. {_REMEDY}")
    words = re.findall(r"\w{0,12}[^\x00-\x7f]\w{0,12}", sample.decode(encoding, errors="replace"))
    example = " ".join(list(dict.fromkeys(words))[:3])
    source.note(f'the text is not UTF-8 and was read as {encoding}. If "{example}" is wrong: {_REMEDY}')
    return encoding


def _is_partly_utf8(sample: bytes) -> bool:
    """Whether this is UTF-8 with other text pasted in. Text in a code page is seldom valid UTF-8 by chance."""
    text = sample.decode(errors="replace")
    damaged = text.count("\ufffd")
    intact = len(re.findall(r"[^\x00-\x7f]", text)) - damaged
    valid_lines = [line for line in text.split("\n") if "\ufffd" not in line]
    return intact > 2 * damaged or any(re.search(r"[A-Za-z][À-ÿ’]+[a-z]", line) for line in valid_lines)


def _non_ascii_lines(source: Source) -> bytes:
    """Collect the first lines that are not pure ASCII. Given the rest too, chardet would judge by the English."""
    sample = bytearray(b"\n")  # A first cell such as ID3 would be taken for the signature of a binary format.
    with open_text(source, "latin-1") as text:
        for line in text:
            if not line.isascii():
                sample += line.encode("latin-1")
            if len(sample) > _SAMPLE_BYTES:
                break
    return _CONTROL_BYTE.sub(b"", sample)
