"""Opening the SQLite files that several runs may share."""

import sqlite3
from pathlib import Path

from filelock import FileLock

from examboard.errors import ExamboardError


def connect(path: Path, version: int, tables: str) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Switching a new file to WAL does not wait for another process that is doing the same.
    with FileLock(f"{path}.lock"):
        database = sqlite3.connect(path, timeout=60, isolation_level="IMMEDIATE")
        try:
            (stored,) = database.execute("PRAGMA user_version").fetchone()
            if stored > version:
                raise ExamboardError(f"{path} was written by a newer examboard. Upgrade to use it.")
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            if not stored:
                database.executescript(f"BEGIN; {tables} PRAGMA user_version = {version}; COMMIT;")
        except BaseException:
            database.close()
            raise
    return database


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def unusable(path: Path, error: sqlite3.Error) -> ExamboardError:
    return ExamboardError(
        f"{path} cannot be written: {error}.\nIf the disk is full, make room and run again. Earlier replies are kept."
    )
