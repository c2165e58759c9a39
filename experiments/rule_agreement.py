"""Compare grading by rule with the readings recorded by the authors of GSM8K and MMLU-Pro.

    EXAMBOARD_DATA=FOLDER python experiments/rule_agreement.py [--show]

--show prints every reply on which the two differ.
"""

import gzip
import json
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from examboard.kinds import KINDS
from examboard.vocabulary import Status

# The form that MMLU-Pro's prompt asks for. It is independent of the reader under test.
STATES_A_LETTER = re.compile(r"[Aa]nswer is \(?[A-J]\b")


def rows(path: Path) -> list[dict[str, Any]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def excerpt(reply: str) -> str:
    return repr(reply if len(reply) < 420 else f"{reply[:120]} [...] {reply[-300:]}")


def gsm8k(folder: Path, show: bool) -> None:
    counts: Counter[str] = Counter()
    for row in rows(folder / "gsm8k/results.jsonl.gz"):
        grade = KINDS["number"].grader.grade(row["gold"], row["reply"])
        stated = "states an answer" if "\nA: " in row["reply"] else "has no answer line"
        outcome = "same flag" if grade.value == row["correct"] else "different flag"
        counts[f"{stated}, {outcome}, {grade.status}"] += 1
        if show and (grade.value != row["correct"] or ("\nA: " in row["reply"]) != (grade.status == Status.GRADED)):
            print(row["item_id"], row["model"], row["gold"], grade, excerpt(row["reply"][-120:]))
    report("gsm8k", counts)


def mmlu_pro(folder: Path, show: bool) -> None:
    options = {item["item_id"]: item["options"] for item in rows(folder / "mmlu_pro/items.jsonl.gz")}
    counts: Counter[str] = Counter()
    for row in rows(folder / "mmlu_pro/replies.jsonl"):
        ours = KINDS["choice"].grader.grade(row["answer"], row["reply"], choices=options[row["item_id"]]).extracted
        if not row["pred"]:
            group = "no letter recorded"
        elif STATES_A_LETTER.search(row["reply"]):
            group = "letter recorded and stated"
        else:
            group = "letter recorded but not stated"
        outcome = "no letter" if not ours else "the same letter" if ours == row["pred"] else "another letter"
        counts[f"{group}: we read {outcome}"] += 1
        if show and ours != row["pred"]:
            print(
                row["item_id"],
                f"label {row['answer']} recorded {row['pred']} ours {ours}",
                excerpt(row["reply"]),
            )
    report("mmlu_pro", counts)


def report(name: str, counts: Counter[str]) -> None:
    print(f"{name}: {counts.total()} replies")
    for outcome, count in sorted(counts.items()):
        print(f"  {count:5}  {outcome}")


if __name__ == "__main__":
    if not (data := os.environ.get("EXAMBOARD_DATA")):
        print("Skipped: set EXAMBOARD_DATA to the folder that holds gsm8k/ and mmlu_pro/.")
        sys.exit()
    gsm8k(Path(data), "--show" in sys.argv)
    mmlu_pro(Path(data), "--show" in sys.argv)
