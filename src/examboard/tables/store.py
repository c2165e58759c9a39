"""A project's tables, checked on the way in and on the way out."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from examboard.errors import ExamboardError
from examboard.files import replacing, write_text
from examboard.hashing import digest, file_digest
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES
from examboard.tables.suites import validate

CHECKS_FORMAT_VERSION = 1


class Store:
    def __init__(self, project: Path, state: Path) -> None:
        self._project = project
        self._passed = state / "passed-checks"
        self._set_aside = state / "failed"
        self._tables: dict[str, tuple[pa.Table, str]] = {}

    def read(self, name: str) -> pa.Table:
        _, problems = self._check(name)
        if problems:
            raise ExamboardError(
                f"{_failure(name, problems)}\n"
                "It was changed after its stage wrote it, or it is out of date. "
                "Run `dvc checkout --force`, then `dvc repro`."
            )
        return self._load(name)[0]

    def publish(self, outputs: Mapping[str, parquet.Rows], checks: Path) -> None:
        """Write every table, or none if any fails its check."""
        encoded = {}
        for name, rows in outputs.items():
            data = parquet.to_arrow(TABLES[name], rows)
            encoded[name] = parquet.encode(data)
            self._tables[name] = data, hashlib.sha256(encoded[name]).hexdigest()
        checked = {name: self._check(name) for name in sorted(outputs)}
        results = {"format_version": CHECKS_FORMAT_VERSION, "tables": {n: r for n, (r, _) in checked.items()}}
        failures = [_failure(name, problems) for name, (_, problems) in checked.items() if problems]
        for name, content in encoded.items():
            path = self._set_aside / f"{name}.parquet" if failures else self._project / TABLES[name].path
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        folder = self._set_aside / checks.parent.name if failures else self._project / checks.parent
        write_text(folder / checks.name, json.dumps(results, indent=1, sort_keys=True) + "\n")
        if failures:
            raise ExamboardError("\n".join([*failures, f"Nothing was published. The tables are in {folder}."]))

    def _load(self, name: str) -> tuple[pa.Table, str]:
        if name not in self._tables:
            table = TABLES[name]
            self._tables[name] = parquet.read(table, self._project), file_digest(self._project / table.path)
        return self._tables[name]

    def _check(self, name: str) -> tuple[dict[str, Any], list[str]]:
        """A passed check is remembered, so that unchanged bytes never import Great Expectations."""
        table = TABLES[name]
        hashes = [self._load(each)[1] for each in (name, *table.related)]
        remembered = self._passed / f"{digest(name, hashes, _suites_digest())[:32]}.json"
        if remembered.exists():
            return json.loads(remembered.read_bytes()), []
        related = {other: self._load(other)[0].to_pandas() for other in table.related}
        result, problems = validate(table, self._load(name)[0].to_pandas(), related)
        if not problems:
            write_text(remembered, json.dumps(result))
        return result, problems


def _failure(name: str, problems: list[str]) -> str:
    return "\n".join([f"{TABLES[name].path} failed its check:", *(f"  {problem}" for problem in problems)])


@cache
def _suites_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return digest(CHECKS_FORMAT_VERSION, version("great-expectations"), [file_digest(path) for path in sources])
