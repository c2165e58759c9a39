"""Cutting a folder of documents into passages, and finding a quotation in one."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from examboard.documents.reading import Pages, Unreadable, read_document
from examboard.errors import InputError
from examboard.hashing import digest
from examboard.progress import Progress, printable
from examboard.settings.paths import files_at

_LONGEST, _FEWEST_LETTERS = 1500, 40
_SHORTEST_QUOTATION = 12
_HEADING = re.compile(r"^#{1,6}[ \t]+(.+)$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\d])|(?<=[。！？])|\n\s*\n")


@dataclass(frozen=True)
class Passage:
    passage_id: str
    document: str
    page: int | None
    heading: str | None
    text: str


def read_folder(folder: Path) -> tuple[list[Passage], dict[str, str]]:
    """The passages, and why each document that gave none was skipped."""
    if not folder.exists():
        raise InputError(f"There is no folder {folder}. Put the documents there, or change `sources.documents`.")
    passages: dict[str, Passage] = {}
    skipped, files = {}, files_at(folder)
    with Progress("Reading documents", len(files)) as progress:
        for path in files:
            name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix() if folder.is_dir() else path.name)
            try:
                found = list(_cut(name, read_document(path)))
                if not found:
                    raise Unreadable("it has no text to ask about; a scan needs OCR first")
            except Unreadable as why:
                skipped[name] = str(why)
            else:
                passages |= {passage.passage_id: passage for passage in found}
            progress.update(progress.done + 1)
    if not passages:
        reasons = "".join(f"\n  {name}: {why}" for name, why in list(skipped.items())[:10])
        raise InputError(f"No document in {folder} has readable text.{reasons}")
    return list(passages.values()), skipped


def _cut(document: str, pages: Pages) -> Iterator[Passage]:
    for page, text in pages:
        opening, *rest = _HEADING.split(printable(unicodedata.normalize("NFC", text).replace("\xad", "")))
        waiting = ""
        for heading, body in ((None, opening), *zip(rest[::2], rest[1::2], strict=True)):
            for piece in _pieces(f"{waiting}{heading or ''}\n{body}"):
                # A heading with hardly any text of its own goes with what follows.
                waiting = f"{piece}\n" if sum(map(str.isalpha, piece)) < _FEWEST_LETTERS else ""
                if not waiting:
                    yield Passage(digest(document, piece)[:12], document, page, heading and heading.strip(" #"), piece)


def _pieces(section: str) -> Iterator[str]:
    """Whole sentences, as far as the length allows."""
    piece = ""
    for sentence in sentences(section):
        for part in textwrap.wrap(sentence, _LONGEST) if len(sentence) > _LONGEST else [sentence]:
            if piece and len(piece) + len(part) > _LONGEST:
                yield piece
                piece = ""
            piece += f"\n{part}" if piece else part
    yield from filter(None, [piece])


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def title_of(document: str) -> str:
    """Its folders count, since files of one name in two folders are two documents."""
    return " ".join(str(PurePosixPath(document).with_suffix("")).replace("/", ", ").replace("_", " ").split())


def quotes(quotation: str, passage: str) -> bool:
    """Through ligatures, hyphenation, case, spacing and the shapes of quotation marks. An ellipsis may skip text."""
    parts, rest = [_letters(part) for part in re.split(r"\[?(?:\.\.\.|…)\]?", quotation)], _letters(passage)
    for part in filter(None, parts):
        # A quotation of 50 must not pass for one of 500.
        found = re.search(r"(?<!\d)" * part[0].isdigit() + re.escape(part) + r"(?!\d)" * part[-1].isdigit(), rest)
        if not found:
            return False
        rest = rest[found.end() :]
    return max(map(len, parts)) >= _SHORTEST_QUOTATION


def _letters(text: str) -> str:
    """Marks between digits stay, since 1.5 is not 15."""
    plain = re.sub(r"(?<=\d)\.?\s+(?=\d)", "_", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"(?<!\d)\W+|\W+(?!\d)", "", plain)
