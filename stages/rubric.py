"""Set the rubric by which judges grade open items."""

from examboard.grading.rubric import DEFAULT_RUBRIC
from examboard.progress import note

from .context import Outputs, Run


def run(run: Run) -> Outputs:
    note(f"rubric: the default one, on {', '.join(aspect.aspect for aspect in DEFAULT_RUBRIC)}.")
    return {"rubric": [vars(aspect) for aspect in DEFAULT_RUBRIC]}
