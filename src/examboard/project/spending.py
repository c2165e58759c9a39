"""Telling the user what a run has yet to pay, at the moments when it matters."""

from contextlib import redirect_stderr, suppress
from io import StringIO
from pathlib import Path

from examboard.errors import ExamboardError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.dry_run import DryGateway
from examboard.pipeline.declarations import WRITING
from examboard.pipeline.in_memory import InMemoryRun
from examboard.pipeline.prompts import read_prompts
from examboard.pipeline.stage import Stage
from examboard.pipeline.state import open_cache, recorded_calls
from examboard.progress import dollars, plural
from examboard.project.estimate import Evidence, price_of, remaining
from examboard.project.steps import STEPS
from examboard.settings.schema import Settings
from examboard.tables.catalogue import CALLING_STAGES

WRITING_STAGES = tuple(stage.name for stage in WRITING)
_OPTIONAL_STAGES = {"followups", "comparisons"}


def dry_run(project: Path, settings: Settings, cache: ReplyCache, until: str = CALLING_STAGES[-1]) -> Evidence:
    """Run the stages against the cache, with no call, to find what is cached and what is not."""
    gateways: dict[str, DryGateway] = {}
    prompts = read_prompts(project / settings.prompts)

    def gateway_for(stage: Stage) -> DryGateway:
        return gateways.setdefault(stage.name, DryGateway(settings.models, cache, stage.own_prompts(prompts)))

    # No more items can be cached than there are calls, and the rest need not be looked for.
    run = InMemoryRun(STEPS, project.joinpath, settings, most_items=len(cache) + 1)
    # A stage may give up when none of its calls is cached. Then nothing later is cached either.
    with redirect_stderr(StringIO()), suppress(ExamboardError):
        run.perform(gateway_for, CALLING_STAGES[: CALLING_STAGES.index(until) + 1])
    tallies = {(stage, *task): tally for stage, each in gateways.items() for task, tally in each.tallies.items()}
    ended = {name.split("/")[0] for name in run.tables}
    found = {stage: each.found for stage, each in gateways.items() if stage in ended or each.tallies}
    return Evidence(tallies, run.frames(), found)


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
    """A warning with the price, if the settings would have the present items written anew."""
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
    """The same warning as a stage starts. To stay quick, it first looks at that stage alone."""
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
