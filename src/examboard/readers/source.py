"""Open a user's file, unpack it if it is gzipped, and check its size before it is loaded."""

import gzip
import io
import mmap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

import numpy as np

from examboard.errors import InputError
from examboard.readers import limits

_CHUNK_BYTES = 2**20
# With neither a quote nor a line end, this much is more than a few cells at their limit.
_MAX_UNBROKEN_BYTES = 8 * limits.MAX_CELL_BYTES
# A gzip file up to this size is unpacked once, not for every pass.
_MAX_KEPT_BYTES = 64 * 2**20


@dataclass
class Source:
    """A file being read. It collects the notes for the user, and builds errors that name the file and row."""

    path: Path
    # Facts about the format for the user, such as "text", "semicolons" and "UTF-8".
    form: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # What an editor calls the place of a record: a row in a table, a line in JSON Lines.
    unit: str = "row"
    separator: str | None = None
    # The content, when reading it again is impossible (a pipe) or slow (gzip).
    _content: bytes | None = None

    def error(self, problem: str, row: int | None = None) -> InputError:
        place = "" if row is None else f", {self.unit} {row}"
        return InputError(f"{self.path}{place}: {problem}")

    def note(self, remark: str, row: int | None = None) -> None:
        text = remark if row is None else f"{self.unit} {row}: {remark}"
        if text not in self.notes:
            self.notes.append(text)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the unpacked bytes. Gzip is detected by its signature, since browsers unpack without renaming."""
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
        if self._content is None and self.path.is_fifo():
            self._content = self.path.read_bytes()
        return self.path.open("rb") if self._content is None else io.BytesIO(self._content)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def view(self) -> bytes | mmap.mmap:
        """Return the whole content, mapped into memory where possible, which saves copying a large file."""
        with self.open() as stream:
            if isinstance(stream, io.BufferedReader):
                with suppress(OSError):
                    return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            return stream.read()

    def chunks(self) -> Iterator[bytes]:
        """Yield the content a megabyte at a time. Refuse a gzip file that is too large, and cache a small one."""
        size = 0
        unpacked: list[bytes] = []
        with self.open() as stream:
            is_gzip = isinstance(stream, gzip.GzipFile)
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                if is_gzip and size > limits.MAX_UNPACKED_BYTES:
                    raise self.error(limits.LARGE_ARCHIVE)
                if is_gzip and size <= _MAX_KEPT_BYTES:
                    unpacked.append(chunk)
                elif unpacked:
                    unpacked.clear()
                    self._refuse_declared_size()
                yield chunk
        if is_gzip and size <= _MAX_KEPT_BYTES:
            self._content = b"".join(unpacked)

    def _refuse_declared_size(self) -> None:
        """Refuse a gzip file by the size in its trailer. That is modulo 4 GB, so a small figure proves nothing."""
        with self._open_packed() as packed:
            packed.seek(-4, io.SEEK_END)
            if int.from_bytes(packed.read(), "little") > limits.MAX_UNPACKED_BYTES:
                raise self.error(f"unless it is cut off, {limits.LARGE_ARCHIVE}")

    def count_lines(self) -> int:
        """Count the lines in bounded memory, refusing a file with too many or with an endless one."""
        lines = 1
        bytes_without_break = 0
        for chunk in self.chunks():
            ends = int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))) or chunk.count(b"\r")
            lines += ends
            bytes_without_break = 0 if ends or b'"' in chunk else bytes_without_break + len(chunk)
            if bytes_without_break > _MAX_UNBROKEN_BYTES:
                raise InputError(f"{self.path}, line {lines}: {limits.LONG_CELL}")
            if lines > limits.MAX_LINES:
                raise self.error(limits.too_many_rows(limits.MAX_LINES, "lines"))
        return lines
