"""Time, recall and false merges of the search for duplicates, beside an exact match of the wording. Simulated.

python experiments/duplicates.py
"""

import random
import time
from dataclasses import replace

from examboard.records import Item
from examboard.wording import wording
from examboard.writing.duplicates import Seen, Signature

DICE = random.Random(0)
WORDS = ["".join(DICE.choices("bcdfgklmnprtv", k=3)) + "".join(DICE.choices("aeiou", k=2)) for _ in range(5000)]
ZIPF = [sum(1 / (rank + 1) for rank in range(last + 1)) for last in range(len(WORDS))]


def fresh():
    words = DICE.choices(WORDS, cum_weights=ZIPF, k=DICE.randint(7, 14))
    question = f"Which {' '.join(words)} of {DICE.choice(WORDS).title()} in {DICE.randint(1, 99)} years?"
    return Item("", "text", question, (), DICE.choice(WORDS[:50]), "", "", 0, 0)


def edited(item, change):
    first, *middle = item.question.split()
    middle, tail = middle[:-5], middle[-5:]
    return replace(item, question=" ".join([first, *change(middle), *tail]))


SAME = {
    "spacing and marks": lambda item: replace(item, question=item.question.replace(" ", "  ").rstrip("?")),
    "words reordered": lambda item: edited(item, lambda words: words[3:] + words[:3]),
    "a word added": lambda item: edited(item, lambda words: [*words, DICE.choice(WORDS)]),
    "a word replaced": lambda item: edited(item, lambda words: [DICE.choice(WORDS), *words[1:]]),
}
DIFFERENT = {
    "another number": lambda item: replace(item, question=item.question.replace(" years", "0 years")),
    "another document": lambda item: replace(item, document="other.pdf"),
    "another name": lambda item: replace(item, question=item.question.replace(" of ", " of Ob")),
    "a negation": lambda item: edited(item, lambda words: ["not", *words]),
}

if __name__ == "__main__":
    for count in (10_000, 100_000):
        originals = [fresh() for _ in range(count * 84 // 100)]
        planted = [
            (name, change(item))
            for name, change in (SAME | DIFFERENT).items()
            for item in DICE.sample(originals, count // 50)
        ]
        rows, seen, merged = [("unrelated", item) for item in originals] + planted, Seen(), {}
        started = time.process_time()
        for name, item in rows:
            merged.setdefault(name, []).append(is_seen := (signature := Signature.of(item)) in seen)
            if not is_seen:
                seen.add(signature)
        print(f"{len(rows):,} items: {time.process_time() - started:.2f} s")
        exact = {wording(item.question) for item in originals}
        for name, found in merged.items():
            alike = [wording(item.question) in exact for each, item in planted if each == name]
            print(
                f"  {name:18} merged {sum(found) / len(found):7.2%}"
                + (f"; by exact match {sum(alike) / len(alike):.0%}" if alike else "")
            )
