"""Find the places where a reply announces its answer, and say how far each can be trusted."""

import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from examboard.graders.rules.phrases import AND, ANSWER, IS, OPTION, OR, PERHAPS, QUALIFIER, THEREFORE, caseless
from examboard.graders.rules.reading import MAX_ANSWER_LENGTH

MAX_STATEMENTS = 40  # of each form, counted from the end


class Form(Enum):
    """The syntax in which an answer is announced."""

    JSON = auto()  # {"answer": "B"}
    FIELD = auto()  # Answer: B, \boxed{B}, <answer>B</answer>, #### 19
    PROSE = auto()  # the answer is B
    BARE = auto()  # answer B: only when nothing else follows on the line


class Attribution(IntEnum):
    """Whether an announced answer is the model's own, from the most trusted to the least."""

    OWN = 0
    CONDITIONAL = 1  # if tax is included, the answer is 21
    REPORTED = 2  # the example ended "Answer: 6"
    DENIED = 3  # a common wrong answer is 6


@dataclass(frozen=True)
class Statement:
    """One announced answer: the text after the announcement, and where that stands in the reply."""

    start: int
    end: int
    text: str
    form: Form
    attribution: Attribution


_ANNOUNCEMENT = re.compile(
    rf"(?:{ANSWER}|option|choice|lösung)(?: {{0,2}}(?:{QUALIFIER}),?){{0,3}}"
    rf"(?:(?P<field> {{0,3}}(?::|=>?|->|→)| ?(?=\n))"
    rf"|(?:(?: (?:to|for|among|from) [^.\n:]{{1,80}}?)?,? ?(?P<verb>{IS}|'s)"
    r"| (?P<dash>[-—]) ) ?(?P<colon>:)?| ?)"
)
_ENDORSED = re.compile(
    r"\b(?:correct|right|best|final|closest|appropriate|accurate|likely|my|richtige|bonne)(?: answer)? $"
)
_GSM8K_FIELD = re.compile(r"#### (?=[-$\d][^a-z\n]{0,40}(?:\n|\Z))|(?:\A|\n) ?(?:ans|a):(?=[^\n]{1,60}\s*\Z)")
_TAG = re.compile(rf"<(answer|final_answer|final|solution)>([^\0]{{0,{MAX_ANSWER_LENGTH}}}?)</\1>")
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)\b ?")
_BRACE = re.compile(r"\\.|[{}]")
_BETWEEN_BOXES = caseless(rf"(?:[\s$,;(]|{PERHAPS}|\\[()\[\], ]|\\q?quad|\\text|[{{}}]|{OR}|{AND}|\b[a-z] ?=){{1,30}}")
_BOX_JOINER = caseless(f"{OR}|{PERHAPS}|{AND}|,(?!.*[a-z]{{2}})")
_AFTER_BOX = caseless(rf" ?\\?%|(?:[ $,(]|\\\)){{0,5}}{OR}[^\n]{{1,60}}")
_BEFORE_BOX = caseless(rf"(?:\d[\d.,]{{0,20}}|\b(?-i:[A-Z]))[ $)]{{1,3}}{OR}[ $\\(]{{1,4}}$")
_LINE = caseless(rf"(?:\s{{0,9}}\n[-*] |\s{{0,50}})(\$\$[^$]+\$\$|\\\[[^\0]+?\\\]|[^\n]*(?:\n{{1,2}} ?{OR} [^\n]*)?)")
_LISTED_OPTION = re.compile(r"\n[-* ]{0,3}\(?[A-Z][.)] ")

_JSON_KEY = caseless(rf"""["'](?:(?:final|correct|my)[_ ]?)?(?:{ANSWER})["']\s{{0,9}}:\s{{0,9}}|\{{ ?answer: ?""")
_JSON_OTHER_KEY = caseless(
    rf"""["'](?:value|result|solution|response|output|label|{OPTION}|answer_\w{{1,9}})["']\s{{0,9}}:\s{{0,9}}"""
)
_JSON_VALUE = re.compile(
    r""""(?P<double>(?:[^"\\]|\\.)*)"|'(?P<single>(?:[^'\\]|\\.)*)'|\[(?P<list>[^\[\]{}]*)\]"""
    r"""|(?P<bare>[^\s"'{\[][^\n}"]*?)(?=\s*(?:}|,\s*["'}]|,?\n|\Z))""",
    re.DOTALL,
)
_JSON_NUMBER = re.compile(r"-?\d+\.\d+")
# A model that writes "\frac" in JSON means LaTeX, not a form feed.
_UNESCAPED = re.compile(r"""(\\[\\"/]|\\u[0-9a-fA-F]{4}|\\n(?!eq?\b)|\\t(?![a-z]))|\\""")

_PLACEHOLDER = caseless(
    r"""[\s"'$]{0,9}(?:[<\[{(](?:your |the |final |correct |insert )*(?:answer|letter|number|value"""
    r"""|choice|option|text)[a-z ]{0,20}[>\]})]|(?-i:LETTER|NUMBER|ANSWER)|your answer(?: here)?)?"""
    r"""[\s"'$]{0,9}\.?"""
)
# These may also be real answers, so they are passed over only when there is another statement.
_POSSIBLE_PLACEHOLDER = re.compile(r"""(?:X|\.{3}|\?+|_+|string)["'.]{0,2}""")
_SENTENCE_BREAK = re.compile(r"[.!?][\"”']? |[\n。]")
_CLAUSE_BREAK = re.compile(f"{THEREFORE}|;")
_DENIED = re.compile(
    r"\b(?:wrong|incorrect|mistaken|naive|tempting|falsche|mauvaise|not the(?: correct| right)?"
    r"|(?:if|whether|unless|suppose|assume)(?: that)?(?: the| my| our)?(?: correct| final)?"
    r"|(?:\w+n't|not) (?:think|believe|mean|say|true|the case)(?: that)?(?: the)?(?: correct)?) $"
    r"|(?:错误|오)的?$"
)
_REPORTED = re.compile(
    r"\b(?:example|template|initial(?:ly)?|at first|original(?:ly)?|earlier|previous(?:ly)?|thought"
    r"|(?:some|many|people|students?|others|one|you|someone|they)(?: \w+){0,2} (?:think|say|assume|believe"
    r"|guess|argue|claim)s?|tempt\w+)\b[^,]{0,40}$"
)
_CONDITIONAL = re.compile(r"\b(?:if|had|otherwise|without|wenn|falls)\b|如果")


def find_statements(text: str) -> list[Statement]:
    """Every announced answer in the text, in order. Echoed placeholders are left out."""
    lowered = text.lower()
    found = [*_announced(text, lowered), *_boxed(text, lowered), *_tagged(text, lowered)]
    if '"' in text or "'" in text or "{" in text:
        found += _in_json(text, lowered)
    found = [statement for statement in found if not _PLACEHOLDER.fullmatch(statement.text)]
    found = [statement for statement in found if not _POSSIBLE_PLACEHOLDER.fullmatch(statement.text)] or found
    if text.startswith(("{", "[")) and (keyed := [each for each in found if each.form is Form.JSON]):
        return keyed  # the other fields are explanation
    return sorted(found, key=lambda statement: statement.start)


def _last(matches: Iterator[re.Match[str]]) -> deque[re.Match[str]]:
    return deque(matches, maxlen=MAX_STATEMENTS)


def _sentence_before(lowered: str, position: int) -> str:
    """The sentence up to a position."""
    return _SENTENCE_BREAK.split(lowered[max(0, position - 160) : position])[-1]


def _attribution(lead: str) -> Attribution:
    """Whose answer it is, judged from the words of the sentence before it."""
    if _DENIED.search(lead[-50:]):
        return Attribution.DENIED
    quoted = (
        len(re.findall(r'(?<!\d)"', lead)) % 2
        or re.search(r"[“„«「][^”“»」]*$|(?<!\w)'(?:the |final |correct )*$", lead)
        or lead.startswith("> ")
    )
    clause = _CLAUSE_BREAK.split(lead)[-1]
    if quoted or _REPORTED.search(clause):
        return Attribution.REPORTED
    return Attribution.CONDITIONAL if _CONDITIONAL.search(clause) else Attribution.OWN


def _rest_of_line(text: str, start: int, form: Form, attribution: Attribution) -> Statement:
    line = _LINE.match(text, start, start + MAX_ANSWER_LENGTH + 60)
    assert line is not None  # the pattern matches the empty string
    stated = re.sub(r"(?<=\d)!+(?= [A-Z]|$)", ".", line[1])  # an exclamation; a factorial would be in LaTeX
    return Statement(line.start(1), line.end(), stated, form, attribution)


def _announced(text: str, lowered: str) -> Iterator[Statement]:
    """Statements that follow a phrase such as "Answer:" or "the answer is"."""
    for found in _last(_ANNOUNCEMENT.finditer(lowered)):
        lead = _sentence_before(lowered, found.start())
        inside_word = lead[-1:].isascii() and lead[-1:].isalpha() and not lead.endswith(("final", "end"))
        if inside_word and found[0][0].isascii():
            continue
        if found[0].startswith(("option", "choice")) and not _ENDORSED.search(lead):
            continue
        if lowered.startswith(('"', "'", ">"), found.end()) and not found.lastgroup:
            continue
        if found["field"] is not None:
            # "Let me check my answer:" and "Lösung:" introduce working, not an answer.
            is_field = len(lead.split()) <= 2 or _ENDORSED.search(lead) or not lead.isascii()
            introduces_working = found[0].startswith("lösung") or "check" in lead or "verif" in lead
            form = Form.FIELD if is_field and not introduces_working else Form.BARE
        else:
            form = Form.PROSE if found.lastgroup and not lead.endswith(("this ", "that ")) else Form.BARE
        statement = _rest_of_line(text, found.end(), form, _attribution(lead))
        if not (_LISTED_OPTION.match(text, statement.end) and _LISTED_OPTION.match(text, statement.start - 1)):
            yield statement


def _tagged(text: str, lowered: str) -> Iterator[Statement]:
    if "</" in lowered:
        for tag in _last(_TAG.finditer(lowered)):
            attribution = _attribution(_sentence_before(lowered, tag.start()))
            yield Statement(tag.start(2), tag.end(), text[tag.start(2) : tag.end(2)].strip(), Form.FIELD, attribution)
    for field in _last(_GSM8K_FIELD.finditer(lowered)):
        yield _rest_of_line(text, field.end(), Form.BARE if field[0].endswith("a:") else Form.FIELD, Attribution.OWN)


def _braced(text: str, start: int) -> tuple[str, int] | None:
    """The argument of a LaTeX command and where it ends, unless it is too long or never closed."""
    if not text.startswith("{", start):
        word = re.match(r"[^\s$]+", text[start : start + 40])
        return (word[0], start + word.end()) if word else None
    depth = 0
    for brace in _BRACE.finditer(text, start, start + MAX_ANSWER_LENGTH):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[start + 1 : brace.start()], brace.end()
    return None


def _boxed(text: str, lowered: str) -> list[Statement]:
    """Statements in LaTeX boxes. Boxes side by side are one statement: a list, or a hedge."""
    boxes: list[Statement] = []
    for box in _last(_BOX.finditer(text)):
        if (argument := _braced(text, box.end())) is None:
            continue
        (content, end), attribution = argument, _attribution(_sentence_before(lowered, box.start()))
        between = text[boxes[-1].end : box.start()] if boxes else ""
        if _BETWEEN_BOXES.fullmatch(between) and (joiner := _BOX_JOINER.search(between)):
            content = f"{boxes.pop().text} {joiner[0]} {content}"
        elif before := _BEFORE_BOX.search(text[max(0, box.start() - 40) : box.start()]):
            content = " ".join((before[0].rstrip("$(\\"), content))
        if (after := _AFTER_BOX.match(text, end)) and "\\boxed" not in after[0]:
            content += after[0].replace("$", " ")
        boxes.append(Statement(box.end(), end, content[:MAX_ANSWER_LENGTH].strip(), Form.FIELD, attribution))
    return boxes


def _in_json(text: str, lowered: str) -> list[Statement]:
    """Statements under JSON keys, found by pattern because real replies are fenced, cut short or quoted as Python."""
    for keys in (_JSON_KEY, _JSON_OTHER_KEY) if "{" in text else (_JSON_KEY,):
        found = []
        for key in _last(keys.finditer(text)):
            if value := _JSON_VALUE.match(text, key.end(), key.end() + 4 * MAX_ANSWER_LENGTH):
                opening = lowered.rfind("{", max(0, key.start() - 20), key.start() + 1)
                attribution = _attribution(_sentence_before(lowered, opening)) if opening > 0 else Attribution.OWN
                found.append(Statement(value.start(), value.end(), _decoded(value), Form.JSON, attribution))
        if found:
            return found
    return []


def _decoded(value: re.Match[str]) -> str:
    """A JSON or Python value as the text that it stands for."""
    if value["list"] is not None:
        return re.sub(r"""["']""", "", value["list"]).replace(",", ", ").strip()
    if (bare := value["bare"]) is not None:
        if _JSON_NUMBER.fullmatch(bare):
            # A fourth decimal keeps 1.125 from being read as a thousand in any language.
            return f"{bare}0" if len(bare.partition(".")[2]) == 3 else bare
        return "" if bare in {"null", "None"} else bare
    if value["single"] is not None:
        return value["single"].replace("\\'", "'").replace("\\\\", "\\")
    escaped = _UNESCAPED.sub(lambda escape: escape[1] or r"\\", value["double"].replace("\\'", "'"))
    decoded: str = json.loads(f'"{escaped}"', strict=False)
    return decoded.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
