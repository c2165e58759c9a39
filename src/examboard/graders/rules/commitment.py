"""Decide which of the things a reply says is the answer it committed to. No label is seen here."""

import re
from collections.abc import Sequence
from itertools import islice

from examboard.graders.rules import phrases
from examboard.graders.rules.cleaning import bold_parts, plain, without_markup
from examboard.graders.rules.phrases import caseless
from examboard.graders.rules.reading import MAX_ANSWER_LENGTH, NO_ANSWER, Reader, Reading, first_sentence, sentences
from examboard.graders.rules.statements import Attribution, Form, Statement, find_statements

_NEARBY = 3 * MAX_ANSWER_LENGTH
_SHORT = 200
_REPLACEMENT = caseless(
    r"\b(?:it's|it is|(?:it|that|this) (?:should|must) be|make that|go with|es ist|c'est)\b|应该是"
    f"|{phrases.SECOND_THOUGHT.pattern}"
)
_ENDORSEMENT = caseless(r"\bis (?:the )?(?:correct|right|best|answer)\b")
_END_OF_QUOTE = re.compile(r'["”»]|, but\b')
_OPEN_QUOTE = re.compile(r"""["“'>][^"”\n]{0,40}""")
_JSON_START = re.compile(r"\s{0,20}(?:```\w{0,5}\s{0,20})?(?=\{\s{0,20}[\"'])")


def committed_answer(reply: str, reader: Reader) -> Reading:
    """The reply's final answer. The reply must have been through `without_reasoning` and `plain_characters`."""
    if json_start := _JSON_START.match(reply):
        # Read before markup is dropped, since it may be part of an option's text.
        reply = reply[json_start.end() :]
        if reading := _last_stated(reply, find_statements(reply), reader):
            return reading
        if not reply.rstrip("` \n").endswith("}"):
            return NO_ANSWER  # cut off: "19 may be the start of "195"
    text = _without_continuation(without_markup(reply).strip(), reader)
    statements = find_statements(text)
    if not statements and len(text) <= MAX_ANSWER_LENGTH and (reading := reader.whole(plain(text))):
        return reading
    if reading := _last_stated(text, statements, reader):
        return reading
    if quoted_answers := [statement for statement in statements if statement.attribution >= Attribution.REPORTED]:
        return _around_quote(quoted_answers[-1], text, reader) or NO_ANSWER
    return _unannounced(text, reader, bold_parts(reply[-_NEARBY:])) or NO_ANSWER


def is_refusal(text: str) -> bool:
    return bool(phrases.REFUSAL.search(text[:MAX_ANSWER_LENGTH].lower()))


def _without_continuation(text: str, reader: Reader) -> str:
    """Cut where a model that has answered sets itself another question, or sums up other questions."""
    lowered = text.lower()
    if recap := phrases.RECAP.search(lowered):
        before = text[: recap.start()]
        if find_statements(before) or is_refusal(before):
            text, lowered = before, lowered[: recap.start()]
    if lowered.startswith("example"):
        return text
    for question in islice(phrases.NEW_QUESTION.finditer(lowered), 3):
        before = text[: question.start()].strip()
        if len(before) > _SHORT or find_statements(before) or reader.conclusion(before, ()):
            return before
    return text


def _last_stated(text: str, statements: Sequence[Statement], reader: Reader) -> Reading | None:
    """The last readable answer that the model gives as its own, or else under a condition."""
    for attribution in (Attribution.OWN, Attribution.CONDITIONAL):
        for statement in reversed(statements):
            if statement.attribution is attribution and (reading := _read(statement, text, reader)):
                if statement.form is Form.JSON:
                    return reading
                return _self_correction(text[statement.start : statement.start + _NEARBY], reader) or reading
    return None


def _read(statement: Statement, text: str, reader: Reader) -> Reading | None:
    """Read one statement. None lets an earlier one count, which an unreadable field never does."""
    if statement.form is Form.JSON:
        return reader.value(statement.text) or _in_json_string(statement.text, reader) or NO_ANSWER
    stated = plain(statement.text)
    if statement.form is Form.BARE:
        return reader.marked(stated)
    if reading := reader.opening(stated):
        return reading
    is_last = statement.end >= len(text) - 20
    if statement.form is Form.PROSE:
        gives_up = is_last and phrases.ABSTENTION.search(stated.lower()) and not reader.conclusion(stated, ())
        return NO_ANSWER if gives_up else None
    # `Answer:` may head the whole reply, working and all.
    return _unannounced(statement.text if is_last else text[statement.start :], reader) or NO_ANSWER


def _in_json_string(value: str, reader: Reader) -> Reading | None:
    value = without_markup(value)
    statements = [statement for statement in find_statements(value) if statement.form is not Form.JSON]
    return _last_stated(value, statements, reader) or _unannounced(value, reader)


def _self_correction(text: str, reader: Reader) -> Reading | None:
    """What replaces the answer in "B. Wait, no, it's C". Checking an answer replaces nothing."""
    lowered = text.lower()
    cue, retraction = phrases.SECOND_THOUGHT.search(lowered, 1), phrases.RETRACTION.search(lowered)
    if not cue and not retraction:
        return None
    start = min(found.start() for found in (cue, retraction) if found)
    for sentence in reversed(sentences(text[start:])[-6:]):
        replacements = [sentence[found.end() :] for found in islice(_REPLACEMENT.finditer(sentence), 5)]
        if endorsement := _ENDORSEMENT.search(sentence):
            replacements.append(sentence[: endorsement.start()])
        for replacement in replacements:
            if reading := reader.marked(plain(replacement)):
                return reading
    # With no other sign of doubt, "that is wrong" is about an option under discussion.
    if retraction and (cue or not retraction[0].startswith("th")):
        rest = text[retraction.end() :]
        if quoted_answers := find_statements(rest):
            return _around_quote(quoted_answers[-1], rest, reader) or NO_ANSWER
        return reader.conclusion(rest, ()) or NO_ANSWER
    return None


def _around_quote(statement: Statement, text: str, reader: Reader) -> Reading | None:
    """Read what a reply says after, or else before, an answer that it only quotes or denies."""
    quoted = _END_OF_QUOTE.split(first_sentence(statement.text))[0]
    rest = text[statement.start + len(quoted) :]
    if any(map(str.isalnum, rest[:_SHORT])):
        return _unannounced(rest, reader)
    if statement.attribution is Attribution.REPORTED and _OPEN_QUOTE.fullmatch(text, 0, statement.start):
        return reader.opening(plain(quoted))  # the whole reply is in quotation marks
    earlier = sentences(text[max(0, statement.start - _NEARBY) : statement.start])[:-1]
    return reader.conclusion("\n".join(earlier), ())


def _unannounced(text: str, reader: Reader, bold: Sequence[str] = ()) -> Reading | None:
    """The answer that prose comes to without announcing it, unless it gives up or refuses."""
    last = "".join(sentences(text[-MAX_ANSWER_LENGTH:])[-1:])
    if phrases.ABSTENTION.search(last.lower().rpartition(", but ")[2]) or is_refusal(text):
        return None
    replacement = _self_correction(text, reader) if len(text) < _SHORT else None
    return replacement or reader.conclusion(text, bold)
