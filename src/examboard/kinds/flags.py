"""What the analysis must know of each item's kind, as columns."""

import pandas as pd

from examboard.kinds import is_judged, kind_of
from examboard.records import Item


def with_kind_flags(items: pd.DataFrame) -> pd.DataFrame:
    """Add `is_judged`, `is_voted`, and `case_matters` in its answers."""
    records = [Item.from_row(row) for row in items.to_dict("records")]
    return items.assign(
        is_judged=[is_judged(item) for item in records],
        is_voted=[kind_of(item).is_voted for item in records],
        case_matters=[kind_of(item).label_is_json for item in records],
    )
