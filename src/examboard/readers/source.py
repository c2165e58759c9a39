"""A user's file as bytes: opened, unpacked and sized up before any of it is kept in memory."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from examboard.errors import InputError
from examboard.readers import limits

# Over 1 MB of text even in UTF-32.
_CHUNK_BYTES = 5 * 2**20


@dataclass
class Source:
    """One file, with what has been learnt about it so far for the user to see."""

    path: Path
    form: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What an editor calls the place of a record: a row in a table, a line in JSON Lines.
    unit: str = "row"
    separator: str | None = None
    _piped: bytes | None = None

    def error(self, problem: str, row: int | None = None) -> InputError:
        place = "" if row is None else f", {self.unit} {row}"
        return InputError(f"{self.path}{place}: {problem}")

    def note(self, remark: str, row: int | None = None) -> None:
        text = remark if row is None else f"{self.unit} {row}: {remark}"
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. Gzip is known by its signature, since browsers unpack without renaming."""
        try:
            with self._open_packed() as packed:
                is_gzip = packed.read(2) == b"\x1f\x8b"
                packed.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=packed)) if is_gzip else packed
        except FileNotFoundError:
            raise self.error("there is no such file. Check the path.") from None
        except IsADirectoryError:
            raise self.error("this is a folder. Name one of the files in it.") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.error("the gzip file is damaged or cut off. Copy or download it again.") from None
        except OSError as error:
            raise self.error(f"it cannot be read ({error.strerror or error}).") from None

    def _open_packed(self) -> IO[bytes]:
        if self._piped is None and self.path.is_fifo():
            self._piped = self.path.read_bytes()
        return self.path.open("rb") if self._piped is None else io.BytesIO(self._piped)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def chunks(self) -> Iterator[bytes]:
        """The content a few megabytes at a time, up to the limit on unpacked size."""
        size = 0
        with self.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                if size > limits.MAX_UNPACKED_BYTES and isinstance(stream, gzip.GzipFile):
                    raise self.error(limits.LARGE_ARCHIVE)
                yield chunk

    def count_lines(self) -> int:
        """Pass over a text file in constant memory, refusing what is plainly over the limits."""
        lines = 1
        for chunk in self.chunks():
            ends = chunk.count(b"\n") or chunk.count(b"\r")
            if not ends and len(chunk) == _CHUNK_BYTES and b'"' not in chunk:
                raise InputError(f"{self.path}, line {lines}: {limits.LONG_CELL}")
            lines += ends
        return lines
