"""Language models write, sit and grade a fresh exam; their self-bias is measured and removed.

Only the names in `__all__` are public. Every submodule is private and may change.
"""

from typing import TYPE_CHECKING

from examboard.errors import ExamboardError, InputError
from examboard.version import __version__

if TYPE_CHECKING:
    from examboard.api import (
        Placement,
        Ranking,
        Score,
        ShortForm,
        agreement,
        analyse_items,
        ask,
        contamination,
        grade,
        rank,
        short_form,
    )

__all__ = [
    "ExamboardError",
    "InputError",
    "Placement",
    "Ranking",
    "Score",
    "ShortForm",
    "__version__",
    "agreement",
    "analyse_items",
    "ask",
    "contamination",
    "grade",
    "rank",
    "short_form",
]


if not TYPE_CHECKING:
    # The command line imports this module, and must not wait for pandas to print its help.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'examboard' has no attribute {name!r}")
        from examboard import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
