"""Every reply, committed to SQLite as it arrives."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from examboard.errors import ExamboardError
from examboard.gateway.calls import Reply

FORMAT_VERSION = 1


class ReplyCache:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._db = sqlite3.connect(path, timeout=60)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise ExamboardError(f"{path} was written by a newer examboard. Upgrade to use it.")
            self._db.executescript(f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS replies (call_id TEXT PRIMARY KEY, reply TEXT NOT NULL);
                PRAGMA user_version = {FORMAT_VERSION};
            """)

    def get(self, call_id: str) -> Reply | None:
        with self._explained():
            row = self._db.execute("SELECT reply FROM replies WHERE call_id = ?", (call_id,)).fetchone()
        return Reply.from_json(row[0]) if row else None

    def commit(self, call_id: str, reply: Reply) -> Reply:
        """Returns the stored reply, which is another run's if that one got there first."""
        with self._explained(), self._db:
            added = self._db.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", (call_id, reply.as_json()))
        return reply if added.rowcount else self.get(call_id) or reply

    def refill(self, calls: Iterable[tuple[str, Reply]]) -> None:
        """Recorded calls win over cached ones, because the published tables were made from them."""
        with self._explained(), self._db:
            self._db.executemany(
                "INSERT INTO replies VALUES (?, ?) ON CONFLICT (call_id) "
                "DO UPDATE SET reply = excluded.reply WHERE reply != excluded.reply",
                ((call_id, reply.as_json()) for call_id, reply in calls),
            )

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise ExamboardError(
                f"The reply cache {self.path} cannot be used: {error}.\n"
                "If the disk is full, make room. If the file is damaged, move it away: "
                "the recorded calls refill it."
            ) from error
