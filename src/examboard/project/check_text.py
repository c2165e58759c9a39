"""The text that `examboard check` prints."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import urlsplit

import pandas as pd

from examboard.errors import ExamboardError
from examboard.kinds.mix import form_weights
from examboard.progress import columns, dollars
from examboard.project.estimate import Evidence, largest_size, price_of, remaining
from examboard.records import Item
from examboard.settings.families import known_family
from examboard.settings.model import Model
from examboard.settings.schema import Settings
from examboard.stats.power import minimum_detectable_effect, paired_variance
from examboard.vocabulary import Role
from examboard.writing.slots import form_counts


def _place(model: Model) -> str:
    return "this computer" if model.embedded or model.replies else urlsplit(model.base_url).netloc


def who_takes_part(settings: Settings) -> str:
    families, rows = settings.families(), [["model", "family", "roles", "runs at"]]
    for slug, model in settings.models.items():
        family = families[slug] + ("" if model.family or known_family(model.model) else " (unknown, so unrelated)")
        rows.append([slug, family, ", ".join(model.roles), _place(model)])
    passages = ", and passages of your documents" if settings.sources.documents else ""
    receives = {
        Role.GENERATOR: f"your subject and the questions with their labels{passages}",
        Role.CANDIDATE: f"the questions{passages and passages + ' unless it `sees` nothing'}",
        Role.JUDGE: "every candidate's answers",
    }
    roles: dict[str, set[Role]] = defaultdict(set)
    for model in settings.models.values():
        if not model.embedded and not model.replies:
            roles[_place(model)] |= set(model.roles)
    sent = [f"{place} will receive {'; '.join(receives[r] for r in Role if r in has)}." for place, has in roles.items()]
    lines = [columns(rows, words=4), "", *(sent or ["Nothing of the exam leaves this computer."])]
    if len({families[slug] for slug in settings.with_role(Role.CANDIDATE)}) < 3:
        lines.append("Under three families sit the exam, so self-bias may not be told from ability.")
    return "\n".join(lines)


def probes(outcomes: Mapping[str, str | ExamboardError]) -> str:
    return columns([[slug, found if isinstance(found, str) else "FAILED"] for slug, found in outcomes.items()], words=2)


def pilot_items(tables: Mapping[str, pd.DataFrame]) -> str:
    marks = tables["scores/scores"].groupby(["item_id", "model"])["score"].mean()
    answers = tables["answers/answers"].join(marks, on=["item_id", "model"])
    lines = []
    for number, row in enumerate(tables["labels/items"].to_dict("records"), start=1):
        item = Item.from_row({str(name): value for name, value in row.items()})
        lines.append(f"{number}. [{item.kind}, by {item.generator}] {_short(item.question, 600)}")
        lines += [f"   options: {_short(' | '.join(item.choices), 600)}"] if item.choices else []
        lines.append(f"   label: {_short(item.in_words(item.label), 200)}")
        for answer in answers[answers["item_id"] == item.item_id].to_dict("records"):
            score = "no score" if pd.isna(answer["score"]) else f"{answer['score']:.2f}"
            lines.append(f"   {answer['model']} ({score}): {_short(answer['reply'], 100) or answer['status']}")
    return "\n".join(lines)


def _short(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width // 2]} ... {line[-width // 2 :]}"


def calls_to_come(settings: Settings, evidence: Evidence, spent: float) -> str:
    estimate = remaining(settings, evidence)
    if estimate.empty:
        return "Every call is cached: the run will cost nothing."
    price = price_of(estimate)
    total = {"stage": "all", "model": "", "price": price, "measured": True, **estimate[["calls", "tokens"]].sum()}
    rows = [["stage", "model", "calls", "tokens", "price", ""]]
    for row in [*estimate.to_dict("records"), total]:
        counts = (f"{max(1, round(row[name])):,}" for name in ("calls", "tokens"))
        rows.append([row["stage"], row["model"], *counts, dollars(row["price"]), "" if row["measured"] else "*"])
    notes = []
    if not estimate["measured"].all():
        notes.append("* Tokens are a guess, and a reasoning model may use many more. `--pilot 12` measures them.")
    if unknown := sorted(set(estimate.loc[estimate["price"].isna(), "model"])):
        notes.append(f"No price is known for {', '.join(unknown)}. Give it as `price: {{input: 1.25, output: 10}}`.")
    if settings.budget is not None:
        fits = "fits" if spent + price <= settings.budget else "does not fit, and would stop when the budget is reached"
        notes.append(f"Of the budget of {dollars(settings.budget)}, {dollars(spent)} is spent. The run {fits}.")
    return "\n".join(["Still to be called, less what is cached:", columns(rows, words=2), *notes])


def reach(settings: Settings, evidence: Evidence, spent: float) -> str:
    scores = evidence.tables["scores/scores"].pivot_table(index="item_id", columns="model", values="score")
    variance = paired_variance(scores.to_numpy(dtype=float))
    generators, candidates = (len(settings.with_role(role)) for role in (Role.GENERATOR, Role.CANDIDATE))

    def gap(size: int) -> str:
        # A generator's own bank says nothing about its corrected score.
        items = form_counts(size, generators, form_weights(settings)).total() * max(1, generators - 1)
        points = math.ceil(100 * minimum_detectable_effect(variance, items, candidates))
        return f"a gap of about {points} points" if points < 100 else "no gap at all"

    lines = [f"At size {settings.size:,} the exam could detect {gap(settings.size)} (80% power, all pairs at 95%)."]
    if settings.budget is not None:
        size = largest_size(settings, evidence, settings.budget - spent)
        within = f"The largest size within the budget is {size:,}, which could detect {gap(size)}." if size else ""
        lines.append(within or "No size fits what is left of the budget.")
    return textwrap.fill(" ".join(lines), 110)
