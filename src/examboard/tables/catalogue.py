"""Every table that the stages write. `data/README.md` describes them."""

from examboard.tables.common import calls
from examboard.tables.grading import GRADING
from examboard.tables.results import RESULTS
from examboard.tables.writing import WRITING

CALLING_STAGES = ("topics", "questions", "paraphrase", "labels", "answers", "scores", "followups", "comparisons")

TABLES = {table.name: table for table in (*WRITING, *GRADING, *RESULTS, *map(calls, CALLING_STAGES))}
