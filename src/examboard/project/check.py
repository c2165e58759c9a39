"""`examboard check`: everything that can be learnt about a run before paying for it."""

from pathlib import Path

from examboard.errors import ExamboardError, InputError
from examboard.graders.user import load_function
from examboard.kinds.mix import refuse_unknown_kinds
from examboard.pipeline.dvc_yaml import dvc_yaml
from examboard.pipeline.in_memory import InMemoryRun
from examboard.pipeline.state import open_cache, open_gateway, open_ledger
from examboard.progress import printable
from examboard.project import check_text
from examboard.project.probe import probe
from examboard.project.spending import dry_run, rewrite_warning
from examboard.project.steps import STEPS
from examboard.settings.loading import load_settings


def check(project: Path, pilot: int | None) -> None:
    settings = load_settings(project)
    refuse_unknown_kinds(settings)
    for function in settings.graders.values():
        load_function(project / function.file, function.name)
    _say(check_text.who_takes_part(settings))
    pipeline = project / "dvc.yaml"
    if not pipeline.exists() or pipeline.read_text(encoding="utf-8") != dvc_yaml():
        _say("dvc.yaml is not the one that this version's `examboard init` writes. That one may rerun fewer stages.")
    with open_cache(project) as cache, open_ledger(project, settings) as ledger:
        outcomes = probe(project, settings, ledger)
        problems = [outcome for outcome in outcomes.values() if isinstance(outcome, ExamboardError)]
        _say(check_text.probes(outcomes))
        if pilot and not problems:
            run = InMemoryRun(STEPS, project.joinpath, settings, most_items=pilot)
            run.perform(lambda stage: open_gateway(stage, project.joinpath, settings, cache, ledger))
            _say(check_text.pilot_items(run.frames()))
        evidence = dry_run(project, settings, cache)
        _say(check_text.calls_to_come(settings, evidence, ledger.spent))
        if pilot and not problems:
            _say(check_text.reach(settings, evidence, ledger.spent))
    if warning := rewrite_warning(project, settings, evidence):
        _say(warning)
    if problems:
        kind = InputError if any(isinstance(problem, InputError) for problem in problems) else ExamboardError
        raise kind("\n".join(map(str, problems)))


def _say(text: str) -> None:
    print(printable(text), end="\n\n", flush=True)
