"""What every simulated model knows of the exam's world."""

import hashlib
import re

SPECIMEN = re.compile(r"specimen ([a-z]+)-([a-z]{10})")
MINERALS = ["quartz", "basalt", "gypsum", "calcite"]


def chance(*ids):
    return int.from_bytes(hashlib.sha256(repr(ids).encode()).digest()[:7]) / 2**56


def tagged(tag, text):
    return re.findall(rf"<{tag}>(.*?)</{tag}>", text, re.DOTALL)


def answers_to(question):
    """The right answer, then the commonest mistake, then two rarer ones."""
    code = SPECIMEN.search(question)[2]
    options = [str(10 + int(chance(code) * 80) + step) for step in range(4)] if "how many" in question else MINERALS
    return sorted(options, key=lambda option: chance(code, option))


def depth_of(question):
    """The log-odds by which its author made it harder."""
    return max(map(int, re.findall(r"at depth (\d+)", question)), default=0)
