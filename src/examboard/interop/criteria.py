"""Writing the criteria file. `readers.criteria` reads it."""

import io
import math
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import FoldedScalarString

from examboard.graders.judges.autocalibrate import Outcome
from examboard.graders.judges.rubric import Aspect
from examboard.readers.criteria import FORMAT_VERSION

_HEADING = """\
# What judges grade open answers on. An entry with a `judge` takes the place of the general one for that judge.
# `test` gives Spearman's correlation with held-out ratings, and the 95% interval of the gain.
"""
_FIGURES = ("before", "after", "gain", "low", "high")


def criteria_text(rubric: Sequence[Aspect], outcomes: Sequence[Outcome]) -> str:
    tests = {(each.aspect, each.judge): each for each in outcomes if each.adopted}
    entries = []
    for aspect in rubric:
        entry: dict[str, Any] = {"aspect": aspect.aspect} | ({"judge": aspect.judge} if aspect.judge else {})
        # Only plain text survives folding unchanged.
        folds = aspect.criteria.isprintable() and aspect.criteria == " ".join(aspect.criteria.split())
        entry |= {"low": aspect.low, "high": aspect.high}
        entry["criteria"] = FoldedScalarString(aspect.criteria) if folds else aspect.criteria
        if aspect.judge and (test := tests.get((aspect.aspect, aspect.judge))):
            figures = {name: round(value, 3) for name in _FIGURES if not math.isnan(value := getattr(test, name))}
            entry["test"] = {"n": test.n} | figures
        entries.append(entry)
    yaml, text = YAML(), io.StringIO()
    yaml.width = 110
    yaml.indent(sequence=4, offset=2)
    yaml.dump({"version": FORMAT_VERSION, "rubric": entries}, text)
    return _HEADING + text.getvalue()
