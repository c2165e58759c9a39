"""The input of a run's report, and tables in the form that templates and charts take."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class RunRecord:
    """All that the report is made from. Each model has its `name, id, family, roles, served_as`."""

    subject: str
    models: list[dict[str, Any]]
    # The stages' tables by their names, with `usage`, `checks` and `history`.
    tables: Mapping[str, pd.DataFrame]
    shows_questions: bool = True


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table's rows as dictionaries, with None for missing values."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
