"""Settings that name the user's own files, which count as inputs of the stages that read the setting."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, GetPydanticSchema

from examboard.settings.section import Text


class InputName(str):
    """A file or a folder, relative to the project. It need not exist yet."""


class FunctionName(str):
    """A function in one of the user's files, written `FILE.py:NAME`."""

    @classmethod
    def checked(cls, given: str) -> "FunctionName":
        reference = cls(given)
        if not reference.file.endswith(".py") or not reference.name.isidentifier():
            raise ValueError("must name a Python file and a function in it, as in graders.py:strict")
        return reference

    @property
    def file(self) -> InputName:
        return InputName(self.rpartition(":")[0])

    @property
    def name(self) -> str:
        return self.rpartition(":")[2]


InputPath = Annotated[Text, AfterValidator(InputName)]
InputFunction = Annotated[
    FunctionName, GetPydanticSchema(lambda _, schema: schema(str)), AfterValidator(FunctionName.checked)
]


def input_names(setting: object) -> Iterator[InputName]:
    """Every file or folder that a setting names, however deep in it."""
    if isinstance(setting, InputName):
        yield setting
    elif isinstance(setting, FunctionName):
        yield setting.file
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
