"""Models sit a released edition, whose own record stays as it is: newcomers to be placed, or its own to be watched."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from examboard.analysis.drift import changes
from examboard.analysis.headline import headline, one_score_each
from examboard.analysis.ranking import rank
from examboard.analysis.short_form import ShortForm
from examboard.editions.edition import Edition
from examboard.errors import InputError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.ledger import Ledger
from examboard.progress import listed
from examboard.project.state import open_cache, open_gateway, open_ledger
from examboard.settings.loading import load_settings
from examboard.settings.model import Model
from examboard.settings.schema import Settings
from examboard.stages.ensemble import options_of
from examboard.stages.rebuild import unpacked_inputs
from examboard.stages.rehearsal import InMemoryRun
from examboard.vocabulary import Kind, Role


@dataclass(frozen=True)
class Placed:
    # A row for every answer and judge.
    graded: pd.DataFrame
    # `model, score, low, high, rank, new`
    leaderboard: pd.DataFrame
    warnings: list[str]


def place(edition: Edition, newcomers: Mapping[str, Model], short: int | None, cache: ReplyCache) -> Placed:
    if taken := [name for name in newcomers if name in edition.settings.models]:
        newcomers = {f"{name} (again)" if name in taken else name: model for name, model in newcomers.items()}
    items, scores, families = edition.table("labels/items"), edition.table("scores/scores"), edition.settings.families()
    # A new version behind an old id is of the old one's family.
    kin = {model.model: families[slug] for slug, model in edition.settings.models.items()}
    newcomers = {name: model.model_copy(update={"family": kin.get(model.model)}) for name, model in newcomers.items()}
    settings = _with_candidates(edition.settings, newcomers)
    if short:
        by_rule = one_score_each(scores[scores["kind"].ne(Kind.OPEN)], families)
        if by_rule.empty:
            raise InputError(f"{edition.name} has only open items, and a short form is of those graded by rule.")
        form = ShortForm(by_rule.join(items.set_index("item_id")["topic"], on="item_id"), short)
        graded, _ = _sat(edition, settings, form.items, cache, None)
        return Placed(graded, _beside(by_rule, form, graded), [*form.warnings, _SHORT_SCALE])
    graded, theirs = _sat(edition, settings, list(items["item_id"]), cache, None)
    others = (edition.table(name) for name in ("comparisons/verdicts", "rubric/ratings"))
    everyone = pd.concat([scores, theirs], ignore_index=True)
    exam = headline(items, edition.table("labels/votes"), everyone, next(others), next(others), settings.families())
    ranking = rank(exam.scores, settings.families(), options_of(settings.ensemble))
    board = ranking.leaderboard[["model", "score", "low", "high", "rank"]]
    return Placed(graded, board.assign(new=board["model"].isin(newcomers)), [*ranking.warnings, *exam.warnings])


_SHORT_SCALE = "These are plain means on the items graded by rule. A rank counts the models above the whole interval."


def _beside(scores: pd.DataFrame, form: ShortForm, graded: pd.DataFrame) -> pd.DataFrame:
    known = scores.groupby("model")["score"].mean()
    rows = [{"model": model, "score": score, "high": score, "new": False} for model, score in known.items()]
    for model, own in graded.groupby("model"):
        rows.append({"model": model, **vars(form.place(own.set_index("item_id")["score"])), "new": True})
    board = pd.DataFrame(rows).sort_values("score", ascending=False, kind="stable", ignore_index=True)
    board["rank"] = [1 + int((known > high).sum()) for high in board["high"]]
    return board.assign(high=board["high"].where(board["new"]))[["model", "score", "low", "high", "rank", "new"]]


def watch(project: Path, edition: Edition, sitting: int) -> pd.DataFrame:
    """Each of the edition's candidates is asked afresh, where the settings now say that it runs."""
    now, then = load_settings(project), edition.settings
    watched = {slug: now.models[slug] for slug in then.with_role(Role.CANDIDATE) if slug in now.models}
    watched = {slug: model for slug, model in watched.items() if not model.replies}
    if not watched:
        raise InputError(
            f"params.yaml has none of the candidates of {edition.name}: {listed(then.with_role(Role.CANDIDATE))}."
        )
    running = {name: getattr(now, name) for name in ("dask", "accept_gaps")}
    settings = _with_candidates(then, watched).model_copy(update={"sitting": sitting, **running})
    # Judges can drift too, so they are left out wherever that is possible.
    items = edition.table("labels/items")
    by_rule = items[items["kind"].ne(Kind.OPEN)]
    with open_cache(project, ()) as cache, open_ledger(project, now) as ledger:
        _, scores = _sat(edition, settings, list((by_rule if len(by_rule) else items)["item_id"]), cache, ledger)
    return changes(*(one_score_each(each, then.families()) for each in (edition.table("scores/scores"), scores)))


def _with_candidates(settings: Settings, candidates: Mapping[str, Model]) -> Settings:
    """The edition's models keep their other roles."""

    def in_roles(slug: str, model: Model) -> Model:
        kept = (
            [role for role in settings.models[slug].roles if role is not Role.CANDIDATE]
            if slug in settings.models
            else []
        )
        return model.model_copy(update={"roles": (*kept, *[Role.CANDIDATE] * (slug in candidates))})

    models = {slug: in_roles(slug, model) for slug, model in {**settings.models, **candidates}.items()}
    silent = {slug: model.model_copy(update={"replies": None}) for slug, model in models.items() if not model.roles}
    return settings.model_copy(update={"models": models | silent, "dask": None})


def _sat(
    edition: Edition, settings: Settings, item_ids: list[str], cache: ReplyCache, ledger: Ledger | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The replies with their scores, and the scores as the stage has them."""
    path, items = unpacked_inputs(edition), edition.arrow("labels/items")
    rehearsal = InMemoryRun(path, settings)
    rehearsal.tables = {name: edition.arrow(name) for name in ("topics/passages", "rubric/rubric")}
    rehearsal.tables["labels/items"] = items.filter(pa.array(items["item_id"].to_pandas().isin(item_ids)))
    rehearsal.perform(lambda _: open_gateway(path, settings, cache, ledger), ("answers", "scores"))
    answers, scores = (rehearsal.tables[name].to_pandas() for name in ("answers/answers", "scores/scores"))
    graded = scores.merge(answers.drop(columns="status"), on=["item_id", "model"])
    return graded[["item_id", "model", "reply", "extracted", "status", "score", "judge", "generator", "kind"]], scores
