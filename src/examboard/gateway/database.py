"""Opening the SQLite files that several runs may share."""

import sqlite3
from pathlib import Path

from filelock import FileLock

from examboard.errors import ExamboardError
from examboard.migrations import Migrations, current_version, migrate


def connect(path: Path, tables: str, migrations: Migrations[sqlite3.Connection]) -> sqlite3.Connection:
    """Open the file. A new one gets `tables`, which are those of version 1, and then any file is migrated."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Switching a new file to WAL does not wait for another process that is doing the same.
    with FileLock(f"{path}.lock"):
        database = sqlite3.connect(path, timeout=60, isolation_level="IMMEDIATE")
        try:
            (stored,) = database.execute("PRAGMA user_version").fetchone()
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            if not stored:
                database.executescript(f"BEGIN; {tables} PRAGMA user_version = 1; COMMIT;")
            if max(stored, 1) != current_version(migrations):
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    migrate(database, stored, migrations, path)
                    database.execute(f"PRAGMA user_version = {current_version(migrations)}")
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
