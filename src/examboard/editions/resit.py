"""Having models sit a released edition: new ones to be ranked with it, or its own to be checked for drift."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa

from examboard.analysis.drift import changes
from examboard.analysis.headline import headline, one_score_each
from examboard.analysis.ranking import rank
from examboard.analysis.results import options_of
from examboard.analysis.short_form import ShortForm
from examboard.editions.edition import Edition
from examboard.errors import InputError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.ledger import Ledger
from examboard.kinds.flags import with_kind_flags
from examboard.pipeline.in_memory import InMemoryRun
from examboard.pipeline.input_copies import stored_as
from examboard.pipeline.state import open_cache, open_gateway, open_ledger
from examboard.progress import listed
from examboard.project.steps import STEPS
from examboard.settings.loading import load_settings
from examboard.settings.model import Model
from examboard.settings.schema import Settings
from examboard.vocabulary import Role


@dataclass(frozen=True)
class Placed:
    # A row for every answer and judge.
    graded: pd.DataFrame
    # `model, score, low, high, rank, new`
    leaderboard: pd.DataFrame
    warnings: list[str]


def place(edition: Edition, newcomers: Mapping[str, Model], short: int | None, cache: ReplyCache) -> Placed:
    """Rank new models among the edition's, on all its items or on a short form of `short` items."""
    if taken := [name for name in newcomers if name in edition.settings.models]:
        newcomers = {f"{name} (again)" if name in taken else name: model for name, model in newcomers.items()}
    items, scores = with_kind_flags(edition.table("labels/items")), edition.table("scores/scores")
    families = edition.settings.families()
    # A new version behind an old id is of the old one's family.
    known = {model.model: families[slug] for slug, model in edition.settings.models.items()}
    newcomers = {name: model.model_copy(update={"family": known.get(model.model)}) for name, model in newcomers.items()}
    settings = _with_candidates(edition.settings, newcomers)
    if short:
        by_rule = one_score_each(scores[~scores["item_id"].isin(items["item_id"][items["is_judged"]])], families)
        if by_rule.empty:
            raise InputError(f"{edition.name} has only open items, and a short form is of those graded by rule.")
        form = ShortForm(by_rule.join(items.set_index("item_id")["topic"], on="item_id"), short)
        graded, _ = _sit(edition, settings, form.items, cache, None)
        return Placed(graded, _short_form_board(by_rule, form, graded), [*form.warnings, _SHORT_SCALE])
    graded, theirs = _sit(edition, settings, list(items["item_id"]), cache, None)
    votes, verdicts, ratings = map(edition.table, ("labels/votes", "comparisons/verdicts", "rubric/ratings"))
    everyone = pd.concat([scores, theirs], ignore_index=True)
    exam = headline(items, votes, everyone, verdicts, ratings, settings.families())
    ranking = rank(exam.scores, settings.families(), options_of(settings.ensemble))
    board = ranking.leaderboard[["model", "score", "low", "high", "rank"]]
    return Placed(graded, board.assign(new=board["model"].isin(newcomers)), [*ranking.warnings, *exam.warnings])


_SHORT_SCALE = "These are plain means on the items graded by rule. A rank counts the models above the whole interval."


def _short_form_board(scores: pd.DataFrame, form: ShortForm, graded: pd.DataFrame) -> pd.DataFrame:
    known = scores.groupby("model")["score"].mean()
    rows = [{"model": model, "score": score, "high": score, "new": False} for model, score in known.items()]
    for model, own in graded.groupby("model"):
        rows.append({"model": model, **vars(form.place(own.set_index("item_id")["score"])), "new": True})
    board = pd.DataFrame(rows).sort_values("score", ascending=False, kind="stable", ignore_index=True)
    board["rank"] = [1 + int((known > high).sum()) for high in board["high"]]
    return board.assign(high=board["high"].where(board["new"]))[["model", "score", "low", "high", "rank", "new"]]


def watch(project: Path, edition: Edition, sitting: int) -> pd.DataFrame:
    """Ask the edition's candidates afresh, at their present endpoints, and return how their scores changed."""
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
    items = with_kind_flags(edition.table("labels/items"))
    by_rule = items[~items["is_judged"]]
    with open_cache(project, ()) as cache, open_ledger(project, now) as ledger:
        _, scores = _sit(edition, settings, list((by_rule if len(by_rule) else items)["item_id"]), cache, ledger)
    return changes(*(one_score_each(each, then.families()) for each in (edition.table("scores/scores"), scores)))


def _with_candidates(settings: Settings, candidates: Mapping[str, Model]) -> Settings:
    """Settings in which only these models are candidates. The edition's models keep their other roles."""

    def in_roles(slug: str, model: Model) -> Model:
        had = settings.models[slug].roles if slug in settings.models else ()
        roles: list[Role] = [role for role in had if role is not Role.CANDIDATE]
        if slug in candidates:
            roles.append(Role.CANDIDATE)
        return model.model_copy(update={"roles": tuple(roles)})

    models = {slug: in_roles(slug, model) for slug, model in {**settings.models, **candidates}.items()}
    return settings.model_copy(update={"models": models, "dask": None})


def _sit(
    edition: Edition, settings: Settings, item_ids: list[str], cache: ReplyCache, ledger: Ledger | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The replies with their scores, and the scores as the stage has them."""
    items = edition.arrow("labels/items")
    # An edition's code is only run as it stands in the working tree, where the user can read it.
    graders = {function.file for function in settings.graders.values()}
    for name in graders:
        here = edition.store.project / name
        if not here.is_file() or here.read_bytes() != edition.input_path(name).read_bytes():
            raise InputError(
                f"{edition.name} was graded by {name}, and the project does not have that file as it was then.\n"
                f"Restore it from git, or from the edition's {stored_as(name)}, and read it before you run it."
            )

    def path(name: str) -> Path:
        return edition.store.project / name if name in graders else edition.input_path(name)

    run = InMemoryRun(STEPS, path, settings)
    run.tables = {name: edition.arrow(name) for name in ("topics/passages", "rubric/rubric")}
    run.tables["labels/items"] = items.filter(pa.array(items["item_id"].to_pandas().isin(item_ids)))
    run.perform(lambda stage: open_gateway(stage, path, settings, cache, ledger), ("answers", "scores"))
    answers, scores = (run.tables[name].to_pandas() for name in ("answers/answers", "scores/scores"))
    graded = scores.merge(answers.drop(columns="status"), on=["item_id", "model"])
    return graded[["item_id", "model", "reply", "extracted", "status", "score", "judge", "generator", "kind"]], scores
