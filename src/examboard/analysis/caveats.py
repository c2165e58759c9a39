"""The warnings that go with a ranking: what a reader must know before trusting it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from examboard.analysis.bank_means import relative_performance
from examboard.analysis.encoding import UNNAMED, FactorLevels, Rows
from examboard.analysis.leaderboard import interval
from examboard.analysis.ranking_fit import RankingFit, SelfBias
from examboard.analysis.robustness import FORFEITS, MISSING
from examboard.progress import listed, plural
from examboard.settings.families import known_family
from examboard.stats import silencer
from examboard.stats.arrays import Array
from examboard.stats.intervals import MIN_CLUSTERS, Scale, pointwise_z
from examboard.vocabulary import Role

_ADVISED_FAMILIES, _ADVISED_ITEMS = 5, 30
_TOO_EASY, _DOMINANT_WEIGHT = 0.9, 0.8


def on_bias(bias: SelfBias, levels: FactorLevels, scale: Scale) -> Iterator[str]:
    """Warn of self-bias that could not be measured or removed."""
    if set(levels.banks) == set(levels.judges) == {UNNAMED}:
        yield "The results name no generator and no judge, so no self-bias can be measured or removed."
    for role, models in bias.uncorrected.items():
        pooled = ""
        if gain := bias.pooled.get(role):
            estimate, low, high = interval(gain, pointwise_z(), scale)
            pooled = f" Pooled over the families it is {estimate:+.3f} ({low:+.3f} to {high:+.3f})."
        yield (
            f"The scores of {listed(models)} are not corrected for {role}s' self-bias: with these families it is not "
            f"identified, as it cannot be told from ability.{pooled} Add a {role} and a candidate from another family."
        )
    families = len({levels.family(model) for model in levels.models})
    if families < _ADVISED_FAMILIES and any(role is Role.GENERATOR for _, role in bias.gains):
        yield (
            "With fewer than five families of candidates, a generator's self-bias also holds real specialism, and "
            "any difference in how sharply the banks discriminate."
        )


def on_names(levels: FactorLevels) -> Iterator[str]:
    """Warn of models whose names look related, but which were not given one family."""
    alike = defaultdict(list)
    for name in sorted({*levels.models, *levels.banks, *levels.judges} - {UNNAMED}):
        alike[known_family(name)].append(name)
    examiners = {*levels.banks, *levels.judges}
    for family, members in alike.items():
        apart = len({levels.family(name) for name in members}) > 1 and not set(members) <= set(levels.families)
        if family and apart and examiners.intersection(members):
            yield f"{listed(members)} look related, but are not one family. If they are, say so with `--families`."


def on_weights(found: silencer.Consensus, table: Array, rows: Rows) -> Iterator[str]:
    """Warn of unreliable bank weights. `table` has the scores by bank and model that they were found from."""
    (banks, models), relative = table.shape, relative_performance(table, rows)
    names, solved = np.array(rows.levels.banks), relative.any(axis=1)
    if banks == 1:
        return
    if banks < silencer.MIN_PANEL:
        yield "With two banks nothing says which is right, so they have equal weights."
    elif models < silencer.MIN_PANEL:
        yield "A correlation over fewer than three models says nothing, so the banks have equal weights."
    else:
        if models < _ADVISED_FAMILIES:
            yield f"The banks' weights rest on correlations over only {models} models, which are mostly noise."
        if not solved.all():
            yield f"Nobody scores on the bank of {listed(names[~solved])}, so it is left out."
        if (flat := solved & (relative.std(axis=1) < silencer.NO_VARIANCE)).any():
            yield f"All models score alike on the bank of {listed(names[flat])}, so it has no correlation."
        if silencer.mix(found.weights, relative).std() < silencer.NO_VARIANCE:
            yield "There is no consensus among the banks, so they have equal weights."
    if not found.converged:
        yield f"The banks' weights had not converged after {silencer.MAX_ROUNDS:,} rounds."
    if found.weights.max() > _DOMINANT_WEIGHT:
        effective = 1 / (found.weights**2).sum()
        yield f"One bank has {found.weights.max():.0%} of the weight, so the effective number is {effective:.1f}."


def on_design(fit: RankingFit, items: int) -> Iterator[str]:
    """Warn of too few items, and of models that were never compared."""
    models, few = np.array(fit.rows.levels.models), fit.sample.clusters < MIN_CLUSTERS
    if few.any():
        who = "" if few.all() else f" for {listed(models[few])}"
        yield f"Fewer than {MIN_CLUSTERS} independent items or clusters count{who}, and so few separate nobody."
    elif items < _ADVISED_ITEMS:
        yield f"With only {items} items, the intervals are wide and rough."
    if fit.components.any():
        groups = "; ".join(listed(models[fit.components == group]) for group in np.unique(fit.components))
        yield f"These groups are disconnected, so there is no order between them: {groups}."


def on_leaders(board: pd.DataFrame, checks: pd.DataFrame, scale: Scale | None) -> Iterator[str]:
    """Warn of a lead that is fragile, or an exam that is too easy. Win rates, which have no `scale`, never are."""
    leaders = board[board["rank"] == 1]
    if scale and len(leaders) > 1 and leaders["score"].iloc[1] >= scale[0] + _TOO_EASY * (scale[1] - scale[0]):
        yield "The exam is too easy to tell the leaders apart: they score nine tenths of the scale or more."
    best, failed = board["model"].iloc[0], checks[~checks["holds"]]
    # Among tied leaders any small change picks another, which their shared rank already says.
    if len(leaders) == 1:
        for role in (Role.GENERATOR, Role.JUDGE):
            if len(decisive := failed.loc[failed["check"] == role, "without"]):
                yield f"{best} would not have the highest score without the {role} {listed(decisive, 'or')}."
    how = {
        FORFEITS: "unparsed, empty, refused and truncated answers were set aside",
        MISSING: "missing scores went badly",
    }
    for check, leader in zip(failed["check"], failed["leader"], strict=True):
        if check in how:
            yield f"{leader} would overtake {best} if {how[check]}."
    if len(gaps := board[board["missing"] > 0]):
        counts = listed(f"{model} ({count:,})" for model, count in zip(gaps["model"], gaps["missing"], strict=True))
        yield f"{plural(gaps['missing'].sum(), 'result')} had no score. They count as missing, not wrong: {counts}."
