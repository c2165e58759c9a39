"""The reply cache: every reply, committed to SQLite as it arrives."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from examboard.gateway.calls import Reply
from examboard.gateway.database import connect, is_damage, unusable
from examboard.migrations import Migrations
from examboard.progress import note
from examboard.vocabulary import Status

Result = TypeVar("Result")
Recorded = Callable[[], Iterable[tuple[str, Reply]]]

FILE_NAME = "replies.sqlite"
MIGRATIONS: Migrations[sqlite3.Connection] = ()
# SQLite does not notice a changed byte inside a value, so each row has a checksum.
_TABLES = "CREATE TABLE replies (call_id TEXT PRIMARY KEY, reply BLOB NOT NULL, checksum INTEGER NOT NULL);"
_INSERT = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?)"
_REPLACE = (
    "INSERT INTO replies VALUES (?, ?, ?) ON CONFLICT (call_id) DO UPDATE "
    "SET reply = excluded.reply, checksum = excluded.checksum WHERE checksum != excluded.checksum"
)


class _BadChecksum(Exception):
    pass


def _row(call_id: str, reply: Reply) -> tuple[str, bytes, int]:
    content = reply.as_json().encode()
    return call_id, content, zlib.crc32(content)


class ReplyCache:
    """`recorded` gives the calls that a stage published. They fill the cache now, and again if it is damaged."""

    def __init__(self, path: Path, recorded: Recorded = tuple) -> None:
        self._path, self._recorded = path, recorded
        self._database: sqlite3.Connection | None = None
        self._using(lambda _: None)

    def __len__(self) -> int:
        return int(self._using(lambda database: database.execute("SELECT count(*) FROM replies").fetchone()[0]))

    def get(self, call_id: str) -> Reply | None:
        def read(database: sqlite3.Connection) -> Reply | None:
            row = database.execute("SELECT reply, checksum FROM replies WHERE call_id = ?", (call_id,)).fetchone()
            if row and not _is_intact(*row):
                raise _BadChecksum
            return Reply.from_json(row[0]) if row else None

        return self._using(read)

    def commit(self, call_id: str, reply: Reply, *, replace: bool = False) -> Reply:
        """Store a reply and return what is stored, which is another run's if that one got there first."""

        def write(database: sqlite3.Connection) -> int:
            with database:
                return database.execute(_REPLACE if replace else _INSERT, _row(call_id, reply)).rowcount

        return reply if self._using(write) else self.get(call_id) or reply

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _using(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            try:
                return action(self._database or self._open())
            except (sqlite3.Error, _BadChecksum) as error:
                if isinstance(error, sqlite3.Error) and not is_damage(error):
                    raise
                return action(self._open(_salvaged(self._set_aside())))
        except sqlite3.Error as error:
            raise unusable(self._path, error) from error

    def _open(self, salvaged: Iterable[tuple[str, bytes, int]] = ()) -> sqlite3.Connection:
        self._database = connect(self._path, _TABLES, MIGRATIONS)
        with self._database:
            self._database.executemany(_INSERT, salvaged)
            for call_id, reply in self._recorded():
                # Recorded calls win, because the published tables were made from them. A failure may since have
                # been made good.
                self._database.execute(_INSERT if reply.status is Status.FAILED else _REPLACE, _row(call_id, reply))
        return self._database

    def _set_aside(self) -> Path:
        self.close()
        aside = next(path for n in count(1) if not (path := Path(f"{self._path}.damaged-{n}")).exists())
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{self._path}{suffix}").rename(f"{aside}{suffix}")
        note(f"Warning: the reply cache was damaged, and is now {aside}. Its sound rows and recorded calls refill it.")
        return aside


def _is_intact(content: object, checksum: int) -> bool:
    return isinstance(content, bytes) and zlib.crc32(content) == checksum


def _salvaged(path: Path) -> Iterator[tuple[str, bytes, int]]:
    """The intact rows of a damaged file. It is read from both ends, since a scan stops at the first bad page."""
    for direction in ("ASC", "DESC"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as damaged:
            # This lets SQLite open a file that is shorter than its header says.
            damaged.execute("PRAGMA writable_schema = ON")
            rows = damaged.execute(f"SELECT call_id, reply, checksum FROM replies ORDER BY rowid {direction}")
            yield from (row for row in rows if _is_intact(*row[1:]))
