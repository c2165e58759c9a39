"""Panels of real models that write, check and sit an exam, replayed from their recorded answers to MMLU-Pro.

    EXAMBOARD_DATA=FOLDER python experiments/replay.py [DRAWS]

A generator "writes" a real item and gives its own recorded answer as the label. The labels then go through the
product's calibration and estimators. The adjudicator knows only its own recorded answer and the votes that it is
shown. The true label reaches the product only as a person's corrections. Attributes and rewording cannot be replayed.
"""

import asyncio
import json
import os
import re
import sys
from functools import cache
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
from panels import recorded

from examboard.analysis.labels import adjust_for_labels
from examboard.analysis.ranking import rank
from examboard.gateway.calls import Reply
from examboard.graders.rules.grade import Rule
from examboard.kinds.flags import with_kind_flags
from examboard.records import Item
from examboard.settings.loading import validated
from examboard.vocabulary import Status
from examboard.writing import calibration

ROWS = recorded()
ACCURACY = ROWS.groupby("model")["correct"].mean().nlargest(16)
MODELS = list(ACCURACY.index)
ITEMS = pd.read_json(Path(os.environ["EXAMBOARD_DATA"], "mmlu_pro/items.jsonl.gz"), lines=True, dtype=False).set_index(
    "item_id"
)
SAID = ROWS.pivot(index="item_id", columns="model", values="pred").loc[ITEMS.index, MODELS].fillna("").to_numpy(str)
TRUTH, OPTIONS = ITEMS["answer"].to_numpy(str), ITEMS["options"].map(len).to_numpy()
SAID[np.vectorize(ascii_uppercase.find)(SAID) >= OPTIONS[:, None]] = ""
PANELS = {"A": [0, 2, 5, 6, 9, 10, 11], "B": [1, 3, 4, 7, 8, 12, 13]}
CARE = {"careful": 5, "careless": 1}
# The same few replies are read a million times.
Rule.read = cache(Rule.read)


class Recording:
    """Stands where the gateway would."""

    async def ask(self, model, request):
        prompt = request.messages[-1]["content"]
        own = SAID[int(re.search(r"Item (\d+)", prompt)[1]), MODELS.index(model)]
        if request.purpose == "solve":
            return Reply(Status.ANSWERED, f"Answer: {own}") if own else Reply(Status.EMPTY)
        votes = {part.partition("<")[0]: part.count("<answer>") for part in prompt.split("<proposal>")[1:]}
        return Reply(
            Status.ANSWERED, json.dumps({"answer": max(votes, key=lambda each: (votes[each], each == f"option {own}"))})
        )


async def written(generators, care, random):
    roles = {model: ["candidate", *["generator"] * (n in generators)] for n, model in enumerate(MODELS)}
    models = {model: {"model": model, "family": f"family{n}", "roles": roles[model]} for n, model in enumerate(MODELS)}
    settings, items, votes = validated({"subject": "all", "size": 1, "models": models}, ""), [], []
    for author in generators:
        liking = np.where(SAID[:, author] == TRUTH, care, 1.0) * (SAID[:, author] != "")
        for row in random.choice(len(TRUTH), 50, replace=False, p=liking / liking.sum()):
            choices = tuple(f"option {letter}" for letter in ascii_uppercase[: OPTIONS[row]])
            item = Item(
                f"{row}-{author}",
                "choice",
                f"Item {row}?",
                choices,
                str(SAID[row, author]),
                "",
                MODELS[author],
                0,
                0,
            )
            ruling = await calibration.calibrate(Recording(), settings, item)
            items.append(vars(item) | vars(ruling) | {"draft_label": item.label, "row": row})
            votes += [{"item_id": item.item_id, **vars(vote)} for vote in ruling.votes]
    return with_kind_flags(pd.DataFrame(items)), pd.DataFrame(votes)


def sat(items, label="label"):
    scores = items[["item_id", "generator"]].merge(pd.DataFrame({"model": MODELS}), how="cross")
    said = SAID[items["row"]]
    scores["score"] = (said == items[label].to_numpy(str)[:, None]).ravel() * 1.0
    return scores.assign(extracted=said.ravel(), status=np.where(said.ravel() == "", "unparsed", "graded"))


def trial(generators, care, seed):
    items, votes = asyncio.run(written(generators, care, np.random.default_rng(seed)))

    def board(items):
        labels = adjust_for_labels(items, votes, scores := sat(items), {})
        return rank(scores.assign(label_adjusted=labels.label_adjusted), {}).leaderboard.set_index("model").loc[
            MODELS
        ], labels.checks

    ours, checks = board(items)
    checked = items["item_id"].isin(checks["item_id"][: len(items) // 10])
    mended = items.assign(
        label=items["label"].mask(checked, TRUTH[items["row"]]),
        calibration=items["calibration"].mask(checked, "corrected"),
    )
    estimates = {
        "authors' labels, plain mean": sat(items, "draft_label").groupby("model")["score"].mean()[MODELS],
        "calibrated, plain mean": ours["uniform"],
        "calibrated, Silencer": ours["silencer"],
        "default": ours["score"],
        "default, a tenth corrected": board(mended)[0]["score"],
    }
    for name, scores in estimates.items():
        bias = (scores / scores.mean() - ACCURACY / ACCURACY.mean()).iloc[generators]
        yield {
            "estimator": name,
            "r": scores.corr(ACCURACY),
            "mean bias": bias.mean(),
            "absolute": bias.abs().mean(),
            "worst": bias.abs().max(),
        }


if __name__ == "__main__":
    draws = int([*sys.argv, 100][1])
    cases = {f"{panel} {manner}": (PANELS[panel], care) for panel in PANELS for manner, care in CARE.items()}
    fixed = pd.DataFrame(
        row | {"case": name} for name, case in cases.items() for seed in range(draws) for row in trial(*case, seed)
    )
    table = fixed.pivot_table("r", "estimator", "case", sort=False)
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string(), flush=True)
    panels = [sorted(np.random.default_rng([1, n]).choice(16, 7, replace=False)) for n in range(20)]
    seeds = range(1000, 1000 + max(1, draws // 50))
    others = pd.DataFrame(
        row
        for n, panel in enumerate(panels)
        for care in CARE.values()
        for seed in seeds
        for row in trial(panel, care, [n, seed])
    )
    print("\nTwenty random panels. Bias is the generators', in relative performance.")
    print(others.groupby("estimator", sort=False).mean().round(3).to_string())
