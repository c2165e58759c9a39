"""`examboard check`: everything that can be learnt about a run before paying for it."""

from pathlib import Path

from examboard.errors import ExamboardError, InputError
from examboard.progress import printable
from examboard.project import forecast
from examboard.project.probe import probe
from examboard.project.state import open_cache, open_gateway, open_ledger
from examboard.settings.loading import load_settings
from examboard.stages.graph import dvc_yaml
from examboard.stages.rehearsal import InMemoryRun, dry_run
from examboard.stages.spending import rewrite_warning


def check(project: Path, pilot: int | None) -> None:
    settings = load_settings(project)
    _say(forecast.who_takes_part(settings))
    pipeline = project / "dvc.yaml"
    if not pipeline.exists() or pipeline.read_text(encoding="utf-8") != dvc_yaml():
        _say("dvc.yaml is not the one that this version's `examboard init` writes. Compare the two.")
    with open_cache(project) as cache, open_ledger(project, settings) as ledger:
        outcomes = probe(project, settings, ledger)
        problems = [outcome for outcome in outcomes.values() if isinstance(outcome, ExamboardError)]
        _say(forecast.probes(outcomes))
        if pilot and not problems:
            rehearsal = InMemoryRun(project.joinpath, settings, most_items=pilot)
            rehearsal.perform(lambda _: open_gateway(project.joinpath, settings, cache, ledger))
            _say(forecast.pilot_items(rehearsal.frames()))
        evidence = dry_run(project, settings, cache)
        _say(forecast.calls_to_come(settings, evidence, ledger.spent))
        if pilot and not problems:
            _say(forecast.reach(settings, evidence, ledger.spent))
    if warning := rewrite_warning(project, settings, evidence):
        _say(warning)
    if problems:
        kind = InputError if any(isinstance(problem, InputError) for problem in problems) else ExamboardError
        raise kind("\n".join(map(str, problems)))


def _say(text: str) -> None:
    print(printable(text), end="\n\n", flush=True)
