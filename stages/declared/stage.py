"""How a stage is declared."""

from dataclasses import dataclass
from pathlib import Path

STAMP = "stamp"

CALLING = ("models", "accept_gaps", "brief", "prompts")
WRITING = (*CALLING, "language", "seed")
SITTING = (*CALLING, "language", "sitting", "sources", "retrieved_passages")
ITEMS_TABLE, PASSAGES_TABLE, ANSWERS_TABLE = "labels/items", "topics/passages", "answers/answers"
RUBRIC_TABLE, SCORES_TABLE = "rubric/rubric", "scores/scores"


@dataclass(frozen=True)
class Stage:
    name: str
    does: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    # Inputs and outputs that are no tables, by their paths.
    reads_files: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    makes_calls: bool = True

    @property
    def tables(self) -> list[str]:
        return [f"{self.name}/{table}" for table in (*self.writes, *(["calls"] if self.makes_calls else []))]

    @property
    def checks(self) -> Path:
        return Path("data", self.name, "checks.json")

    @property
    def after(self) -> list[str]:
        return [STAMP, *sorted({table.split("/")[0] for table in self.reads})]
