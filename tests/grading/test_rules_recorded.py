"""Real models' replies, beside the readings that the authors of GSM8K and MMLU-Pro recorded."""

import gzip
import json
import os
import re
from pathlib import Path

import pytest

from support.rules import grade_reply, read_answer

DATA = os.environ.get("EXAMBOARD_DATA")
pytestmark = pytest.mark.skipif(not DATA, reason="EXAMBOARD_DATA does not name the folder of public data")


def rows(name):
    content = Path(DATA, name).read_bytes()
    return [json.loads(line) for line in (gzip.decompress(content) if name.endswith(".gz") else content).splitlines()]


def test_every_gsm8k_flag_is_reproduced():
    results = rows("gsm8k/results.jsonl.gz")
    scores = [grade_reply("number", row["gold"], row["reply"]).value for row in results]
    assert len(results) == 5276
    assert scores == [row["correct"] for row in results]


def test_mmlu_pro_letters_are_reproduced_where_the_reply_states_one_letter():
    options = {item["item_id"]: item["options"] for item in rows("mmlu_pro/items.jsonl.gz")}
    agreements = [
        read_answer("choice", row["reply"], choices=options[row["item_id"]]) == row["pred"]
        for row in rows("mmlu_pro/replies.jsonl")
        if len(set(re.findall(r"[Aa]nswer is \(?([A-J])\b", row["reply"]))) == 1 and row["pred"]
    ]
    assert len(agreements) > 1500
    assert sum(agreements) / len(agreements) >= 0.99
