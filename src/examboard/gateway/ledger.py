"""What an edition has spent. It has a file of its own, so that it outlives a damaged cache.

A call's worst case is written down before it is sent, and replaced by its cost once that is known. A call lost
in a crash therefore stays counted at its worst.
"""

import asyncio
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from examboard.errors import ExamboardError
from examboard.gateway.calls import ModelStopped
from examboard.gateway.database import connect, is_damage, unusable
from examboard.migrations import Migrations
from examboard.progress import dollars

MIGRATIONS: Migrations[sqlite3.Connection] = ()
_TABLES = """
CREATE TABLE spend (entry INTEGER PRIMARY KEY, call_id TEXT NOT NULL, dollars REAL NOT NULL);
CREATE INDEX by_call ON spend (call_id);
CREATE TABLE total (dollars REAL NOT NULL);
INSERT INTO total VALUES (0);
CREATE TRIGGER added AFTER INSERT ON spend BEGIN UPDATE total SET dollars = dollars + new.dollars; END;
CREATE TRIGGER settled AFTER UPDATE ON spend BEGIN UPDATE total SET dollars = dollars + new.dollars - old.dollars; END;
"""


class BudgetSpent(ExamboardError):
    pass


class Ledger:
    def __init__(self, path: Path, budget: float | None) -> None:
        self._path, self.budget = path, budget
        self.billed_beyond_caps = 0.0
        self._reserved: dict[int, float] = {}
        self._settled = asyncio.Event()
        with self._explained():
            self._database = connect(path, _TABLES, MIGRATIONS)

    @property
    def spent(self) -> float:
        with self._explained():
            return round(float(self._database.execute("SELECT dollars FROM total").fetchone()[0]), 10) + 0.0

    def adopt(self, calls: Iterable[tuple[str, float]]) -> None:
        """Count recorded calls that were paid for in another clone, or before their price was known."""
        with self._explained(), self._database:
            self._database.executemany(
                "INSERT INTO spend (call_id, dollars) SELECT ?1, ?2 "
                "WHERE NOT EXISTS (SELECT 1 FROM spend WHERE call_id = ?1)",
                calls,
            )

    def restart(self) -> None:
        """For a new edition. The old calls stay listed, so that they are not adopted again."""
        with self._explained(), self._database:
            self._database.execute("UPDATE spend SET dollars = 0")
            self._database.execute("UPDATE total SET dollars = 0")

    async def reserve(self, call_id: str, worst: float) -> int:
        """Waits while calls in flight may yet leave room, since most cost far less than their worst."""
        while True:
            with self._explained(), self._database:
                added = self._database.execute(
                    "INSERT INTO spend (call_id, dollars) "
                    "SELECT ?1, ?2 FROM total WHERE ?3 IS NULL OR dollars + ?2 <= ?3",
                    (call_id, worst, self.budget),
                )
            if added.rowcount and added.lastrowid:
                self._reserved[added.lastrowid] = worst
                return added.lastrowid
            if not self._reserved:
                raise ModelStopped(
                    BudgetSpent(
                        f"The budget of {dollars(self.budget)} is reached: {dollars(self.spent)} is spent, and the "
                        f"next call could cost {dollars(worst)}."
                    )
                )
            self._settled.clear()
            await self._settled.wait()

    def settle(self, entry: int, cost: float | None) -> None:
        """An unknown cost stays at its worst."""
        worst = self._reserved.pop(entry)
        self._settled.set()
        if cost is not None:
            self.billed_beyond_caps += max(0.0, cost - worst)
            with self._explained(), self._database:
                self._database.execute("UPDATE spend SET dollars = ? WHERE entry = ?", (cost, entry))

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if not is_damage(error):
                raise unusable(self._path, error) from error
            raise ExamboardError(
                f"{self._path}, the record of what was spent, is damaged.\n"
                "Delete it to count again from the recorded calls, which leave out those of unfinished stages."
            ) from error
