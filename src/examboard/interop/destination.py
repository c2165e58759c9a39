"""Where a table goes and in which format, settled before any work is done."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from examboard.errors import InputError

FORMATS = ("jsonl", "csv", "xlsx", "parquet", "tsv", "json")
_OTHER_NAMES = {"ndjson": "jsonl", "excel": "xlsx"}
_LISTED = ", ".join(FORMATS)


@dataclass(frozen=True)
class Destination:
    # None is standard output.
    path: Path | None
    format: str
    gzipped: bool = False

    @classmethod
    def of(cls, path: Path, wanted: str | None = None, *, source: Path | None = None) -> Self:
        """The extension picks the format. `wanted` may supply a missing one, but not contradict it."""
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it, such as {path / 'table.csv'}.")
        if source and path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{path} is the file being read, and would be lost. Choose another --out.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Choose another --out.")
        name = path.name.lower()
        extension = Path(name.removesuffix(".gz")).suffix.lstrip(".")
        by_extension = _OTHER_NAMES.get(extension, extension)
        if by_extension not in FORMATS and not wanted:
            raise InputError(f"{path}: the extension does not name a format. Use one of {_LISTED}.")
        if wanted and by_extension in FORMATS and by_extension != format_named(wanted):
            raise InputError(f"--to {wanted} contradicts the extension of {path}. Change one, or leave out --to.")
        return cls(path, format_named(wanted or by_extension), name.endswith(".gz"))


def format_named(name: str) -> str:
    plain = name.lower().lstrip(".")
    plain = _OTHER_NAMES.get(plain, plain)
    if plain not in FORMATS:
        raise InputError(f"'{name}' is not a format. Use one of {_LISTED}, inspect, lm-eval, huggingface.")
    return plain
