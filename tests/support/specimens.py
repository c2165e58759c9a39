"""What every simulated model knows of the exam's world."""

import hashlib
import re

SPECIMEN = re.compile(r"specimen ([a-z]+)-([a-z]{10})")
MINERALS = ["quartz", "basalt", "gypsum", "calcite"]


def chance(*ids):
    return int.from_bytes(hashlib.sha256(repr(ids).encode()).digest()[:7]) / 2**56


def tagged(tag, text):
    return re.findall(rf"<{tag}>(.*?)</{tag}>", text, re.DOTALL)
