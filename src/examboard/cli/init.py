"""`examboard init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from examboard.cli.options import BaseUrls
from examboard.project.presets import Preset


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder. It is made if need be.")],
    subject: Annotated[str, typer.Option(help="What the exam is about.")] = "school science",
    size: Annotated[
        int | None, typer.Option(min=1, help="Items in the benchmark.", show_default="100, or 10 if embedded")
    ] = None,
    base_url: BaseUrls = None,
    model: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A model's id. Repeat it for each model.")
    ] = None,
    preset: Annotated[
        Preset | None,
        typer.Option(
            help="Where the models run; or `paper` (Silencer) or `examiner`, without our departures.",
            show_default="embedded, with no --model",
        ),
    ] = None,
) -> None:
    """Make a project, with git and DVC set up. With no models named, it uses three small embedded ones."""
    from examboard.pipeline.dvc_yaml import dvc_yaml
    from examboard.project.presets import params_yaml, plan
    from examboard.project.scaffold import create

    layout = plan(preset, model or [], base_url or [])
    create(folder, params_yaml(layout, subject, size), dvc_yaml(), complete=layout.complete)
    steps = [f"cd {shlex.quote(str(folder))}"]
    if not layout.complete:
        steps.append("# in params.yaml, fill in each model's id")
    variables = sorted({entry.api_key_env for entry in layout.entries if entry.api_key_env})
    steps += [
        *(f"export {variable}=..." for variable in variables),
        *(["examboard check"] if not layout.first_try else []),
        "examboard run",
    ]
    print(f"Made a project in {folder}. Its settings are in params.yaml. Next:", *steps, sep="\n  ")
