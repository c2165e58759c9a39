"""What a new exam takes from the earlier editions: what to avoid, what to repeat, and what to surpass."""

from dataclasses import replace

import pandas as pd

from examboard.hashing import digest
from examboard.records import Item

# The share of right answers on a missed item. One that nobody got right is more often mislabelled than hard.
_LEAST_RIGHT, _MOST_RIGHT = 0.01, 0.5


def from_earlier_editions(history: pd.DataFrame, anchor_count: int) -> tuple[list[Item], list[Item], list[Item]]:
    """All their items in both wordings; the anchors; and those that most candidates missed, the latest first."""
    items, drafts, anchors, missed = [], [], [], []
    for row in history.to_dict("records"):
        item = Item.from_row(row)
        items.append(item)
        drafts.append(replace(item, question=row["draft_question"]))
        if row["may_anchor"]:
            anchors.append(replace(item, anchor_of=row["edition"]))
        if _LEAST_RIGHT <= row["share_right"] <= _MOST_RIGHT and not item.image and not item.passage:
            missed.append(item)
    anchors.sort(key=lambda item: digest("anchor", item.item_id))
    return [*items, *drafts], anchors[:anchor_count], missed[::-1]
