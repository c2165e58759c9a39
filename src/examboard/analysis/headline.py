"""Choosing which of a run's scores count towards the headline score, and which are only reported with it."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from examboard.analysis import judges
from examboard.analysis.labels import adjust_for_labels
from examboard.analysis.secondary_metrics import judge_warnings
from examboard.errors import ExamboardError
from examboard.progress import listed
from examboard.vocabulary import Capability, Status


@dataclass(frozen=True)
class Headline:
    # What `rank` takes, with `label_adjusted`.
    scores: pd.DataFrame
    # One score for each item and model.
    answers: pd.DataFrame
    # These three are without the judges that were flagged as unreliable.
    essays: pd.DataFrame
    safety: pd.DataFrame
    verdicts: pd.DataFrame
    cards: pd.DataFrame
    label_checks: pd.DataFrame
    warnings: list[str]


def headline(
    items: pd.DataFrame,
    votes: pd.DataFrame,
    scores: pd.DataFrame,
    verdicts: pd.DataFrame,
    ratings: pd.DataFrame,
    families: Mapping[str, str],
) -> Headline:
    """`items` have their kinds' flags."""
    scores = scores.join(
        items.set_index("item_id")[["topic", "capability", "cluster", "form", "is_judged"]], on="item_id"
    )
    is_safety = scores["capability"].eq(Capability.SAFETY)
    is_essay = scores["is_judged"] & ~is_safety
    cards = judges.cards(scores[is_essay], verdicts, ratings, families)
    flagged = cards.loc[cards["flagged"].notna(), "judge"]
    all_flagged = len(flagged) > 0 and scores.loc[is_essay, "judge"].dropna().isin(flagged).all()
    warnings = list(judge_warnings(cards, scores[is_essay], all_flagged=bool(all_flagged)))
    is_trusted = ~(is_essay & scores["judge"].isin(flagged))
    not_applicable = scores["status"].eq(Status.NOT_APPLICABLE)
    if len(blind := scores.loc[not_applicable & ~scores["is_judged"], "model"].unique()):
        warnings.append(f"Items with an image do not apply to {listed(blind)}, whose score rests on the others.")
    counted = scores[is_trusted & ~not_applicable & (~is_safety | bool(is_safety.all()))]
    if counted["score"].isna().all():
        raise ExamboardError(
            "No answer has a score that counts, so there is nothing to rank.\n"
            + (" ".join(warnings) if all_flagged else "Open items need a model with the judge role.")
            + " See data/scores/scores.parquet."
        )
    labels = adjust_for_labels(items, votes, counted, families)
    return Headline(
        counted.assign(label_adjusted=labels.label_adjusted),
        one_score_each(counted, families),
        scores[is_essay & is_trusted],
        scores[is_safety],
        verdicts[~verdicts["judge"].isin(flagged)],
        cards,
        labels.checks,
        warnings,
    )


def one_score_each(scores: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """`item_id, model, score`: the mean over the judges of other families, where an answer has any."""
    scored, keys = scores.dropna(subset="score"), ["item_id", "model"]
    own = scored["judge"].notna() & ~scored.index.isin(judges.from_other_families(scored, families).index)
    kept = scored[~own | own.groupby([scored[key] for key in keys]).transform("all")]
    return kept.groupby(keys, as_index=False)[["score"]].mean()
