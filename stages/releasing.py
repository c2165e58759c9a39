"""Releasing and renewing, one at a time, with each stage's digests as they are now."""

from pathlib import Path
from typing import Any

from filelock import FileLock

from examboard.editions import release as freezing
from examboard.editions import renew as renewing
from examboard.project.state import FOLDER
from examboard.settings.loading import load_settings
from examboard.stages.graph import STAGES
from examboard.stages.stamp import digests


def release(project: Path, name: str, chosen: str | None = None, why: str | None = None) -> dict[str, Any]:
    settings = load_settings(project)
    with FileLock(project / FOLDER / "editions.lock"):
        stamps = {stage: stamp for stage, stamp in digests(project, settings).items() if stage in STAGES}
        return freezing.release(project, name, settings, stamps, chosen, why)


def renew(project: Path) -> str:
    load_settings(project)
    with FileLock(project / FOLDER / "editions.lock"):
        return renewing.renew(project)
