"""The one reader of users' files: `read_table`, and a thin layout over it for each kind of table."""

from examboard.readers.items import read_items
from examboard.readers.ratings import aspects, read_ratings
from examboard.readers.replies import read_answers, read_replies
from examboard.readers.results import read_families, read_results
from examboard.readers.table import Reading
from examboard.readers.topics import read_topics

__all__ = [
    "Reading",
    "aspects",
    "read_answers",
    "read_families",
    "read_items",
    "read_ratings",
    "read_replies",
    "read_results",
    "read_topics",
]
