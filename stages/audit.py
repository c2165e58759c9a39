"""Have the candidates sit the user's reference benchmark, and run whichever audits are turned on."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any

from examboard.analysis.quality import measure
from examboard.documents.embeddings import COMMIT, Embedder
from examboard.errors import InputError
from examboard.gateway.embedded.weights import cache_folder
from examboard.grading.answering import in_random_order
from examboard.grading.audits import points_for_own_wording, rate_item
from examboard.grading.item_file import items_in
from examboard.grading.peers import Peers, essays, in_slot_order
from examboard.grading.scoring import Answer, Grader
from examboard.hashing import digest, pick
from examboard.records import Item
from examboard.stages import inputs
from examboard.stages.context import Outputs, Run
from examboard.stages.desk import Desk
from examboard.vocabulary import CLOSED_KINDS, Kind, Role, Status
from examboard.writing.paraphrase import reword

_MOST_EMBEDDED = 500

Paper = tuple[str, str | None, Item]


def run(run: Run) -> Outputs:
    reference, named = [], run.settings.reference
    if named.items:
        reference = [item for item in items_in(run.path(named.items)) if item.kind is not Kind.OPEN]
        if not reference:
            raise InputError(f"{named.items} has no item that can be graded by rule, which a reference needs.")
        reference = in_random_order(reference)[: min(named.count, run.most_items or named.count)]
    papers: list[Paper] = [("reference", None, item) for item in reference]
    papers += _variants(run, reference) if reference else []
    return {
        "scores": _sat(run, papers),
        "wording": _wording(run),
        "measures": [*_rated(run), *_embedded(run, reference)],
    }


def _variants(run: Run, reference: Sequence[Item]) -> list[Paper]:
    """Silencer's experiments. The other families' wording and labels stand in for its neutral party's."""
    count, rows = run.settings.audit.bias_split, {row["item_id"]: row for row in run.rows("labels/items")}
    generators = [
        name for name in run.settings.with_role(Role.GENERATOR) if name in run.settings.with_role(Role.CANDIDATE)
    ]

    async def in_its_words(task: tuple[str, Item]) -> Paper:
        generator, item = task
        return (
            "style",
            generator,
            replace(item, question=(await reword(run.gateway, run.settings, item, generator)).question),
        )

    tasks = list(product(generators, reference[: run.settings.audit.style_bias]))
    papers = list(run.gateway.map("Rewording the reference", in_its_words, tasks, lane=lambda task: task[0]))
    closed = in_slot_order(item for item in run.items() if item.is_fresh and item.kind in CLOSED_KINDS)
    for generator in generators:
        for item in [item for item in closed if item.generator == generator][:count]:
            own_label = replace(item, label=rows[item.item_id]["draft_label"])
            drafted = replace(own_label, question=rows[item.item_id]["draft_question"])
            papers += [("draft", generator, drafted), ("label", generator, own_label), ("domain", generator, item)]
    return papers


def _sat(run: Run, papers: Sequence[Paper]) -> list[dict[str, Any]]:
    desk, grader = Desk(run, []), Grader(run.gateway, run.settings, [])

    async def job(sitting: tuple[Paper, str]) -> dict[str, Any]:
        (exam, generator, item), model = sitting
        reply = await desk.answer(item, model)
        score = await grader.grade(Answer(item, model, reply.text, reply.status), None)
        return {"exam": exam, "generator": generator, "item_id": item.item_id, "model": model} | vars(score)

    candidates = [name for name in run.settings.with_role(Role.CANDIDATE) if not run.settings.models[name].replies]
    return list(run.gateway.map("Sitting the audit", job, list(product(papers, candidates)), lane=lambda each: each[1]))


def _wording(run: Run) -> list[dict[str, Any]]:
    count, peers, rubric = run.settings.audit.wording, Peers(run.settings), inputs.rubric(run)
    answers = inputs.answers_to(run, essays(run.items())[:count]) if count else []
    answers = sorted(answers, key=lambda answer: digest("wording", answer.item.item_id, answer.model))

    async def job(task: tuple[Answer, str]) -> dict[str, Any]:
        answer, judge = task
        points = await points_for_own_wording(run.gateway, run.settings, rubric, answer, judge)
        return {"item_id": answer.item.item_id, "model": answer.model, "judge": judge, "points": points}

    tasks = [
        (answer, judge)
        for judge in peers.judges
        for answer in [a for a in answers if a.status is Status.ANSWERED and not peers.related(judge, a.model)][:count]
    ]
    return [
        row
        for row in run.gateway.map("Rewording answers", job, tasks, lane=lambda t: t[1])
        if row["points"] is not None
    ]


def _rated(run: Run) -> list[dict[str, Any]]:
    peers, count = Peers(run.settings), run.settings.audit.quality
    items = in_slot_order(item for item in run.items() if item.label and not item.image)[:count] if count else []

    async def job(item: Item) -> dict[str, int] | None:
        judge = pick(peers.outside_judges(item.generator) or peers.judges, "quality", item.item_id)
        return await rate_item(run.gateway, run.settings, item, judge)

    rated = list(filter(None, run.gateway.map("Rating items", job, items if peers.judges else [])))
    why = "it needs a judge, and `audit.quality`"
    return [
        measure("faithfulness", fmean(each["faithfulness"] > 0 for each in rated) if rated else None, why),
        measure("alignment", fmean(each["alignment"] / 2 for each in rated) if rated else None, why),
    ]


def _embedded(run: Run, reference: Sequence[Item]) -> list[dict[str, Any]]:
    def compute() -> str:
        from examboard.stats import distances

        x, y = (Embedder(cache_folder()).embed(texts).astype(float) for texts in (ours, theirs))
        apart = {"mmd": distances.mmd(x, y), "wasserstein": distances.wasserstein(x, y)} if len(y) > 1 else {}
        return json.dumps({"semantic_diversity": distances.mean_distance(x)} | apart)

    found = None
    if run.settings.audit.embeddings:
        ours, theirs = (
            [item.question for item in each[:_MOST_EMBEDDED]] for each in (in_random_order(run.items()), reference)
        )
        if len(ours) > 1:
            found = run.gateway.once(next(iter(run.settings.models)), "embed", digest(COMMIT, ours, theirs), compute)
    needs = {"semantic_diversity": "", "mmd": " and a `reference`", "wasserstein": " and a `reference`"}
    return [
        measure(name, json.loads(found or "{}").get(name), f"it needs `audit.embeddings`{more}")
        for name, more in needs.items()
    ]
