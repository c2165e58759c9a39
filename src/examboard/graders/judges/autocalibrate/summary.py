"""What calibration tells the user, in the command and in the stage alike."""

import math
from collections.abc import Iterator

from examboard.graders.judges.autocalibrate.calibration import Outcome
from examboard.graders.judges.autocalibrate.gold import ADVISED_RATINGS, MAX_RATINGS, RatingSplits
from examboard.graders.judges.rubric import Aspect
from examboard.progress import plural


def plan(aspect: Aspect, gold: RatingSplits) -> Iterator[str]:
    """Lines that say how an aspect's ratings are split, with a warning if they are few."""
    yield (
        f"{aspect.aspect}, from {aspect.low} to {aspect.high}: {len(gold.drafting):,} rated answers for drafting, "
        f"{len(gold.selection):,} for selection and {len(gold.test):,} for the test."
    )
    if len(gold) < ADVISED_RATINGS:
        yield (
            f"Warning: {aspect.aspect} has only {plural(len(gold), 'rated answer')}. "
            f"With fewer than {ADVISED_RATINGS}, the test can hardly show a gain."
        )
    if len(gold) >= MAX_RATINGS:
        yield f"Note: no more than about {MAX_RATINGS:,} ratings of an aspect are used, drawn at random."


def result(outcome: Outcome) -> str:
    """Whether the new criteria were adopted, with their figures on the test split."""
    state = "New criteria" if outcome.adopted else "The starting criteria stay"
    lines = [f"{outcome.judge}, {outcome.aspect}: {state}, as {outcome.reason}."]
    if outcome.graded:
        correlation = f"  Spearman with {plural(outcome.n, 'held-out rating')}: {_rho(outcome.before)}"
        error = f"  Mean error in points: {outcome.error_before:.2f}"
        if outcome.challenger:
            interval = "no interval" if math.isnan(outcome.low) else f"95%: {outcome.low:+.3f} to {outcome.high:+.3f}"
            correlation += f" before, {_rho(outcome.after)} with the best draft; gain {outcome.gain:+.3f} ({interval})"
            error += f" before, {outcome.error_after:.2f} with the best draft"
        if outcome.n:
            lines += [correlation, error]
    return "\n".join([*lines, f"  {plural(outcome.drafts, 'draft')}, {plural(outcome.calls, 'call')}"])


def _rho(value: float) -> str:
    return "undefined (all grades or ratings equal)" if math.isnan(value) else f"{value:.3f}"
