"""One item's life, from its topic to its weight."""

import json
from collections.abc import Callable, Iterator
from string import ascii_uppercase
from typing import Any

import pandas as pd

from examboard.progress import listed

Tables = Callable[[str], pd.DataFrame]


def life(tables: Tables, item_id: str) -> dict[str, Any] | None:
    """None if the exam never had the item."""

    def rows(table: str, *columns: str) -> list[dict[Any, Any]]:
        frame = tables(table)
        found = frame.loc[frame["item_id"] == item_id, list(columns or frame.columns.drop("item_id"))]
        return found.astype(object).where(found.notna(), None).to_dict("records")

    if not (worded := rows("paraphrase/paraphrased")):
        return None
    draft, kept, banks = worded[0], rows("labels/items"), tables("ensemble/weights").set_index("generator")
    item, author = kept[0] if kept else {}, draft["generator"]
    has_weight = bool(kept) and author in banks.index
    return {
        "item_id": item_id,
        **{name: draft[name] for name in ("kind", "capability", "topic", "anchor_of")},
        "source": {name: draft[name] for name in ("document", "page", "passage", "quotation")},
        "author": author,
        "prompt": None if draft["anchor_of"] else _prompt(tables("questions/calls"), draft),
        "draft": {"question": draft["draft_question"], "choices": list(draft["choices"]), "label": draft["label"]},
        "rewording": {name: draft[name] for name in ("question", "paraphraser", "not_reworded")},
        "votes": rows("labels/votes"),
        "label": {name: item.get(name) for name in ("draft_label", "label", "calibration", "adjudicator")},
        "rejected": next(iter(rows("labels/rejects", "reason", "detail")), None),
        "answers": rows("answers/answers"),
        "scores": rows("scores/scores", "model", "judge", "status", "extracted", "score"),
        "followups": [row for row in rows("followups/followups") if row["round"]],
        "verdicts": rows("comparisons/verdicts", "judge", "model_a", "model_b", "winner"),
        "weight": (banks["weight"] / banks["items"])[author] if has_weight else 0.0,
        "in_benchmark": bool(rows("ensemble/benchmark", "kind")),
    }


def _prompt(calls: pd.DataFrame, draft: dict[Any, Any]) -> list[dict[str, str]] | None:
    repeat = f"{draft['generator']}/{draft['slot']}"
    theirs = calls.loc[calls["model"].eq(draft["generator"]) & calls["purpose"].str.startswith("write_"), "request"]
    for request in map(json.loads, theirs[theirs.str.contains(json.dumps(repeat, ensure_ascii=False), regex=False)]):
        if (request["repeat"], request["attempt"]) == (repeat, draft["attempt"]):
            return list(request["messages"])
    return None


def told(story: dict[str, Any]) -> str:
    blocks = [(title, text) for title, text in _chapters(story) if text]
    return "\n".join(f"{title:<10}" + str(text).replace("\n", "\n" + " " * 10) for title, text in blocks)


def _chapters(story: dict[str, Any]) -> Iterator[tuple[str, object]]:
    source, draft, rewording, label = (story[name] for name in ("source", "draft", "rewording", "label"))
    yield "Item", f"{story['item_id']}, {story['kind']}, in {story['edition'] or 'the current run'}"
    yield "Anchor", story["anchor_of"] and f"first asked in {story['anchor_of']}, which has its writing"
    yield "Topic", story["topic"]
    yield "Document", source["document"] and source["document"] + (f", page {source['page']}" if source["page"] else "")
    yield from (("Passage", source["passage"]), ("Quotation", source["quotation"]), ("Author", story["author"]))
    yield "Prompt", "\n".join(f"[{turn['role']}] {turn['content']}" for turn in story["prompt"] or ())
    options = (f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, draft["choices"], strict=False))
    yield "Draft", "\n".join([draft["question"], *options, f"Label: {draft['label']}"])
    reworded = f"by {rewording['paraphraser']}: {rewording['question']}"
    yield "Reworded", f"no ({rewording['not_reworded']})" if rewording["not_reworded"] else reworded
    yield "Votes", listed((f"{vote['model']}: {vote['vote'] or vote['status']}" for vote in story["votes"]), most=200)
    if story["rejected"]:
        yield "Rejected", "{reason}, {detail}".format(**story["rejected"])
        return
    who = (
        " by a person"
        if label["calibration"] == "corrected"
        else label["adjudicator"] and f" by {label['adjudicator']}"
    )
    was = f"; it was {label['draft_label']}" if label["label"] != label["draft_label"] else ""
    yield "Label", f"{label['label']} ({label['calibration']}{who or ''}{was})"
    for answer in story["answers"]:
        marks = [
            (mark["status"] if mark["score"] is None else f"{mark['score']:g}")
            + (f" from {mark['judge']}" * bool(mark["judge"]))
            for mark in story["scores"]
            if mark["model"] == answer["model"]
        ]
        yield "Answer", f"{answer['model']} scored {listed(marks)}:\n{answer['reply'] or answer['status']}"
    yield "Weight", f"{story['weight']:.3%} of the score; {'in' if story['in_benchmark'] else 'not in'} the benchmark"
