"""Measure self-bias, remove it, weight the banks and draw the benchmark."""

from typing import Any

import pandas as pd

from examboard.analysis import drift, judges, secondary_metrics
from examboard.analysis.benchmark import draw
from examboard.analysis.headline import Headline, headline
from examboard.analysis.item_analysis import analyse_items
from examboard.analysis.quality import measure, quality
from examboard.analysis.ranking import Options, Ranking, rank
from examboard.analysis.reference import compare, separability
from examboard.analysis.relative import split_bias
from examboard.analysis.review import powered_scores
from examboard.settings.results import Ensemble
from examboard.stages.context import Outputs, Run
from examboard.stages.declared import writing
from examboard.vocabulary import Reason

_GROW = (
    "To grow the exam, raise `size` in params.yaml and run again: the items and calls so far are kept. It takes about "
    "100 items to see a gap of 20 points, and 400 to see one of 10."
)
_ADVISED_ITEMS = 30


def run(run: Run) -> Outputs:
    items, earlier = run.frame("labels/items"), run.history("items")
    families = dict(zip(earlier["generator"], earlier["family"], strict=True)) | run.settings.families()
    ratings, verdicts = run.frame("rubric/ratings"), run.frame("comparisons/verdicts")
    votes = run.frame("labels/votes", "item_id", "model", "vote")
    exam = headline(items, votes, run.frame("scores/scores"), verdicts, ratings, families)
    ranking = rank(exam.scores, families, options_of(run.settings.ensemble))
    leaderboard = _with_figures_beside(run, ranking.leaderboard, exam, families)
    drawn, weights = draw(items, ranking.weights, run.settings.size)
    reference, reference_measures, leaks = _against_reference(run, ranking, exam, families)
    drifts, leaderboard["first_scale"] = _against_last_edition(run, leaderboard, exam, items)
    calls = pd.concat([run.frame(f"{stage.name}/calls", "call_id", "cost", "latency") for stage in writing.STAGES])
    measures = [
        measure("separability", separability(leaderboard)),
        measure("more_items", ranking.more_items, "the top pair is separated already, or level"),
        *reference_measures,
        *quality(items[drawn], exam.answers, calls),
        *run.rows("audit/measures"),
    ]
    warnings = [
        *drift.alarms(drifts),
        *ranking.warnings,
        *exam.warnings,
        *secondary_metrics.other_leaders(leaderboard),
        *leaks,
    ]
    warnings += [_GROW] if len(items) < _ADVISED_ITEMS else []
    if drawn.sum() < run.settings.size:
        warnings.append(
            f"The benchmark has {drawn.sum():,} items, not {run.settings.size:,}: the other drafts were rejected. "
            "The report's funnel says why."
        )
    own_bias = ranking.bias[ranking.bias["role"] == "judge"].set_index("model")["estimate"].rename("self_preference")
    cards = exam.cards.join(own_bias, on="judge").join(
        judges.liking_for_own_wording(run.frame("audit/wording")), on="judge"
    )
    analysed = analyse_items(exam.answers).items
    return {
        "benchmark": items[drawn],
        "rejects": items[~drawn].assign(reason=Reason.NOT_DRAWN),
        "leaderboard": leaderboard,
        **{name: getattr(ranking, name) for name in ("pairs", "bias", "robustness", "breakdown")},
        "weights": weights,
        "item_analysis": _checks_first(exam.label_checks, analysed),
        "judges": cards,
        "people": powered_scores(judges.from_strangers(exam.essays, families), ratings),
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


def _with_figures_beside(run: Run, board: pd.DataFrame, exam: Headline, families: dict[str, str]) -> pd.DataFrame:
    for figures in (
        judges.peer_vote(exam.essays, families),
        secondary_metrics.win_rates(exam.verdicts, families, control=run.settings.ensemble.control_style),
        secondary_metrics.followup_rates(run.frame("followups/followups")),
        secondary_metrics.safety_rates(exam.safety),
        secondary_metrics.cost_and_latency(run.frame("answers/calls", "model", "purpose", "cost", "latency", "date")),
    ):
        board = board.join(figures, on="model")
    has_documents = run.frame("labels/items", "document")["document"].notna().any()
    sees = {slug: model.is_shown for slug, model in run.settings.models.items() if has_documents}
    return board.assign(sees=board["model"].map(sees))


def _against_reference(
    run: Run, ranking: Ranking, exam: Headline, families: dict[str, str]
) -> tuple[dict[str, pd.DataFrame], list[dict[Any, Any]], list[str]]:
    audit = run.frame("audit/scores").dropna(subset="score")
    reference = audit[audit["exam"] == "reference"]
    if reference["model"][reference["model"].isin(ranking.leaderboard["model"])].nunique() < 2:
        empty = dict.fromkeys(("reference_bias", "reference_models"), pd.DataFrame())
        return empty, [measure("effectiveness", None, "it needs a `reference` that two candidates sat")], []
    found = compare(ranking, exam.scores, reference, families)
    parts = [found.banks.assign(part="final"), split_bias(reference, audit)]
    tables = {"reference_bias": pd.concat(parts).dropna(subset="estimate"), "reference_models": found.models}
    return tables, found.measures.to_dict("records"), found.warnings


def _against_last_edition(
    run: Run, leaderboard: pd.DataFrame, exam: Headline, items: pd.DataFrame
) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    boards, anchors = run.history("leaderboards"), set(items.loc[items["anchor_of"].notna(), "item_id"])
    now = exam.answers[exam.answers["item_id"].isin(anchors)]
    if now.empty:
        return pd.DataFrame(), leaderboard["score"] if boards.empty else leaderboard["score"] * float("nan")
    before, last = run.history("scores"), boards[boards["edition"] == boards["edition"].iloc[-1]]
    shift = drift.shift_to_first_scale(leaderboard, now, last, before)
    return drift.drift(before, exam.answers, anchors), (leaderboard["score"] + shift).round(9)
