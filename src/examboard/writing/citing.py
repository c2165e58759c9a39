"""Writing from a passage: the item quotes its evidence, names its document, and stands without either."""

import re
from dataclasses import replace

from examboard.capabilities.form import Draft
from examboard.documents.passages import Passage, quotes, sentences, title_of
from examboard.gateway.calls import Message
from examboard.prompting import (
    PHRASE,
    QUESTION,
    SENTENCE,
    Schema,
    chat,
    in_language,
    one_of,
    read_text,
    record,
    several,
    tagged,
    text,
)
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Reason

FIELDS = {"quotation": text()}
BRIEF = (
    "The passage must settle the answer. First copy the sentence that does so, word for word, as the quotation. "
    "Candidates may not see the passage, so name the thing that you ask about, and never the passage or the text."
)
_WRITE_BRIEFLY = "Ask one question about the sentence, and give its answer from the sentence{wrong}, as JSON.{language}"
_ANSWERS = {Kind.NUMBER: "[0-9]{1,9}", Kind.OPEN: SENTENCE}
_LONGEST_SENTENCE = 300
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


def briefly(settings: Settings, kind: Kind, passage: Passage, turn: int) -> tuple[tuple[Message, ...], Schema]:
    """A very small model cannot copy faithfully, so code chooses the quotation and it writes from that alone."""
    whole = [" ".join(each.split())[:_LONGEST_SENTENCE] for each in sentences(passage.text)]
    long_enough = [each for each in whole if len(each) > 30] or [" ".join(whole)[:_LONGEST_SENTENCE]]
    usable = [each for each in long_enough if kind is not Kind.NUMBER or re.search(r"\d", each)] or long_enough
    sentence, answer = usable[turn % len(usable)], text(_ANSWERS.get(kind, PHRASE))
    wrong = {"wrong": several(answer, 3)} if kind is Kind.CHOICE else {}
    prompt = _WRITE_BRIEFLY.format(
        wrong=", and three wrong answers" * bool(wrong), language=in_language(settings.language)
    )
    schema = record(quotation=one_of([sentence]), question=text(QUESTION), answer=answer, **wrong)
    return chat(prompt, tagged("passage", sentence)), schema


def cited(item: Item, draft: Draft, passage: Passage) -> Item | Reason:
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
    """Policies differ in their details, so a question says which one it is about."""
    return f"[{title_of(document)}] " if document else ""
