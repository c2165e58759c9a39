"""Draw the benchmark's items from the generators' banks, in proportion to the banks' weights."""

import pandas as pd

from examboard.hashing import digest
from examboard.stats.silencer import quotas


def draw(items: pd.DataFrame, weights: pd.DataFrame, size: int) -> tuple["pd.Series[bool]", pd.DataFrame]:
    """Which items are drawn, and `weights` with each bank's `items` and `drawn`."""
    sizes = items.groupby("generator").size().rename("items")
    banks = weights.set_index("generator").reindex(sizes.index, fill_value=0.0).join(sizes)
    # Anchors are always drawn, and the weights share out the rest.
    is_anchor = items["anchor_of"].notna()
    anchors = is_anchor.groupby(items["generator"]).sum().to_numpy()
    banks["drawn"] = anchors + quotas(
        banks["weight"].to_numpy(), size - anchors.sum(), banks["items"].to_numpy() - anchors
    )
    hashes = items["item_id"].map(lambda item_id: digest("draw", item_id))
    # Each kind is spread evenly over a bank's order, so that the draw keeps the mix of kinds.
    by_kind = hashes.groupby([items["generator"], items["capability"], items["kind"]])
    spread = (by_kind.rank() - 0.5) / by_kind.transform("size")
    ordered = items.assign(spread=spread.mask(is_anchor, 0), hash=hashes).sort_values(["spread", "hash"])
    drawn = ordered.groupby("generator").cumcount() < ordered["generator"].map(banks["drawn"])
    return drawn.reindex(items.index), banks.reset_index()
