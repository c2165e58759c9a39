"""Settings that name the user's own files, which count as inputs of the stages that read the setting."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel

from examboard.settings.section import Text


class InputName(str):
    """A file or a folder, relative to the project. It need not exist yet."""


InputPath = Annotated[Text, AfterValidator(InputName)]


def input_names(setting: object) -> Iterator[InputName]:
    if isinstance(setting, InputName):
        yield setting
    elif isinstance(setting, BaseModel):
        yield from input_names(vars(setting))
    elif isinstance(setting, dict | list | tuple):
        for inner in setting.values() if isinstance(setting, dict) else setting:
            yield from input_names(inner)


def files_at(path: Path) -> list[Path]:
    """The file, or those under the folder, less hidden ones and the lock files of office programs."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    return sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    )
