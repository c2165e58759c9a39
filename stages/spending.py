"""Telling the user what a run has yet to pay, at the moments when it matters."""

from pathlib import Path

from examboard.gateway.cache import ReplyCache
from examboard.progress import dollars, plural
from examboard.project.estimate import Evidence, price_of, remaining
from examboard.project.state import open_cache, recorded_calls
from examboard.settings.schema import Settings
from examboard.stages.rehearsal import dry_run

WRITING_STAGES = ("topics", "questions", "paraphrase", "labels")
_OPTIONAL_STAGES = {"followups", "comparisons"}


def left_to_pay(project: Path, settings: Settings) -> str:
    with open_cache(project) as cache:
        estimate = remaining(settings, dry_run(project, settings, cache))
    calls = plural(round(estimate["calls"].sum()), "call")
    advice = (
        f"About {dollars(price_of(estimate))} is left to pay, for about {calls}. "
        "Raise `budget` in params.yaml and run again: nothing is paid twice."
    )
    unpaid = set(estimate["stage"])
    if unpaid and unpaid <= _OPTIONAL_STAGES:
        switches = " and ".join(f"`{stage}: false`" for stage in sorted(unpaid))
        advice += f"\nThe leaderboard needs none of them: to have it now, set {switches} and run again."
    return advice


def rewrite_warning(project: Path, settings: Settings, evidence: Evidence) -> str | None:
    """For settings under which calls that wrote the present items would give way to new ones."""
    outdated = _outdated(project, evidence, WRITING_STAGES)
    if not outdated or evidence.has_all_calls(WRITING_STAGES[-1]):
        return None
    paid = None if None in outdated else sum(cost for cost in outdated if cost)
    return (
        f"This change rewrites items: {plural(len(outdated), 'call')} that wrote them (cost: {dollars(paid)}) no "
        f"longer count. Estimated price of the new run: {dollars(price_of(remaining(settings, evidence)))}. "
        "The old calls stay cached, so undoing the change is free."
    )


def rewrite_warning_at(stage: str, project: Path, settings: Settings, cache: ReplyCache) -> str | None:
    """Looks no further than the stage itself unless there is something to tell."""
    if stage not in WRITING_STAGES or not any(recorded_calls(project, [stage], ["call_id"])):
        return None
    so_far = dry_run(project, settings, cache, until=stage)
    if so_far.has_all_calls(stage) or not _outdated(project, so_far, (stage,)):
        return None
    return rewrite_warning(project, settings, dry_run(project, settings, cache))


def _outdated(project: Path, evidence: Evidence, stages: tuple[str, ...]) -> list[float | None]:
    """The costs of the recorded calls that the run would not use."""
    used = set().union(*evidence.found.values())
    return [row["cost"] for row in recorded_calls(project, stages, ["call_id", "cost"]) if row["call_id"] not in used]
