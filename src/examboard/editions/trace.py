"""`examboard trace`: one item's lineage, from its topic through its drafts, votes and answers to its weight."""

import json
from collections.abc import Callable, Iterator
from string import ascii_uppercase
from typing import Any

import pandas as pd

from examboard.progress import listed

Tables = Callable[[str], pd.DataFrame]


def lineage(tables: Tables, item_id: str) -> dict[str, Any] | None:
    """Everything that the tables hold on an item, or None if the exam never had it."""

    def rows(table: str, *columns: str) -> list[dict[Any, Any]]:
        frame = tables(table)
        own = frame.loc[frame["item_id"] == item_id, list(columns or frame.columns.drop("item_id"))]
        return own.astype(object).where(own.notna(), None).to_dict("records")

    if not (worded := rows("paraphrase/paraphrased")):
        return None
    draft, kept, banks = worded[0], rows("labels/items"), tables("ensemble/weights").set_index("generator")
    item, author = kept[0] if kept else {}, draft["generator"]
    has_weight = bool(kept) and author in banks.index
    return {
        "item_id": item_id,
        **{name: draft[name] for name in ("kind", "capability", "topic", "anchor_of", "grader")},
        "fields": json.loads(draft["spec"] or "{}"),
        "source": {name: draft[name] for name in ("document", "page", "passage", "quotation")},
        "author": author,
        "prompt": None if draft["anchor_of"] else _prompt(tables("questions/calls"), draft),
        "draft": {"question": draft["draft_question"], "choices": list(draft["choices"]), "label": draft["label"]},
        "rewording": {name: draft[name] for name in ("question", "paraphraser", "not_reworded")},
        "votes": rows("labels/votes"),
        "label": {name: item.get(name) for name in ("draft_label", "label", "calibration", "adjudicator")},
        "rejected": next(iter(rows("labels/rejects", "reason", "detail")), None),
        "answers": rows("answers/answers"),
        "scores": rows("scores/scores", "model", "judge", "status", "extracted", "score", "reason"),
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


def format_lineage(found: dict[str, Any]) -> str:
    blocks = [(title, text) for title, text in _sections(found) if text]
    return "\n".join(f"{title:<10}" + str(text).replace("\n", "\n" + " " * 10) for title, text in blocks)


def _sections(found: dict[str, Any]) -> Iterator[tuple[str, object]]:
    source, draft, rewording, label = (found[name] for name in ("source", "draft", "rewording", "label"))
    yield "Item", f"{found['item_id']}, {found['kind']}, in {found['edition'] or 'the current run'}"
    yield "Anchor", found["anchor_of"] and f"first asked in {found['anchor_of']}, which has its writing"
    yield "Topic", found["topic"]
    yield "Document", source["document"] and source["document"] + (f", page {source['page']}" if source["page"] else "")
    yield from (("Passage", source["passage"]), ("Quotation", source["quotation"]), ("Author", found["author"]))
    yield "Prompt", "\n".join(f"[{turn['role']}] {turn['content']}" for turn in found["prompt"] or ())
    options = (f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, draft["choices"], strict=False))
    fields = (f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in found["fields"].items())
    yield "Draft", "\n".join([draft["question"], *options, *fields, f"Label: {draft['label']}"])
    yield "Grader", found["grader"]
    reworded = f"by {rewording['paraphraser']}: {rewording['question']}"
    yield "Reworded", f"no ({rewording['not_reworded']})" if rewording["not_reworded"] else reworded
    yield "Votes", listed((f"{vote['model']}: {vote['vote'] or vote['status']}" for vote in found["votes"]), most=200)
    if found["rejected"]:
        yield "Rejected", "{reason}, {detail}".format(**found["rejected"])
        return
    who = (
        " by a person"
        if label["calibration"] == "corrected"
        else label["adjudicator"] and f" by {label['adjudicator']}"
    )
    was = f"; it was {label['draft_label']}" if label["label"] != label["draft_label"] else ""
    yield "Label", f"{label['label']} ({label['calibration']}{who or ''}{was})"
    for answer in found["answers"]:
        marks = [_mark(score) for score in found["scores"] if score["model"] == answer["model"]]
        yield "Answer", f"{answer['model']} scored {listed(marks)}:\n{answer['reply'] or answer['status']}"
    yield "Weight", f"{found['weight']:.3%} of the score; {'in' if found['in_benchmark'] else 'not in'} the benchmark"


def _mark(score: dict[str, Any]) -> str:
    text = score["status"] if score["score"] is None else f"{score['score']:g}"
    if score["judge"]:
        text += f" from {score['judge']}"
    return f"{text} ({score['reason']})" if score["reason"] else text
