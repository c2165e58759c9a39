"""Every table of a run's results, worked out from its items, scores and verdicts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from examboard.analysis import drift, judges, secondary_metrics
from examboard.analysis.benchmark import draw
from examboard.analysis.headline import Headline, headline
from examboard.analysis.item_analysis import analyse_items
from examboard.analysis.quality import measure, quality
from examboard.analysis.ranking import Options, Ranking, rank
from examboard.analysis.rated_scores import prediction_powered_scores
from examboard.analysis.reference import compare, separability
from examboard.analysis.relative import split_bias
from examboard.settings.results import Ensemble
from examboard.settings.schema import Settings
from examboard.vocabulary import Reason

_GROW = (
    "To grow the exam, raise `size` in params.yaml and run again: the items and calls so far are kept. It takes about "
    "100 items to see a gap of 20 points, and 400 to see one of 10."
)
_ADVISED_ITEMS = 30

Tables = Mapping[str, pd.DataFrame]


def results(tables: Tables, settings: Settings) -> dict[str, Any]:
    """`tables` are by name. The items have their kinds' flags, and `writing/calls` are the calls that wrote them."""
    items, earlier = tables["labels/items"], tables["history/items"]
    families = dict(zip(earlier["generator"], earlier["family"], strict=True)) | settings.families()
    ratings, verdicts = tables["rubric/ratings"], tables["comparisons/verdicts"]
    votes = tables["labels/votes"]
    exam = headline(items, votes, tables["scores/scores"], verdicts, ratings, families)
    ranking = rank(exam.scores, families, options_of(settings.ensemble))
    leaderboard = _with_secondary_metrics(tables, settings, ranking.leaderboard, exam, families)
    drawn, weights = draw(items, ranking.weights, settings.size)
    reference, reference_measures, leaks = _against_reference(tables, ranking, exam, families)
    drifts, leaderboard["first_scale"] = _against_last_edition(tables, leaderboard, exam, items)
    measures = [
        measure("separability", separability(leaderboard)),
        measure("more_items", ranking.more_items, "the top pair is separated already, or level"),
        *reference_measures,
        *quality(items[drawn], exam.answers, tables["writing/calls"]),
        *tables["audit/measures"].to_dict("records"),
    ]
    warnings = [
        *drift.alarms(drifts),
        *ranking.warnings,
        *exam.warnings,
        *secondary_metrics.other_leaders(leaderboard),
        *leaks,
    ]
    if len(items) < _ADVISED_ITEMS:
        warnings.append(_GROW)
    if drawn.sum() < settings.size:
        warnings.append(
            f"The benchmark has {drawn.sum():,} items, not {settings.size:,}: the other drafts were rejected. "
            "The report's funnel says why."
        )
    own_bias = ranking.bias[ranking.bias["role"] == "judge"].set_index("model")["estimate"].rename("self_preference")
    cards = exam.cards.join(own_bias, on="judge").join(judges.own_wording_bias(tables["audit/wording"]), on="judge")
    analysed = analyse_items(exam.answers).items
    return {
        "benchmark": items[drawn],
        "rejects": items[~drawn].assign(reason=Reason.NOT_DRAWN),
        "leaderboard": leaderboard,
        **{name: getattr(ranking, name) for name in ("pairs", "bias", "robustness", "breakdown")},
        "weights": weights,
        "item_analysis": _checks_first(exam.label_checks, analysed),
        "judges": cards,
        "people": prediction_powered_scores(judges.from_other_families(exam.essays, families), ratings),
        **reference,
        "drift": drifts,
        "measures": measures,
        "warnings": [{"warning": warning} for warning in dict.fromkeys(warnings)],
    }


def options_of(chosen: Ensemble) -> Options:
    only = chosen.panel == "generators"
    return Options(chosen.method, None, chosen.control_style, chosen.weighting, only, counts_self_grades=False)


def _checks_first(checks: pd.DataFrame, analysed: pd.DataFrame) -> pd.DataFrame:
    order = pd.Index(checks["item_id"]).append(pd.Index(analysed["item_id"])).unique().rename("item_id")
    return checks.set_index("item_id").reindex(order).join(analysed.set_index("item_id").round(9)).reset_index()


def _with_secondary_metrics(
    tables: Tables, settings: Settings, board: pd.DataFrame, exam: Headline, families: dict[str, str]
) -> pd.DataFrame:
    for figures in (
        judges.peer_vote(exam.essays, families),
        secondary_metrics.win_rates(exam.verdicts, families, control=settings.ensemble.control_style),
        secondary_metrics.followup_rates(tables["followups/followups"]),
        secondary_metrics.safety_rates(exam.safety),
        secondary_metrics.cost_and_latency(tables["answers/calls"]),
    ):
        board = board.join(figures, on="model")
    has_documents = tables["labels/items"]["document"].notna().any()
    sees = {slug: model.is_shown for slug, model in settings.models.items() if has_documents}
    return board.assign(sees=board["model"].map(sees))


def _against_reference(
    tables: Tables, ranking: Ranking, exam: Headline, families: dict[str, str]
) -> tuple[dict[str, pd.DataFrame], list[dict[Any, Any]], list[str]]:
    audit = tables["audit/scores"].dropna(subset="score")
    reference = audit[audit["exam"] == "reference"]
    if reference["model"][reference["model"].isin(ranking.leaderboard["model"])].nunique() < 2:
        empty = dict.fromkeys(("reference_bias", "reference_models"), pd.DataFrame())
        return empty, [measure("effectiveness", None, "it needs a `reference` that two candidates sat")], []
    found = compare(ranking, exam.scores, reference, families)
    parts = [found.banks.assign(part="final"), split_bias(reference, audit)]
    found_tables = {"reference_bias": pd.concat(parts).dropna(subset="estimate"), "reference_models": found.models}
    return found_tables, found.measures.to_dict("records"), found.warnings


def _against_last_edition(
    tables: Tables, leaderboard: pd.DataFrame, exam: Headline, items: pd.DataFrame
) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    boards, anchors = tables["history/leaderboards"], set(items.loc[items["anchor_of"].notna(), "item_id"])
    now = exam.answers[exam.answers["item_id"].isin(anchors)]
    if now.empty:
        return pd.DataFrame(), leaderboard["score"] if boards.empty else leaderboard["score"] * float("nan")
    before, last = tables["history/scores"], boards[boards["edition"] == boards["edition"].iloc[-1]]
    shift = drift.shift_to_first_scale(leaderboard, now, last, before)
    return drift.drift(before, exam.answers, anchors), (leaderboard["score"] + shift).round(9)
