"""The item browser's data, cut and packed so that the page stays small enough to forward."""

import base64
import gzip
import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from examboard.report.record import records

MOST_ITEMS = 5000
# Prose packs to a third, and base64 adds a third to that.
_ROOM_FOR_REPLIES, _ROOM_FOR_ITEMS, _ROOM_FOR_IMAGES = 18_000_000, 8_000_000, 3_000_000
_LONGEST_TEXT = 4000
_PACKED_FROM = 2_000_000
_TEXTS = ("question", "draft_question", "label", "draft_label", "passage", "quotation", "spec")
_FACTS = (
    *(
        "item_id",
        "kind",
        "capability",
        "topic",
        "generator",
        "paraphraser",
        "not_reworded",
        "calibration",
        "adjudicator",
    ),
    *("document", "page", "expression", "anchor_of"),
)


def browser_data(tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """The data of the item browser: `items`, or `packed`, which is the same as gzipped JSON in base64."""
    everything, drawn = tables["labels/items"], set(tables["ensemble/benchmark"]["item_id"])
    items = everything.sort_values("item_id", key=lambda ids: ~ids.isin(drawn), kind="stable").head(MOST_ITEMS)
    answers, scores, votes = (
        tables[name][tables[name]["item_id"].isin(items["item_id"])]
        for name in ("answers/answers", "scores/scores", "labels/votes")
    )
    marks, replies, voted = defaultdict(list), defaultdict(list), defaultdict(list)
    for item_id, model, judge, status, score in _rows(scores, "item_id", "model", "judge", "status", "score"):
        marks[item_id, model].append([judge, status, score and round(score, 3)])
    room = _room(answers["reply"], _ROOM_FOR_REPLIES)
    for item_id, model, reply in _rows(answers, "item_id", "model", "reply"):
        replies[item_id].append([model, _cut(reply, room), marks[item_id, model]])
    for item_id, model, vote in _rows(votes, "item_id", "model", "vote"):
        voted[item_id].append([model, vote])
    doubts = dict(_rows(tables["ensemble/item_analysis"], "item_id", "doubt"))
    room = _room(pd.concat([items[name].dropna() for name in _TEXTS if name in items]), _ROOM_FOR_ITEMS)
    fits = items["image"].str.startswith("data:").eq(True) & (
        items["image"].str.len().fillna(0).cumsum() <= _ROOM_FOR_IMAGES
    )
    shown = [
        {name: row[name] for name in _FACTS if row[name] is not None}
        | {name: _cut(row[name], room) for name in _TEXTS if row.get(name)}
        | {"choices": [_cut(choice, room) for choice in row["choices"]], "image": row["image"]}
        | {
            "drawn": (key := row["item_id"]) in drawn,
            "doubt": doubts.get(key),
            "votes": voted[key],
            "answers": replies[key],
        }
        for row in records(items.assign(image=items["image"].where(fits)))
    ]
    text = json.dumps(shown, separators=(",", ":")).encode()
    return (
        {"items": shown}
        if len(text) < _PACKED_FROM
        else {"packed": base64.b64encode(gzip.compress(text, 6, mtime=0)).decode()}
    )


def _rows(table: pd.DataFrame, *columns: str) -> "zip[tuple[Any, ...]]":
    return zip(*(table[name].astype(object).where(table[name].notna(), None).tolist() for name in columns), strict=True)


def _room(texts: "pd.Series[str]", room: int) -> int:
    """The length to cut texts to, so that all of them fit in `room` characters."""
    lengths, longest = texts.str.len(), _LONGEST_TEXT
    while longest > 40 and lengths.clip(upper=longest).sum() > room:
        longest = longest * 4 // 5
    return longest


def _cut(text: str, room: int) -> str:
    """Shorten a text in the middle, since an answer's end holds its conclusion."""
    return text if len(text) <= room else f"{text[: 2 * room // 3]} […] {text[-room // 3 :]}"
