"""`check`, `run`, `schedule` and `stage`. Stages and flows are loaded by name, and only when asked for."""

from importlib import import_module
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
    import_module("examboard.stages.preflight").check(Path.cwd(), pilot)


def run() -> None:
    """Run the pipeline as a Prefect flow. Stages that are up to date are skipped, as by `dvc repro`."""
    from examboard.settings.loading import load_settings

    project = Path.cwd()
    # A slip in the settings should not wait for Prefect to start.
    load_settings(project)
    import_module("examboard.flows.local").run_here(project)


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
    import_module("examboard.flows.schedule").serve(Path.cwd(), flow, cron, timezone)


def stage(name: Annotated[str, typer.Argument(help="A stage of dvc.yaml.")]) -> None:
    """Run one stage, whether or not it is up to date. This is what dvc.yaml calls."""
    graph = import_module("examboard.stages.graph")
    if name == graph.STAMP:
        import_module("examboard.stages.stamp").stamp(Path.cwd())
    elif name in graph.STAGES:
        import_module("examboard.stages.runner").run_stage(name, Path.cwd())
    else:
        raise InputError(f"There is no stage {name}. The stages are {', '.join([graph.STAMP, *graph.STAGES])}.")
