"""Cut a folder of documents into passages, and check that a quotation occurs in a passage."""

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

_MAX_CHARACTERS, _MIN_LETTERS = 1500, 40
_MIN_QUOTATION = 12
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
    """Return the passages of all the documents, and the reason for each document that was skipped."""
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
    """Cut a document into passages at its pages and headings, and wherever a section is too long."""
    for page, text in pages:
        opening, *rest = _HEADING.split(printable(unicodedata.normalize("NFC", text).replace("\xad", "")))
        carried_over = ""
        for heading, body in ((None, opening), *zip(rest[::2], rest[1::2], strict=True)):
            for piece in _pieces(f"{carried_over}{heading or ''}\n{body}"):
                # A heading with hardly any text of its own goes with what follows.
                carried_over = f"{piece}\n" if sum(map(str.isalpha, piece)) < _MIN_LETTERS else ""
                if not carried_over:
                    yield Passage(digest(document, piece)[:12], document, page, heading and heading.strip(" #"), piece)


def _pieces(section: str) -> Iterator[str]:
    """Split a section into pieces of limited length, between sentences where possible."""
    piece = ""
    for sentence in sentences(section):
        for part in textwrap.wrap(sentence, _MAX_CHARACTERS) if len(sentence) > _MAX_CHARACTERS else [sentence]:
            if piece and len(piece) + len(part) > _MAX_CHARACTERS:
                yield piece
                piece = ""
            piece += f"\n{part}" if piece else part
    yield from filter(None, [piece])


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def title_of(document: str) -> str:
    """Make a title from a document's path. It includes the folders, since two files may have the same name."""
    return " ".join(str(PurePosixPath(document).with_suffix("")).replace("/", ", ").replace("_", " ").split())


def quotes(quotation: str, passage: str) -> bool:
    """Whether the quotation occurs in the passage, ignoring case, spacing and punctuation. An ellipsis skips text."""
    parts, rest = [_normalised(part) for part in re.split(r"\[?(?:\.\.\.|…)\]?", quotation)], _normalised(passage)
    for part in filter(None, parts):
        # A quotation of 50 must not pass for one of 500.
        found = re.search(r"(?<!\d)" * part[0].isdigit() + re.escape(part) + r"(?!\d)" * part[-1].isdigit(), rest)
        if not found:
            return False
        rest = rest[found.end() :]
    return max(map(len, parts)) >= _MIN_QUOTATION


def _normalised(text: str) -> str:
    """Reduce text to lower-case letters and digits. Marks between digits stay, since 1.5 is not 15."""
    plain = re.sub(r"(?<=\d)\.?\s+(?=\d)", "_", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"(?<!\d)\W+|\W+(?!\d)", "", plain)
