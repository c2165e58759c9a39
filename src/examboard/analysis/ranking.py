"""From a table of scores or verdicts to a leaderboard, with self-bias measured and removed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from examboard.analysis import bank_means, caveats
from examboard.analysis.corrected_scores import CorrectedScores
from examboard.analysis.corrected_verdicts import CorrectedVerdicts
from examboard.analysis.encoding import UNNAMED, Rows, encode_scores, factorize
from examboard.analysis.leaderboard import bias_table, family_gaps, items_to_separate, leaderboard_and_pairs, rounded
from examboard.analysis.ranking_fit import RankingFit, SelfBias
from examboard.analysis.robustness import breakdown, robustness
from examboard.analysis.verdicts import Verdicts
from examboard.errors import InputError
from examboard.progress import listed
from examboard.stats.arrays import Array, Mask, group_codes, ratio, representatives, sums
from examboard.stats.silencer import Consensus
from examboard.vocabulary import SCORED_ZERO, Method, Role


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
    """How to rank: the method, a baseline model for verdicts, and whether to control for style."""

    method: Method = Method.CORRECTED
    baseline: str | None = None
    control: bool = False
    # Silencer's rule for a bank's weight, and whether it looks only at the generators' own scores.
    weighting: str = "consistency"
    generators_only: bool = False
    # Whether the uncorrected means hold a judge's scores of its own family, where an answer has others.
    counts_self_grades: bool = True


@dataclass(frozen=True)
class _Correction:
    """What the default method found, and the raw rows, with their weights, that the other methods average."""

    fit: RankingFit
    bias: SelfBias
    raw: Rows
    shares: Array
    weights: Consensus
    # The table by bank and model that the weights were found from, if they were not simply equal.
    weighted_table: Array | None = None
    judges: pd.DataFrame = field(default_factory=pd.DataFrame)
    peer_rank: Array | None = None


def rank(results: pd.DataFrame, families: Mapping[str, str], options: Options | None = None) -> Ranking:
    """Rank a table from `read_results`. The default method uses its `label_adjusted` scores, if any."""
    options, is_verdicts = options or Options(), "winner" in results
    usable = results["winner" if is_verdicts else "score"].notna()
    warnings = []
    if is_verdicts:
        # The two columns are compared and encoded several times, which is slow on text.
        sides, models = factorize(results, "model_a", "model_b")
        first, second = (pd.Categorical.from_codes(codes, pd.Index(models)) for codes in sides)
        results = results.assign(model_a=first, model_b=second)
        if (against_itself := results["model_a"] == results["model_b"]).any():
            warnings.append(f"Verdicts between a model and itself were left out: {against_itself.sum():,}.")
            results, usable = results[~against_itself], usable[~against_itself]
    if not usable.any():
        raise InputError(f"No row has a {'winner' if is_verdicts else 'score'}, so there is nothing to rank.")
    scored = results if usable.all() else results[usable]
    warnings += _unused_options(scored, options)
    correct = _from_verdicts if is_verdicts else _from_scores
    correction = correct(scored, families, options)
    levels = correction.raw.levels
    fit, weights, extra_scores, weight_warnings = _by_method(correction, options)
    coverage = _coverage(results, usable.to_numpy(), is_verdicts)
    if absent := sorted(set(coverage.index) - set(levels.models)):
        warnings.append(f"Nothing of {listed(absent)} has a score, so it is not on the leaderboard.")
    coverage = coverage.loc[levels.models]
    board, pairs = leaderboard_and_pairs(fit)
    if is_verdicts:
        board.loc[board["model"] == options.baseline, ["low", "high"]] = 0.5
    about = {"family": list(map(levels.family, levels.models)), "method": _method_name(correction, options.method)}
    extra_scores |= fit.parts
    if correction.peer_rank is not None:
        extra_scores["peer_rank"] = correction.peer_rank
    figures = {name: rounded(values) for name, values in extra_scores.items()}
    board = board.join(pd.DataFrame(about | figures, index=levels.models).join(coverage), on="model")
    missing = ratio(coverage["missing"].to_numpy(float), coverage[["missing", "items"]].sum(axis=1).to_numpy(float))
    checks, items = robustness(fit, _forfeited(scored), missing), int(correction.raw.item.max()) + 1
    warnings += [
        *caveats.on_bias(correction.bias, levels, fit.scale),
        *caveats.on_names(levels),
        *weight_warnings,
        *caveats.on_design(fit, items),
        *caveats.on_leaders(board, checks, None if is_verdicts else fit.scale),
    ]
    bias, by_topic = bias_table(correction.bias, levels, fit.scale), breakdown(fit, scored)
    bias["family_gap"] = np.nan if is_verdicts else family_gaps(bias, correction.raw)
    more = items_to_separate(pairs, fit, items)
    return Ranking(board, pairs, bias, weights, checks, by_topic, correction.judges, more, warnings)


def families_for(results: pd.DataFrame, table: pd.DataFrame) -> dict[str, str]:
    """Match a table of `model, family` to the results' own spellings. A model that it lacks is its own family."""
    given = {str(model).casefold(): str(family) for model, family in zip(table["model"], table["family"], strict=True)}
    named = factorize(results, "model", "model_a", "model_b", "generator", "judge")[1]
    families = {name: given[name.casefold()] for name in named if name.casefold() in given}
    if not families:
        raise InputError(f"The families name none of the results' models, which are {listed(filter(None, named))}.")
    return families


def _from_scores(scores: pd.DataFrame, families: Mapping[str, str], options: Options) -> _Correction:
    """Correct scores with the fixed-effects model. Self-bias is measured before any adjustment of labels."""
    rows, length = encode_scores(scores, families), None
    if options.control and "length" in scores:
        logs = pd.Series(np.log1p(scores["length"].astype(float).clip(lower=0)))
        length = np.asarray(logs.fillna(logs.mean()).fillna(0), dtype=float)
    observed = corrected = CorrectedScores(rows, length)
    if "label_adjusted" in scores and not scores["label_adjusted"].equals(scores["score"]):
        corrected = CorrectedScores(encode_scores(scores, families, "label_adjusted"), length)
    weights = corrected.weights()
    fit = corrected.ranking_fit(weights.weights)
    fit = replace(fit, scores=replace(fit.scores, value=fit.scores.value.clip(*fit.scale)))
    if not options.counts_self_grades:
        answer, answers = group_codes(rows.item, rows.model)
        unrelated = ~rows.own(Role.JUDGE)
        rows = rows.where(unrelated | (sums(answer, unrelated, answers) == 0)[answer])
    shares = rows.answer_weights(np.ones(len(rows), dtype=bool))
    weighted_table = corrected.by_bank() if weights.rounds else None
    return _Correction(fit, observed.self_bias(), rows, shares, weights, weighted_table)


def _from_verdicts(table: pd.DataFrame, families: Mapping[str, str], options: Options) -> _Correction:
    """Correct verdicts with the Bradley-Terry model."""
    verdicts = Verdicts.of(table, families, control=options.control)
    models, baseline = verdicts.levels.models, None
    if options.baseline is not None:
        if options.baseline not in models:
            raise InputError(f"The baseline {options.baseline} has no verdict. The models are {listed(models)}.")
        baseline = models.index(options.baseline)
    corrected, raw = CorrectedVerdicts(verdicts), verdicts.against(baseline)
    if options.method is not Method.CORRECTED and (unmet := set(models) - {models[m] for m in np.unique(raw.model)}):
        raise InputError(
            f"{listed(sorted(unmet))} never met the baseline, so there is no plain win rate against it.\n"
            "Use the default method, which compares them through the others."
        )
    weights = Consensus(np.bincount(verdicts.bank) / len(verdicts))
    fit, judges = corrected.ranking_fit(baseline), corrected.judges().round(9)
    peer_rank = verdicts.peer_rank() if baseline is None else None
    return _Correction(fit, corrected.self_bias(), raw, np.ones(len(raw)), weights, judges=judges, peer_rank=peer_rank)


def _by_method(default: _Correction, options: Options) -> tuple[RankingFit, pd.DataFrame, dict[str, Array], list[str]]:
    """The chosen method's fit and bank weights, the uncorrected scores, and warnings about the weights."""
    rows, levels = default.raw, default.raw.levels
    banks = bank_means.BankMeans(rows, default.shares, default.fit.components)
    panel = np.isin(levels.models, levels.banks) if options.generators_only else np.ones(len(levels.models), dtype=bool)
    silencer = bank_means.silencer_weights(banks.table, rows, options.weighting, panel)
    equal = np.full(len(levels.banks), 1 / len(levels.banks))
    has_score = ~np.isnan(banks.table).all(axis=0)
    extra_scores = {
        name: np.where(has_score, bank_means.mix(weights, banks.table), np.nan)
        for name, weights in (("uniform", equal), ("silencer", silencer.weights))
    }
    fit, chosen, weighted_table = default.fit, default.weights, default.weighted_table
    if options.method is Method.UNIFORM:
        fit, chosen, weighted_table = banks.mixed(equal), Consensus(equal), None
    elif options.method is Method.SILENCER:
        fit, chosen, weighted_table = banks.mixed(silencer.weights), silencer, banks.table[:, panel]
        if silencer.rounds:
            fit = replace(fit, scores=banks.resampled(options.weighting, panel))
    warnings = [] if weighted_table is None else list(caveats.on_weights(chosen, weighted_table, rows))
    weights = pd.DataFrame({"generator": levels.banks, "weight": chosen.weights, "silencer": silencer.weights})
    return fit, weights[weights["generator"] != UNNAMED].round(12).reset_index(drop=True), extra_scores, warnings


def _method_name(correction: _Correction, method: Method) -> str:
    """The method's name on the leaderboard, which is only `corrected` if no family's self-bias is left in."""
    levels, bias = correction.raw.levels, correction.bias
    if method is not Method.CORRECTED or (not bias.uncorrected and {*levels.banks, *levels.judges} != {UNNAMED}):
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
    """Which rows score 0 because the answer was unparsed, empty, refused or truncated."""
    if "status" not in results:
        return np.zeros(len(results), dtype=bool)
    return results["status"].isin([str(status) for status in SCORED_ZERO]).to_numpy()


def _coverage(results: pd.DataFrame, usable: Mask, is_verdicts: bool) -> pd.DataFrame:
    """Each model's answers or verdicts with a score, those among them that it forfeited, and those with none."""
    if is_verdicts:
        sides, models = factorize(results, "model_a", "model_b")
        flags = {"items": usable, "forfeited": np.zeros_like(usable)}
    else:
        (model,), models = factorize(results, "model")
        # Ids may start again in each bank or cluster.
        keys = [pd.factorize(results[c])[0] + 1 for c in ("item_id", "generator", "cluster") if c in results]
        answer, answers = group_codes(*keys, model)
        flags = {"items": usable, "forfeited": _forfeited(results) & usable}
        flags = {name: sums(answer, flag, answers) > 0 for name, flag in flags.items()}
        sides = [model[representatives(answer, answers)]]
    flags["missing"] = ~flags["items"]
    counts = {name: sum(sums(side, flag, len(models)) for side in sides) for name, flag in flags.items()}
    return pd.DataFrame(counts, index=models).astype(int)
