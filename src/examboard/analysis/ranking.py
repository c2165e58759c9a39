"""From a table of scores or verdicts to a leaderboard, with self-bias measured and removed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from examboard.analysis import caveats, mixes
from examboard.analysis.coded import NOBODY, Rows, coded_scores, names
from examboard.analysis.corrected import Corrected
from examboard.analysis.decision import bias_table, decide, family_gaps, items_to_separate, rounded
from examboard.analysis.robustness import breakdown, robustness
from examboard.analysis.standing import SelfBias, Standing
from examboard.analysis.tournament import Tournament
from examboard.analysis.verdicts import Verdicts
from examboard.errors import InputError
from examboard.progress import listed
from examboard.stats.arrays import Array, Codes, Mask, ratio, renumbered, sums
from examboard.stats.silencer import Consensus
from examboard.vocabulary import SCORED_ZERO, Method


@dataclass(frozen=True)
class Ranking:
    """The tables of a ranking. `docs/api.md` lists their columns."""

    leaderboard: pd.DataFrame
    pairs: pd.DataFrame
    bias: pd.DataFrame
    weights: pd.DataFrame
    robustness: pd.DataFrame
    breakdown: pd.DataFrame
    judges: pd.DataFrame
    more_items: int | None
    warnings: list[str]


@dataclass(frozen=True)
class Options:
    method: Method = Method.CORRECTED
    baseline: str | None = None
    control: bool = False
    # Silencer's rule for a bank's weight, and whether it looks only at the generators' own scores.
    weighting: str = "consistency"
    generators_only: bool = False
    # Whether the uncorrected means hold a judge's scores of its own family, where an answer has others.
    counts_self_grades: bool = True


@dataclass(frozen=True)
class _Fitted:
    """The corrected standing, and the plain rows that the other methods mix."""

    standing: Standing
    bias: SelfBias
    plain: Rows
    shares: Array
    # With the table by bank and model that they were found from, if they were not simply equal.
    weights: Consensus
    weighed: Array | None = None
    judges: pd.DataFrame = field(default_factory=pd.DataFrame)
    beside: dict[str, Array] = field(default_factory=dict)


def rank(results: pd.DataFrame, families: Mapping[str, str], options: Options | None = None) -> Ranking:
    """`results` is as `read_results` gives it. Scores may have `unswung` too, which `corrected` then ranks by."""
    options, is_verdicts = options or Options(), "winner" in results
    usable = results["winner" if is_verdicts else "score"].notna()
    warnings = []
    if is_verdicts:
        # The two columns are compared and coded several times, which is slow on text.
        sides, models = names(results, "model_a", "model_b")
        first, second = (pd.Categorical.from_codes(codes, pd.Index(models)) for codes in sides)
        results = results.assign(model_a=first, model_b=second)
        if (alone := results["model_a"] == results["model_b"]).any():
            warnings.append(f"Verdicts between a model and itself were left out: {alone.sum():,}.")
            results, usable = results[~alone], usable[~alone]
    if not usable.any():
        raise InputError(f"No row has a {'winner' if is_verdicts else 'score'}, so there is nothing to rank.")
    scored = results if usable.all() else results[usable]
    warnings += _unused_options(scored, options)
    fitted = (_from_verdicts if is_verdicts else _from_scores)(scored, families, options)
    cast = fitted.plain.cast
    standing, weights, beside, doubts = _by_method(fitted, options)
    coverage = _coverage(results, usable.to_numpy(), is_verdicts)
    if absent := sorted(set(coverage.index) - set(cast.models)):
        warnings.append(f"Nothing of {listed(absent)} has a score, so it is not on the leaderboard.")
    coverage = coverage.loc[cast.models]
    board, pairs = decide(standing)
    if is_verdicts:
        board.loc[board["model"] == options.baseline, ["low", "high"]] = 0.5
    about = {"family": [cast.family(model) for model in cast.models], "method": _called(fitted, options.method)}
    figures = {name: rounded(values) for name, values in (beside | standing.parts | fitted.beside).items()}
    board = board.join(pd.DataFrame(about | figures, index=cast.models).join(coverage), on="model")
    missing = ratio(coverage["missing"].to_numpy(float), coverage[["missing", "items"]].sum(axis=1).to_numpy(float))
    checks, items = robustness(standing, _forfeited(scored), missing), int(fitted.plain.item.max()) + 1
    warnings += [
        *caveats.on_bias(fitted.bias, cast, standing.scale),
        *caveats.on_names(cast),
        *doubts,
        *caveats.on_design(standing, items),
        *caveats.on_leaders(board, checks, None if is_verdicts else standing.scale),
    ]
    bias, by_topic = bias_table(fitted.bias, cast, standing.scale), breakdown(standing, scored)
    bias["family_gap"] = np.nan if is_verdicts else family_gaps(bias, fitted.plain)
    more = items_to_separate(pairs, standing, items)
    return Ranking(board, pairs, bias, weights, checks, by_topic, fitted.judges, more, warnings)


def families_for(results: pd.DataFrame, table: pd.DataFrame) -> dict[str, str]:
    """From `model, family`, under the results' own spellings. A model that the table lacks stands alone."""
    given = {str(model).casefold(): str(family) for model, family in zip(table["model"], table["family"], strict=True)}
    named = names(results, "model", "model_a", "model_b", "generator", "judge")[1]
    families = {name: given[name.casefold()] for name in named if name.casefold() in given}
    if not families:
        raise InputError(f"The families name none of the results' models, which are {listed(filter(None, named))}.")
    return families


def _from_scores(scores: pd.DataFrame, families: Mapping[str, str], options: Options) -> _Fitted:
    rows, length = coded_scores(scores, families), None
    if options.control and "length" in scores:
        logs = pd.Series(np.log1p(scores["length"].astype(float).clip(lower=0)))
        length = np.asarray(logs.fillna(logs.mean()).fillna(0), dtype=float)
    observed = corrected = Corrected(rows, length)
    if "unswung" in scores and not scores["unswung"].equals(scores["score"]):
        corrected = Corrected(coded_scores(scores, families, "unswung"), length)
    weights = corrected.weights()
    standing = corrected.standing(weights.weights)
    standing = replace(standing, scores=replace(standing.scores, value=standing.scores.value.clip(*standing.scale)))
    if not options.counts_self_grades:
        answer, answers = renumbered(rows.item, rows.model)
        rows = rows.where(~rows.own_judge | (sums(answer, ~rows.own_judge, answers) == 0)[answer])
    shares = rows.shares_of_answer(np.ones(len(rows), dtype=bool))
    return _Fitted(
        standing, observed.self_bias(), rows, shares, weights, corrected.by_bank() if weights.rounds else None
    )


def _from_verdicts(table: pd.DataFrame, families: Mapping[str, str], options: Options) -> _Fitted:
    verdicts = Verdicts.of(table, families, control=options.control)
    models, baseline = verdicts.cast.models, None
    if options.baseline is not None:
        if options.baseline not in models:
            raise InputError(f"The baseline {options.baseline} has no verdict. The models are {listed(models)}.")
        baseline = models.index(options.baseline)
    tournament, plain = Tournament(verdicts), verdicts.against(baseline)
    if options.method is not Method.CORRECTED and (unmet := set(models) - {models[m] for m in np.unique(plain.model)}):
        raise InputError(
            f"{listed(sorted(unmet))} never met the baseline, so there is no plain win rate against it.\n"
            "Use the default method, which compares them through the others."
        )
    verdict_counts = np.bincount(verdicts.bank)
    return _Fitted(
        tournament.standing(baseline),
        tournament.self_bias(),
        plain,
        np.ones(len(plain)),
        Consensus(verdict_counts / len(verdicts), 0, converged=True),
        judges=tournament.judges().round(9),
        beside={} if baseline is not None or (peers := verdicts.peer_rank()) is None else {"peer_rank": peers},
    )


def _by_method(fitted: _Fitted, options: Options) -> tuple[Standing, pd.DataFrame, dict[str, Array], list[str]]:
    """The method's standing and bank weights, the uncorrected scores beside it, and doubts about the weights."""
    rows, cast = fitted.plain, fitted.plain.cast
    banks = mixes.Banks(rows, fitted.shares, fitted.standing.groups)
    panel = np.isin(cast.models, cast.banks) if options.generators_only else np.ones(len(cast.models), dtype=bool)
    paper = mixes.weigh(banks.table, rows, options.weighting, panel)
    equal = np.full(len(cast.banks), 1 / len(cast.banks))
    sat = ~np.isnan(banks.table).all(axis=0)
    beside = {
        name: np.where(sat, mixes.mix(weights, banks.table), np.nan)
        for name, weights in (("uniform", equal), ("silencer", paper.weights))
    }
    standing, chosen, doubts = fitted.standing, fitted.weights.weights, []
    if options.method is Method.UNIFORM:
        standing, chosen = banks.mixed(equal), equal
    elif options.method is Method.SILENCER:
        standing, chosen = banks.mixed(paper.weights), paper.weights
        if paper.rounds:
            standing = replace(standing, scores=banks.resampled(options.weighting, panel))
        doubts = list(caveats.on_weights(paper, mixes.relative(banks.table[:, panel], rows), cast))
    elif fitted.weighed is not None:
        doubts = list(caveats.on_weights(fitted.weights, mixes.relative(fitted.weighed, rows), cast))
    weights = pd.DataFrame({"generator": cast.banks, "weight": chosen.round(12), "silencer": paper.weights.round(12)})
    return standing, weights[weights["generator"] != NOBODY].reset_index(drop=True), beside, doubts


def _called(fitted: _Fitted, method: Method) -> str:
    """A result is only called corrected if no family's self-bias is left in it."""
    cast, bias = fitted.plain.cast, fitted.bias
    if method is not Method.CORRECTED or (not bias.left_in and {*cast.banks, *cast.judges} != {NOBODY}):
        return str(method)
    return "partly corrected" if bias.any_removed else "uncorrected"


def _unused_options(results: pd.DataFrame, options: Options) -> list[str]:
    is_verdicts, unused = "winner" in results, []
    if options.baseline is not None and not is_verdicts:
        unused.append("A baseline applies only to verdicts, and was ignored.")
    needed = {"len_a", "len_b"} if is_verdicts else {"length", "judge"}
    if options.control and (options.method is not Method.CORRECTED or not needed <= set(results.columns)):
        unused.append(f"Style was not controlled: that needs the default method, and {listed(sorted(needed))}.")
    return unused


def _forfeited(results: pd.DataFrame) -> Mask:
    if "status" not in results:
        return np.zeros(len(results), dtype=bool)
    return results["status"].isin([str(status) for status in SCORED_ZERO]).to_numpy()


def _coverage(results: pd.DataFrame, usable: Mask, is_verdicts: bool) -> pd.DataFrame:
    """Each model's answers or verdicts with a score, those among them that it forfeited, and those with none."""
    sides, models = names(results, *(("model_a", "model_b") if is_verdicts else ("model",)))
    flags = {"items": usable, "forfeited": _forfeited(results) & usable & (not is_verdicts)}
    if not is_verdicts:
        # Ids may start again in each bank or cluster.
        keys: list[Codes] = [
            pd.factorize(results[c])[0] + 1 for c in ("item_id", "generator", "cluster") if c in results
        ]
        answer, answers = renumbered(*keys, sides[0])
        flags = {name: sums(answer, flag, answers) > 0 for name, flag in flags.items()}
        model = np.zeros(answers, dtype=np.int64)
        model[answer] = sides[0]
        sides = [model]
    flags["missing"] = ~flags["items"]
    counts = {name: sum(sums(side, flag, len(models)) for side in sides) for name, flag in flags.items()}
    return pd.DataFrame(counts, index=models).astype(int)
