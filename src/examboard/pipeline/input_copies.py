"""An edition's copy of the user's own files. DVC keeps it, so that no document or review sheet enters git."""

import json
import shutil
from pathlib import Path, PurePosixPath

from examboard.errors import InputError
from examboard.files import replacing, write_text
from examboard.hashing import digest, file_digest
from examboard.progress import note
from examboard.settings.paths import files_at, input_names
from examboard.settings.schema import Settings

# Not under data/, where DVC takes the ignored folders for a reason not to look for its own files.
FOLDER = "edition-inputs"
_INDEX, _RESTORED = f"{FOLDER}/index.json", ".examboard/restored-inputs"
_FORMAT_VERSION = 1


def stored_as(name: str) -> str:
    """Where the copy of an input is kept. Its own name stays, since readers go by it."""
    return f"{FOLDER}/{digest(str(name))[:8]}/{PurePosixPath(name.replace(chr(92), '/')).name or 'folder'}"


def copy_inputs(project: Path, settings: Settings) -> None:
    shutil.rmtree(project / FOLDER, ignore_errors=True)
    index = {}
    for name in sorted(set(input_names(settings))):
        source = project / name
        for file in [*files_at(source), *images_named_in(source)]:
            within = file.relative_to(source if source.is_dir() else source.parent)
            target = project / stored_as(name)
            target = (target if source.is_dir() else target.parent) / within
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
            index[target.relative_to(project).as_posix()] = file_digest(target)
    write_text(project / _INDEX, json.dumps({"format_version": _FORMAT_VERSION, "files": index}, indent=1) + "\n")
    write_text(project / _RESTORED, file_digest(project / _INDEX))


def images_named_in(source: Path) -> list[Path]:
    """The images of a file of items, where they lie in its folder or below."""
    if not source.is_file() or source.suffix == ".py":
        return []
    from examboard.kinds.files import read_items

    try:
        named = read_items(source, graders=None).fields.get("image", ())
    except InputError:
        return []
    paths = {source.parent / n for n in named if isinstance(n, str) and "://" not in n and not n.startswith("data:")}
    return sorted(
        path
        for path in paths
        if ".." not in path.parts[len(source.parent.parts) :] and path.is_relative_to(source.parent) and path.is_file()
    )


def restore_inputs(project: Path, settings: Settings) -> None:
    """After `dvc pull`, put back the inputs that a clone lacks. Only once, so that a deleted one stays so."""
    index, marker = project / _INDEX, project / _RESTORED
    if not index.exists() or (marker.exists() and marker.read_text() == file_digest(index)):
        return
    for name in sorted(set(input_names(settings))):
        copy, place = project / stored_as(name), project / name
        is_ours = name == settings.sources.history
        if copy.exists() and place.resolve().is_relative_to(project.resolve()) and (is_ours or not place.exists()):
            for file in files_at(copy.parent):
                target = (
                    place / file.relative_to(copy) if copy.is_dir() else place.parent / file.relative_to(copy.parent)
                )
                if is_ours or not target.exists():
                    with replacing(target) as scratch:
                        shutil.copyfile(file, scratch)
            note(f"Restored {name} from the edition's copy.")
    write_text(marker, file_digest(index))
