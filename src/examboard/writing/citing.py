"""Writing from a passage: the item quotes its evidence, names its document, and stands without either."""

import re
from dataclasses import replace

from examboard.documents.passages import Passage, quotes, title_of
from examboard.kinds.form import Draft
from examboard.prompting import (
    read_text,
    tagged,
    text,
)
from examboard.records import Item
from examboard.vocabulary import Reason

FIELDS = {"quotation": text()}
INSTRUCTIONS = (
    "The passage must settle the answer. First copy the sentence that does so, word for word, as the quotation. "
    "Candidates may not see the passage, so name the thing that you ask about, and never the passage or the text."
)
_REFERS_TO_A_TEXT = re.compile(
    r"\b(?:(?:the|this|that) (?:above |given |following |provided )?(?:passage|excerpt|extract)"
    r"|(?:in|to|from|on|does) (?:the|this) (?:above |given |provided )?(?:text|paragraph|sentence)\b(?! of)"
    r"|(?:mentioned|stated|described|shown|text) above"
    r"|(?:laut|gemäß|nach|im|in|aus)(?: dem| der| diesem| dieser| des)?(?: obigen| vorliegenden)?"
    r" (?:text(?:es|auszug|abschnitt|stelle)?|passage|auszug)|oben (?:genannt|beschrieben)\w*"
    r"|(?:selon|dans|d['’]après) (?:le|ce|cet) (?:texte|passage|extrait)"
    r"|(?:según|en) (?:el|este) (?:texto|pasaje|fragmento))\b",
    re.IGNORECASE,
)


def shown(passage: Passage) -> list[str]:
    return [tagged("passage", f"{title_of(passage.document)}\n{passage.text}")]


def cited(item: Item, draft: Draft, passage: Passage) -> Item | Reason:
    """Check the draft's quotation, and tie the item to its passage."""
    quotation = read_text(draft.get("quotation")) or ""
    if not quotes(quotation, passage.text):
        return Reason.BAD_QUOTATION
    if _REFERS_TO_A_TEXT.search(item.question):
        return Reason.NOT_ALONE
    return replace(
        item,
        question=opening(passage.document) + item.question,
        cluster=passage.passage_id,
        document=passage.document,
        page=passage.page,
        passage=passage.text,
        quotation=quotation,
    )


def opening(document: str | None) -> str:
    """The words before a question that name its document, since similar documents differ in their details."""
    return f"[{title_of(document)}] " if document else ""
