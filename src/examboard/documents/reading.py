"""Extract the text of a PDF, DOCX, HTML, Markdown or text document, as Markdown."""

import re
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from examboard.errors import InputError
from examboard.readers.encoding import read_text

LARGEST_DOCUMENT, LARGEST_UNPACKED = 200 * 10**6, 2 * 10**9

Pages = list[tuple[int | None, str]]


class Unreadable(Exception):
    """Raised for a document that should be skipped. The message says why."""


def read_document(path: Path) -> Pages:
    """Return the number and text of each page. A format without pages gives one, numbered None."""
    read = _READERS.get(path.suffix.lower())
    if read is None:
        raise Unreadable("it is not PDF, DOCX, HTML, Markdown or text")
    if path.stat().st_size > LARGEST_DOCUMENT:
        raise InputError(f"{path} is over the limit of 200 MB for a document. Split it, or move it away.")
    if not path.stat().st_size:
        raise Unreadable("it is empty")
    return read(path)


def _pdf(path: Path) -> Pages:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            return [
                (number, _clean_pdf_page(page.get_textpage().get_text_range()))
                for number, page in enumerate(document, 1)
            ]
    except pypdfium2.PdfiumError as error:
        raise Unreadable("it needs a password" if "password" in str(error) else "it is not a whole PDF") from None


def _clean_pdf_page(text: str) -> str:
    """Rejoin words hyphenated at line ends, and indent a leading # so that it is not taken for a heading."""
    # PDFium marks some hyphens with a control character.
    joined = re.sub(r"[\x02\ufffe](?:\r?\n)?|(?<=\w)-\r?\n(?=[a-zà-ÿß])(?!und\b|oder\b|and\b|or\b)", "", text)
    return re.sub(r"(?m)^#", " #", joined.replace("\r\n", "\n"))


def _docx(path: Path) -> Pages:
    import mammoth

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > LARGEST_UNPACKED:
            raise InputError(f"{path} unpacks to over the limit of 2 GB. Split it, or move it away.")
        with path.open("rb") as file:
            html = mammoth.convert_to_html(file, convert_image=lambda image: []).value
    except InputError:
        raise
    except Exception:  # Its parsers raise whatever a damaged archive leads them to.
        raise Unreadable("it is not a whole DOCX file, or needs a password") from None
    return [(None, _markdown(html))]


def _html(path: Path) -> Pages:
    return [(None, _markdown(path.read_bytes()))]


def _markdown(html: str | bytes) -> str:
    """Convert HTML to Markdown, without scripts, navigation, links, images or emphasis."""
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for element in page.find_all(["head", "script", "style", "nav", "template", "noscript"]):
        element.decompose()
    options: dict[str, Any] = {
        "escape_asterisks": False,
        "escape_underscores": False,
        "strip": ["a", "img", "b", "strong", "i", "em"],
    }
    try:
        return str(MarkdownConverter(heading_style="atx", **options).convert_soup(page))
    except RecursionError:
        return page.get_text("\n")


def _text(path: Path) -> Pages:
    try:
        return [(None, read_text(path))]
    except InputError:
        raise Unreadable("its encoding is not recognised; save it as UTF-8") from None


_READERS: dict[str, Callable[[Path], Pages]] = {
    ".pdf": _pdf,
    ".docx": _docx,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **dict.fromkeys((".md", ".markdown", ".txt", ".text"), _text),
}
