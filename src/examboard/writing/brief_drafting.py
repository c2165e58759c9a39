"""The drafting prompts for very small models, which follow examples and grammars but hardly instructions."""

import json
import re

from examboard.documents.passages import Passage, sentences
from examboard.kinds import kind_of
from examboard.kinds.form import BriefForm
from examboard.prompting import (
    QUESTION,
    Message,
    Schema,
    chat,
    in_language,
    one_of,
    record,
    several,
    tagged,
    text,
    was_cut,
)
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Reason
from examboard.wording import wording

TEMPERATURE = 0.4

_WRITE = "Write one {form} about a well-known fact of the topic, for an exam in {subject}. Reply in JSON.{language}"
_CITE = "Ask one question about the sentence, and give its answer from the sentence{wrong}, as JSON.{language}"
_LONGEST_SENTENCE = 300

Prompt = tuple[tuple[Message, ...], Schema]


def from_topic(settings: Settings, form: BriefForm, topic: str) -> Prompt:
    turns = []
    for example in form.examples:
        reply = {"question": example.question, "answer": example.answer}
        wrong = {"wrong": example.wrong} if example.wrong else {}
        turns += [tagged("topic", example.topic), json.dumps(reply | wrong)]
    prompt = _WRITE.format(form=form.description, subject=settings.subject, language=in_language(settings.language))
    question = form.english_question if settings.language.partition("-")[0] == "en" else QUESTION
    return chat(prompt, *turns, tagged("topic", topic)), record(question=text(question), **_answers(form, form.answer))


def from_passage(settings: Settings, form: BriefForm, passage: Passage, turn: int) -> Prompt:
    """A very small model cannot copy faithfully, so code chooses the quotation and it writes from that alone."""
    whole = [" ".join(each.split())[:_LONGEST_SENTENCE] for each in sentences(passage.text)]
    long_enough = [each for each in whole if len(each) > 30] or [" ".join(whole)[:_LONGEST_SENTENCE]]
    usable = [each for each in long_enough if re.search(form.cited_sentence, each)] or long_enough
    sentence, answers = usable[turn % len(usable)], _answers(form, form.cited_answer)
    wrong = ", and three wrong answers" if "wrong" in answers else ""
    prompt = _CITE.format(wrong=wrong, language=in_language(settings.language))
    schema = record(quotation=one_of([sentence]), question=text(QUESTION), **answers)
    return chat(prompt, tagged("passage", sentence)), schema


def _answers(form: BriefForm, pattern: str) -> dict[str, Schema]:
    wrong = len(form.examples[0].wrong)
    return {"answer": text(pattern)} | ({"wrong": several(text(pattern), wrong)} if wrong else {})


def fault_in(item: Item, form: BriefForm) -> Reason | None:
    """Catch a draft that the grammar cut short, or that borrows from the prompt's examples."""
    if kind_of(item).is_voted and any(map(was_cut, item.choices or (item.label,))):
        return Reason.MALFORMED
    asked = set(wording(item.question).split())
    for example in form.examples:
        words = set(wording(example.question).split())
        same_question = len(words & asked) >= 0.8 * len(words | asked)
        # Many questions come to the same number.
        same_answer = not example.answer.isdecimal() and item.in_words(item.label).lower() == example.answer.lower()
        borrows = same_answer or example.topic.lower() in asked
        if same_question or (borrows and example.topic.lower() not in item.topic.lower()):
            return Reason.COPIED_EXAMPLE
    return None
