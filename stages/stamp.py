"""Check the settings, and write each stage's digests, so that DVC sees them change. It always runs: keep it light."""

import json
from pathlib import Path

from examboard.errors import InputError
from examboard.files import write_text
from examboard.gateway.prices import refuse_unknown_prices
from examboard.kinds.mix import refuse_unknown_kinds
from examboard.pipeline.digests import FORMAT_VERSION, digests
from examboard.pipeline.dvc_yaml import STAMP_FILE
from examboard.pipeline.input_copies import restore_inputs
from examboard.progress import note
from examboard.settings.families import known_family
from examboard.settings.loading import load_settings


def stamp(project: Path) -> None:
    settings = load_settings(project)
    refuse_unknown_kinds(settings)
    refuse_unknown_prices(settings)
    for slug, model in settings.models.items():
        if not model.family and not known_family(model.model):
            note(
                f"Unknown model family for {slug}: treating it as unrelated to the other models. "
                f"To change that, set `models.{slug}.family` in params.yaml."
            )
    restore_inputs(project, settings)
    for name, function in settings.graders.items():
        if not (project / function.file).is_file():
            raise InputError(f"There is no file {function.file}, which `graders.{name}` names in params.yaml.")
    content = {"format_version": FORMAT_VERSION, **digests(project, settings)}
    write_text(project / STAMP_FILE, json.dumps(content, indent=1) + "\n")
