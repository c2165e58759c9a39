"""The kinds of item. A kind says how its items are written, checked, asked, voted on and graded.

A kind registers itself when its module is imported. The order breaks ties in a bank's plan, so add a new one last.
"""

# ruff: noqa: F401, I001
from examboard.kinds import choice
from examboard.kinds import number
from examboard.kinds import text
from examboard.kinds import open_ended
from examboard.kinds import constrained
from examboard.kinds import json_value

from examboard.kinds.base import FORMS, KINDS, Kind, grader_of, is_essay, is_judged, kind_of

__all__ = ["FORMS", "KINDS", "Kind", "grader_of", "is_essay", "is_judged", "kind_of"]
