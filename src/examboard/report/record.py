"""All that the report of a run is made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class RunRecord:
    subject: str
    # Each has its `name, id, family, roles, served_as`.
    models: list[dict[str, Any]]
    # The stages' tables by their names, with `usage`, `checks` and `history`.
    tables: Mapping[str, pd.DataFrame]
    shows_questions: bool = True


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
