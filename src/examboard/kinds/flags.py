"""Adding columns that say how each item is labelled and graded, so that the analysis needs no knowledge of kinds."""

import pandas as pd

from examboard.kinds import is_judged, kind_of
from examboard.records import Item


def with_kind_flags(items: pd.DataFrame) -> pd.DataFrame:
    """Add three boolean columns to a table of items.

    `is_judged`: only a judge can score its answers. `is_voted`: the generators vote on labels of its kind.
    `case_matters`: two answers that differ in letter case are different answers, as they are in JSON.
    """
    records = [Item.from_row(row) for row in items.to_dict("records")]
    return items.assign(
        is_judged=[is_judged(item) for item in records],
        is_voted=[kind_of(item).is_voted for item in records],
        case_matters=[kind_of(item).label_is_json for item in records],
    )
