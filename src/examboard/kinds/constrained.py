"""The `constrained` kind: a writing task with constraints that code verifies, after IFEval (arXiv 2311.07911)."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Annotated, Any

from pydantic import Field, ValidationError

from examboard.graders.base import Context, Grader
from examboard.graders.rules.cleaning import without_reasoning
from examboard.kinds.base import Kind
from examboard.kinds.form import Draft, Form, texts, translated
from examboard.prompting import one_of, read_text, text, without_fence
from examboard.records import Item, Score, Transcript, compact_json
from examboard.settings.schema import Settings
from examboard.settings.section import Section
from examboard.vocabulary import Capability, Reason, Status

_RULES_START = "\n\n- "
_BULLET = re.compile(r"^[ \t]*[-*•][ \t]+\S", re.MULTILINE)
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[぀-ヿ一-鿿]|[^\W_぀-ヿ一-鿿]+(?:['’-][^\W_]+)*")
_WORDINGS = {
    "en": {
        "min_words": "Write at least {} words.",
        "max_words": "Write at most {} words.",
        "required": "Use each of these exactly as written: {}.",
        "forbidden": "Use none of these: {}.",
        "bullets": 'Give exactly {} bullet points, each on a line that starts with "- ".',
        "paragraphs": "Write exactly {} paragraphs, with a blank line between them.",
        "json_object": "Reply with one JSON object and nothing else.",
        "lowercase": "Use no capital letters.",
        "ends_with": 'End with exactly "{}".',
    },
    "de": {
        "min_words": "Schreiben Sie mindestens {} Wörter.",
        "max_words": "Schreiben Sie höchstens {} Wörter.",
        "required": "Verwenden Sie jeden dieser Ausdrücke wörtlich: {}.",
        "forbidden": "Verwenden Sie keinen dieser Ausdrücke: {}.",
        "bullets": 'Nennen Sie genau {} Stichpunkte, jeden in einer Zeile, die mit "- " beginnt.',
        "paragraphs": "Schreiben Sie genau {} Absätze, getrennt durch eine Leerzeile.",
        "json_object": "Antworten Sie nur mit einem JSON-Objekt.",
        "lowercase": "Verwenden Sie keine Großbuchstaben.",
        "ends_with": 'Enden Sie genau mit "{}".',
    },
}

Phrases = Annotated[tuple[Annotated[str, Field(min_length=1, max_length=100)], ...], Field(max_length=20)]


class Constraints(Section):
    """What a reply must keep to. Zero, false or empty means that there is no such constraint."""

    min_words: Annotated[int, Field(ge=0, le=2000)] = 0
    max_words: Annotated[int, Field(ge=0, le=2000)] = 0
    required: Phrases = ()
    forbidden: Phrases = ()
    bullets: Annotated[int, Field(ge=0, le=50)] = 0
    paragraphs: Annotated[int, Field(ge=0, le=50)] = 0
    json_object: bool = False
    lowercase: bool = False
    ends_with: Annotated[str, Field(max_length=200)] = ""

    def broken_by(self, reply: str) -> list[str]:
        reply = unicodedata.normalize("NFC", reply).strip()
        words = _words(reply)
        kept = {
            "min_words": len(words) >= self.min_words,
            "max_words": len(words) <= self.max_words,
            "required": all(_has(words, phrase) for phrase in self.required),
            "forbidden": not any(_has(words, phrase) for phrase in self.forbidden),
            "bullets": len(_BULLET.findall(reply)) == self.bullets,
            "paragraphs": len(re.split(r"\n\s*\n", reply)) == self.paragraphs,
            "json_object": _is_json_object(reply),
            "lowercase": reply == reply.lower(),
            "ends_with": reply.endswith(unicodedata.normalize("NFC", self.ends_with)),
        }
        return [name for name, value in self if value and not kept[name]]

    def witness(self) -> str | None:
        """A reply that keeps them all, which proves that one exists. None if we cannot build one."""
        filler = next(word for n in range(99) if not _has([word := f"w{n}"], *self.forbidden))
        parts = [phrase.lower() for phrase in self.required if not _has(_words(self.ends_with), phrase)]
        lines = max(self.bullets, self.paragraphs, 1)
        used = len(_words(" ".join([*parts, self.ends_with])))
        spare = max(self.min_words - used, lines - len(parts) - bool(self.ends_with), 0)
        parts += [*islice(cycle([filler]), spare), *filter(None, [self.ends_with])]
        reply = ""
        for n, line in enumerate([*parts[: lines - 1], " ".join(parts[lines - 1 :])]):
            if n > 0:
                reply += "\n\n" if n < self.paragraphs else "\n"
            reply += f"- {line}" if n < self.bullets else line
        reply = json.dumps({"": reply}, ensure_ascii=False) if self.json_object else reply
        return None if self.broken_by(reply) else reply

    def as_rules(self, language: str) -> str:
        wording = translated(_WORDINGS, language)
        shown = {name: ", ".join(f'"{each}"' for each in v) if isinstance(v, tuple) else v for name, v in self if v}
        return _RULES_START + "\n- ".join(wording[name].format(value) for name, value in shown.items())


def _words(reply: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", reply).casefold())


def _has(words: list[str], *phrases: str) -> bool:
    return any(f" {' '.join(_words(phrase))} " in f" {' '.join(words)} " for phrase in phrases)


def _is_json_object(reply: str) -> bool:
    try:
        return isinstance(json.loads(without_fence(reply)), dict)
    except (ValueError, RecursionError):
        return False


def _with_constraints(draft: Draft, item: Item, settings: Settings) -> Item | Reason:
    layout = read_text(draft.get("format")) or "none"
    given = {name: draft.get(name) for name in ("min_words", "max_words", "ends_with")}
    given |= {name: texts(draft.get(name)) for name in ("required", "forbidden")}
    given |= {} if layout == "none" else {layout: draft.get("count") if layout in ("bullets", "paragraphs") else True}
    try:
        constraints = Constraints.model_validate(given)
    except ValidationError:
        return Reason.BAD_CONSTRAINTS
    has_words = all(map(_words, (*constraints.required, *constraints.forbidden)))
    if sum(bool(value) for _, value in constraints) < 2 or not has_words or constraints.witness() is None:
        return Reason.BAD_CONSTRAINTS
    question = item.question + constraints.as_rules(settings.language)
    spec = compact_json({"constraints": constraints.model_dump(exclude_defaults=True)})
    return replace(item, question=question, label="", spec=spec)


_NUMBER, _PHRASES = {"type": "integer"}, {"type": "array", "items": text(), "maxItems": 4}
_FORM = Form(
    "constrained",
    "constrained",
    "The question is a short writing task, and has no single answer. Set three or more constraints on the reply "
    "that are hard to keep together, and leave them out of the question: bounds on its words, words that it must "
    "or must not use, a format (with the count of bullets or paragraphs), or its last words. Give 0, an empty "
    'list, "" or "none" for a constraint that you do not set.',
    {
        "question": text(),
        **{"min_words": _NUMBER, "max_words": _NUMBER, "required": _PHRASES, "forbidden": _PHRASES},
        "format": one_of(["none", "bullets", "paragraphs", "json_object", "lowercase"]),
        **{"count": _NUMBER, "ends_with": text()},
    },
    _with_constraints,
    Capability.INSTRUCTION_FOLLOWING,
)


class ConstraintGrader(Grader):
    """Scores 1 if every constraint is kept. What it extracts is the list of those that were broken."""

    async def __call__(self, answer: Transcript, judge: str | None, context: Context) -> Score:
        visible = without_reasoning(answer.reply).strip()
        if not visible:
            return Score(0.0, status=Status.EMPTY)
        broken = Constraints.model_validate(answer.item.own_fields["constraints"]).broken_by(visible)
        return Score(float(not broken), extracted=json.dumps(broken))


class Constrained(Kind):
    name = "constrained"
    own_fields = ("constraints",)
    forms = (_FORM,)
    grader = ConstraintGrader()
    instructions = "Do the task, and keep every one of its rules. Reply with the result alone."

    def recognises(self, fields: Mapping[str, Any], label: str) -> bool:
        constraints = fields.get("constraints")
        return isinstance(constraints, dict) or str(constraints).startswith("{")

    def label_from_file(self, label: str, choices: Sequence[str], fields: Mapping[str, Any]) -> str:
        try:
            constraints = Constraints.model_validate(fields.get("constraints"))
        except ValidationError:
            raise ValueError(
                'the constraints must be JSON such as {"max_words": 50, "required": ["rain"]}. '
                f"The names are {', '.join(Constraints.model_fields)}."
            ) from None
        if not any(value for _, value in constraints):
            raise ValueError("a constrained item needs at least one constraint.")
        return super().label_from_file(label, choices, fields)

    def fixed_ending(self, item: Item) -> str:
        _, start, rules = item.question.rpartition(_RULES_START)
        return start + rules if start else ""
