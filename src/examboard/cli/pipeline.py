"""`check`, `run`, `schedule` and `stage`: the commands that run a project's pipeline."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from examboard.errors import InputError


def check(
    pilot: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Take N items through every stage, and price the run from them."),
    ] = None,
) -> None:
    """Check the settings, probe each model, and estimate the calls, tokens and price of a run."""
    from examboard.project.check import check

    check(Path.cwd(), pilot)


def run() -> None:
    """Run the pipeline as a Prefect flow. Stages that are up to date are skipped, as by `dvc repro`."""
    from examboard.flows.local import run_here
    from examboard.kinds.mix import refuse_unknown_kinds
    from examboard.settings.loading import load_settings

    # A slip in the settings should not wait for Prefect to start.
    refuse_unknown_kinds(load_settings(Path.cwd()))
    run_here(Path.cwd())


def schedule(
    cron: Annotated[str, typer.Option(metavar="TEXT", help='When to run, such as "0 6 1 * *" for every month.')],
    flow: Annotated[
        Literal["edition", "watch", "build"],
        typer.Option(help="`edition` releases a fresh one, `watch` looks for drift on the latest, `build` is `run`."),
    ] = "edition",
    timezone: Annotated[str, typer.Option(metavar="NAME", help="The schedule's time zone.")] = "UTC",
) -> None:
    """Run a flow on a schedule until it is stopped. It starts a Prefect server unless PREFECT_API_URL names one."""
    from examboard.settings.loading import load_settings

    load_settings(Path.cwd())
    from examboard.flows.schedule import serve

    serve(Path.cwd(), flow, cron, timezone)


def stage(name: Annotated[str, typer.Argument(help="A stage of dvc.yaml.")]) -> None:
    """Run one stage, whether or not it is up to date. This is what dvc.yaml calls."""
    from examboard.pipeline.declarations import STAGES
    from examboard.pipeline.stage import STAMP

    if name == STAMP:
        from examboard.stages.stamp import stamp

        stamp(Path.cwd())
    elif name in STAGES:
        from examboard.project.run_stage import run_stage

        run_stage(name, Path.cwd())
    else:
        raise InputError(f"There is no stage {name}. The stages are {', '.join([STAMP, *STAGES])}.")
