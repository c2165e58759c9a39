"""Choosing the labels and answers for a person to review."""

from collections.abc import Collection, Mapping
from string import ascii_uppercase
from typing import Any

import pandas as pd

from examboard.hashing import digest
from examboard.rating_ids import LONGEST_RATED, RANDOM, split_of
from examboard.readers.review import CONFIRMED, FORMAT_VERSION, INVALID

_CHECK = f"Check the label. Under correction, write {CONFIRMED}, {INVALID} or the right answer."
_RATE = "Rate the answer."


def sheet(
    tables: Mapping[str, pd.DataFrame],
    scales: Mapping[str, tuple[int, int]],
    done: Collection[str],
    labels: int,
    answers: int,
) -> pd.DataFrame:
    """The review sheet: `labels` to check, then `answers` to rate, less the ids that are `done`. It names no model."""
    items = tables["labels/items"].set_index("item_id")
    doubtful = tables["ensemble/item_analysis"].dropna(subset="doubt")
    doubtful = doubtful[~doubtful["item_id"].isin(done)].head(labels)
    rows = [
        _item_columns(items, item_id) | {"task": _CHECK, "label": items.at[item_id, "label"], "likelier": likelier}
        for item_id, likelier in zip(doubtful["item_id"], doubtful["likelier_label"], strict=True)
    ]
    replies = tables["answers/answers"].set_index(["item_id", "model"])["reply"]
    for row in _to_rate(tables["scores/scores"], done, answers).to_dict("records"):
        reply = str(replies[row["item_id"], row["model"]])[:LONGEST_RATED]
        rows.append(
            _item_columns(items, row["item_id"]) | {"task": _RATE, "answer": reply, "answer_id": row["answer_id"]}
        )
    to_fill = [f"{aspect} ({low} to {high})" for aspect, (low, high) in scales.items()]
    columns = ["task", "question", "options", "passage", "label", "likelier", "correction", "answer", *to_fill]
    return pd.DataFrame(rows, columns=[*columns, "item_id", "answer_id"]).assign(version=FORMAT_VERSION)


def _item_columns(items: pd.DataFrame, item_id: str) -> dict[str, Any]:
    item: Any = items.loc[item_id]
    options = "\n".join(f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, item["choices"], strict=False))
    if not options and pd.notna(item["spec"]):
        options = item["spec"][:LONGEST_RATED]
    # The prefix stops spreadsheets from taking 12345e678901 for a number.
    shown = {"item_id": f"item-{item_id}", "question": item["question"][:LONGEST_RATED], "options": options}
    return shown | {"passage": item["passage"]}


def _to_rate(scores: pd.DataFrame, done: Collection[str], count: int) -> pd.DataFrame:
    """Choose answers to rate: half at random with the models taking turns, and half spanning the judges' scores."""
    graded = scores[scores["answer_id"].notna() & ~scores["answer_id"].isin(done)]
    answers = graded.groupby(["item_id", "model", "answer_id"], as_index=False)[["score"]].mean()
    answers = answers.assign(hash=answers["answer_id"].map(lambda each: digest("rate", each))).sort_values("hash")
    is_random = answers["item_id"].map(split_of).eq(RANDOM)
    strata = answers["model"].where(is_random, (4 * answers["score"]).round().astype(str))
    answers = answers.assign(turn=answers.groupby([is_random, strata], dropna=False).cumcount())
    ordered = answers.sort_values(["turn", "hash"]).drop_duplicates("answer_id")
    place = ordered.groupby(is_random).cumcount()
    return ordered.assign(place=place).sort_values(["place", "hash"]).head(count).sort_values("hash")
