"""The declarations of all stored tables, by name. `data/README.md` describes them."""

from examboard.tables.audits import AUDITS
from examboard.tables.common import calls
from examboard.tables.grading import GRADING
from examboard.tables.history import HISTORY
from examboard.tables.results import RESULTS
from examboard.tables.writing import WRITING

# The stages that call models, in order. Each writes a table of the calls that it used.
CALLING_STAGES = (
    *("topics", "questions", "paraphrase", "labels"),
    *("answers", "rubric", "scores", "followups", "comparisons", "audit"),
)

TABLES = {table.name: table for table in (*WRITING, *GRADING, *AUDITS, *RESULTS, *HISTORY, *map(calls, CALLING_STAGES))}
