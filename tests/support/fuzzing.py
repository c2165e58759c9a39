"""Mutations of good inputs for each parser that we wrote. A parser may refuse its input, but never crash on it."""

import json
import random
from contextlib import suppress

from examboard.documents.passages import quotes
from examboard.errors import InputError
from examboard.graders.judges.verdict_reader import read_verdict
from examboard.kinds.arithmetic import comes_to
from examboard.kinds.constrained import Constraints
from examboard.kinds.files import read_items, read_replies
from examboard.readers.ratings import read_ratings
from examboard.readers.results import read_results
from examboard.readers.review import read_corrections, read_sheet_ratings
from support.rules import grade_reply

SCRAPS = [
    *"\"',;\t\n\r\x00\\{}[]()*^%$-.:=|<>½²٣İß\ufeff\u2028",
    *(
        "NaN",
        "1e999",
        "-0",
        "9" * 5000,
        "null",
        "**",
        "\\frac{",
        "\\boxed{",
        "Answer: ",
        "(b)",
        "[[",
        "```",
        "...",
        "\r\n",
        "true",
    ),
]
REPLIES = [
    "Answer: B",
    "It is 1,450.5 km, so \\boxed{\\frac{3}{4}}.",
    "**(C) Paris**",
    '{"answer": "twenty-one"}',
    "2 or 3%",
]
VERDICTS = [
    '{"better": "first"}',
    "Output (a) is short. Therefore, Output (b) is better.",
    "[[A]]",
    "Both are equally good.",
]
EXPRESSIONS = ["(3 + 4.5) * 2 ** 3 / 7", "round(sqrt(2) * comb(10, 3), 2)", "-5 % 3 // max(1, 2)"]
LOG = {
    "version": 2,
    "status": "success",
    "eval": {"task": "t", "model": "m"},
    "samples": [{"id": 1, "scores": {"s": {"value": "C"}}}],
}
TABLES = [
    'item_id,question,choices,label,reply,model\n1,"Why, then?","[""a"", ""b""]",A,B,m\n2,What is 2+2?,,4,4,m\n',
    "item_id;model;score;judge;length\n1;a;0,5;j;10\n2;b;1;j;20\n",
    '{"item_id": 1, "model_a": "x", "model_b": "y", "winner": "tie"}\n'
    '{"item_id": 2, "model_a": "y", "model_b": "x", "winner": "a"}\n',
    '[{"id": 1, "item_id": "i", "answer_id": "a", "overall": 3, "correction": "ok", '
    '"question": "Q?", "answer": {"text": ["a"]}}]',
    json.dumps(LOG),
    '{"doc_id": 0, "doc": {"id": "a"}, "filter": "none", "metrics": ["acc"], "acc": 1.0}\n',
]


def mutated(text, dice):
    for _ in range(dice.randint(1, 4)):
        start = dice.randint(0, len(text))
        end = min(len(text), start + dice.choice([0, 0, 1, 3, 20]))
        text = (
            text[:start]
            + dice.choice([dice.choice(SCRAPS), "", text[start:end] * 3, text[dice.randint(0, len(text)) :][:12]])
            + text[end:]
        )
    return text


def answers(dice, _):
    reply, (kind, label) = (
        mutated(dice.choice(REPLIES), dice),
        dice.choice([("choice", "B"), ("number", "1450.5"), ("text", "Paris")]),
    )
    assert grade_reply(
        kind, label, reply, choices=["Rome", "3", "Paris"], language=dice.choice([None, "de"])
    ).value in (0, 1)
    assert "json_object" in Constraints(json_object=True, required=["zzz"], bullets=2).broken_by(f"x{reply}")
    assert not quotes(f"{reply} in no passage at all", reply)


def verdicts(dice, _):
    assert read_verdict(mutated(dice.choice(VERDICTS), dice), [mutated(dice.choice(VERDICTS), dice)]) in (
        "a",
        "b",
        "tie",
        None,
    )


def expressions(dice, _):
    assert comes_to(mutated(dice.choice(EXPRESSIONS), dice), mutated("8.57", dice)) in (True, False)


def tables(dice, folder):
    path = folder / dice.choice(["table.json", "table.jsonl"])
    path.write_bytes(
        mutated(dice.choice(TABLES), dice).encode(dice.choice(["utf-8", "utf-8", "utf-16", "cp1252"]), "replace")
    )
    for read in (
        read_items,
        read_replies,
        read_results,
        read_ratings,
        read_corrections,
        lambda p: read_sheet_ratings(p, {"overall": (1, 5)}),
    ):
        with suppress(InputError):
            assert read(path) is not None


PARSERS = {parser.__name__: parser for parser in (answers, verdicts, expressions, tables)}


def try_seed(name, seed, folder):
    PARSERS[name](random.Random(seed), folder)
