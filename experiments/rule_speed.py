"""Time grading by rule beside math-verify's own parse and verify, on ordinary and on hostile replies.

    python experiments/rule_speed.py

Times are CPU time. Ordinary replies take the median of 21 calls, each with a fresh number so that no cache
answers; the others run once. math-verify keeps its default limit of 5 s a step. Exits 1 if any reply takes
us more than LIMIT seconds, as any kind.
"""

import logging
import statistics
import sys
import time
from collections.abc import Callable

from math_verify import parse, verify

from examboard.kinds import KINDS

LIMIT = 3.0
MEGABYTE = 1_000_000
WORKING = "She buys 12 apples and then 7 more, so she has 12 + 7 = 19 of them. "
CHOICES = ("iron", "tin", "zinc", "lead")

ORDINARY = {
    "answer line": ("number", "@", "Answer: @"),
    "JSON": ("number", "@", '{"answer": "@"}'),
    "1 kB of working": ("number", "@", WORKING * 15 + "The answer is @."),
    "unannounced": ("number", "@", "The bill comes to $@.00."),
    "boxed fraction": ("number", "-2/@", r"\boxed{-\dfrac{2}{@}}"),
    "surd": ("number", r"2\sqrt{@}", r"\boxed{\sqrt{4 \cdot @}}"),
    "choice": ("choice", "B", "Of @, the answer is (B)."),
    "text": ("text", "Paris", "Since @ the answer is Paris."),
}
HOSTILE = {
    "1 MB of working": WORKING * (MEGABYTE // len(WORKING)) + "Answer: 19",
    "power tower": r"\boxed{9^{9^{9^9}}}",
    "9^9^9^9": "Answer: $9^9^9^9$",
    "huge factorial": r"\boxed{99999999!}",
    "5,000 nested braces": r"\boxed{" + "{" * 5000 + "1" + "}" * 5001,
}
REPEATED = [
    *("Answer: ", "answer is 1 or ", "\\boxed{", "\\boxed{1} or ", '{"answer": ', '"answer":"1",', "<think>"),
    *(
        "<answer>",
        "\nQuestion: ",
        "wait, ",
        "1,",
        "1 ",
        "A. ",
        "(A) ",
        "one ",
        "答案是",
        "一",
        "e\u0301\u0323",
    ),
    *("\u0301\u0323", "\\text{", "* ", "1^", "1=", "x+", *'9 \n{($*_\\.,-"a²½ﷺ'),
]
# The costliest found that still reach the parser.
EXPRESSIONS = [
    "+".join(f"{index}x" for index in range(1, 50)),
    r"\sin(\cos(\tan(\ln(x+y+z))))",
    "(" * 5 + "x+1" + ")^{2}" * 5,
    r"\frac{1}{1+\frac{1}{1+\frac{1}{1+\frac{1}{1+\frac{1}{x}}}}}",
    "".join(f"(x+{index})" for index in range(30)),
    "(x+y)^{2}(x-y)^{2}=x^{3}+y^{3}+7",
    "x^{3}-3x+1>0",
    "(x!, 999!, 9^{1999}]",
    "abc/" * 45 + "2",
]


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def ours(kind: str, label: str, reply: str) -> None:
    KINDS[kind].grader.grade(label, reply, choices=CHOICES)


def peer(label: str, reply: str) -> None:
    verify(parse(f"${label}$"), parse(reply))


def slowest_kind(reply: str) -> float:
    labels = [("choice", "B"), ("text", "Paris")]
    labels += [("number", label) for label in ("19", r"2\sqrt{3}", "(1, 2]", "x + y = 1")]
    return max(seconds(ours, kind, label, reply) for kind, label in labels)


def main() -> int:
    logging.disable(logging.WARNING)
    ours("number", r"\sqrt{8}", r"\boxed{2\sqrt{2}}")
    peer(r"\sqrt{8}", r"\boxed{2\sqrt{2}}")
    print(f"{'ms a reply':24}{'ours':>10}{'math-verify':>14}")
    for name, (kind, label, reply) in ORDINARY.items():
        cases = [(label.replace("@", str(n)), reply.replace("@", str(n))) for n in range(101, 122)]
        mine = statistics.median(seconds(ours, kind, *case) for case in cases)
        theirs = statistics.median(seconds(peer, *case) for case in cases)
        print(f"{name:24}{mine * 1e3:10.3f}" + (f"{theirs * 1e3:14.3f}" if kind == "number" else ""))

    times = {name: slowest_kind(reply) for name, reply in HOSTILE.items()}
    for name, reply in HOSTILE.items():
        print(f"{name:24}{times[name] * 1e3:10.3f}{seconds(peer, '19', reply) * 1e3:14.3f}")

    floods = {unit: slowest_kind("Answer: " + unit * (MEGABYTE // len(unit.encode()))) for unit in REPEATED}
    formulas = {formula: slowest_kind(rf"\boxed{{{formula}}}") for formula in EXPRESSIONS}
    for title, group in (("1 MB of one fragment", floods), ("costly expressions", formulas)):
        print(f"{title}: {len(group)} replies, median {statistics.median(group.values()):.2f} s; slowest:")
        for name in sorted(group, key=group.__getitem__, reverse=True)[:3]:
            print(f"  {group[name]:6.2f} s  {name[:50]!r}")
    return int(max((times | floods | formulas).values()) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
