"""A judge with a hidden standard, which good criteria reveal, and ratings by a person who holds it."""

import json
import re

import pandas as pd

from support.specimens import chance, tagged


def ratings(count, seed=0):
    rows = []
    for n in range(count):
        polish, sources = (1 + int(5 * chance(seed, n, trait)) for trait in ("polish", "sources"))
        output = f"Answer {seed}-{n}, with polish {polish} and sources {sources}."
        rows.append(
            {"id": n, "group": n // 2, "source": f"Question {seed}-{n // 2}?", "output": output, "overall": sources}
        )
    return pd.DataFrame(rows)


def judge(call, heeds_criteria=True):
    """One draft in five names the standard. Without that it goes by polish; if it heeds nothing, by mood."""
    instructions = call.messages[0]["content"]
    if call.purpose in ("draft_criteria", "revise_criteria"):
        luck = chance(call.prompt)
        return json.dumps({"criteria": f"Reward {'sources' if luck < 0.2 else 'style'}, as in note {luck:.6f}."})
    trait = "sources" if heeds_criteria and "Reward sources" in instructions else "polish"
    given = int(re.search(rf"{trait} (\d)", tagged("answer", call.prompt)[0])[1])
    noise = (chance(instructions, call.prompt) - 0.5) * (1.5 if heeds_criteria else 6)
    return json.dumps({"reasoning": "Read.", "overall": min(5, max(1, round(given + noise)))})
