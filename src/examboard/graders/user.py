"""The user's own grader: a Python function `NAME(item, reply)` in a file of theirs."""

import importlib.util
import inspect
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np

from examboard.errors import InputError
from examboard.gateway.reasoning import split_reasoning
from examboard.graders.base import Context, Grader
from examboard.hashing import digest
from examboard.prompting import read_text
from examboard.records import Item, Score, Transcript
from examboard.settings.paths import FunctionName
from examboard.vocabulary import Status

Function = Callable[[dict[str, Any], str], object]
PURPOSE = "run_grader"
_FORMAT_VERSION = 1
_LONGEST_REASON = 2000


def load_function(path: Path, name: str) -> Function:
    """Run the file, and return its function of that name. It can import the files in its folder."""
    module_name = f"examboard_grader_{digest(str(path.resolve()))[:12]}"
    spec = importlib.util.spec_from_file_location(module_name, path)
    if spec is None or not path.is_file():
        raise InputError(f"There is no file {path}, which should hold the grader {name}.")
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        # From the source, since cached bytecode misses an edit that keeps the file's size within one second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} could not be loaded: {type(error).__name__}: {error}") from None
    function: Function = getattr(module, name, None)  # type: ignore[assignment]
    try:
        inspect.signature(function).bind("item", "reply")
    except (TypeError, ValueError):
        raise InputError(f"{path} has no function {name}(item, reply). Define it, or correct the name.") from None
    if inspect.iscoroutinefunction(function):
        raise InputError(f"{name} in {path} is async. Make it a plain function.")
    return function


def load_functions(references: Iterable[str]) -> dict[str, Function]:
    """Load each `FILE.py:NAME`, and return the functions by their names."""
    functions = {}
    for given in references:
        try:
            reference = FunctionName.checked(given)
        except ValueError as problem:
            raise InputError(f"The grader {given!r} {problem}.") from None
        if reference.name in functions:
            raise InputError(f"Two graders are named {reference.name}, so no item could choose one. Rename one.")
        functions[reference.name] = load_function(Path(reference.file), reference.name)
    return functions


class UserGrader(Grader):
    """Calls the function and records each result, so that `verify` replays them and never loads the file."""

    gives_reasons = True

    def __init__(self, function: Function | tuple[Path, str]) -> None:
        """Takes the function, or a file and a name to load it from when it is first needed."""
        self._given = function

    @cached_property
    def _function(self) -> Function:
        return load_function(*self._given) if isinstance(self._given, tuple) else self._given

    async def __call__(self, answer: Transcript, judge: str | None, context: Context) -> Score:
        reply, _ = split_reasoning(answer.reply)
        if not reply:
            return Score(0.0, status=Status.EMPTY)
        row = _columns(answer.item)
        given = json.dumps([answer.item.grader, answer.item.item_id, answer.model, digest(row, reply)])
        # The function may read any file or service, so an earlier result never stands in for a run.
        recorded = context.gateway.once(answer.model, PURPOSE, given, lambda: self._run(row, reply), always=True)
        result = json.loads(recorded or "{}")
        status = Status.FAILED if result.get("value") is None else Status.GRADED
        return Score(result.get("value"), reason=result.get("reason"), extracted=result.get("extracted"), status=status)

    def _run(self, row: dict[str, Any], reply: str) -> str:
        function = self._function
        try:
            score = _as_score(function(row, reply))
        except (Exception, SystemExit) as error:
            score = Score(None, reason=f"the grader raised {type(error).__name__}: {error}")
        texts = {"reason": score.reason, "extracted": score.extracted}
        tidy = {name: read_text(str(text)[:_LONGEST_REASON]) for name, text in texts.items() if text is not None}
        return json.dumps({"format_version": _FORMAT_VERSION, "value": score.value, **tidy})


def _columns(item: Item) -> dict[str, Any]:
    """The item as the function sees it: its row, with our names for the columns that we know."""
    ours = {"item_id": item.item_id, "kind": item.kind, "question": item.question, "choices": list(item.choices)}
    return {"label": item.label or None} | item.own_fields | ours


def _as_score(returned: object) -> Score:
    score = returned if isinstance(returned, Score) else Score(cast(float, returned))
    if score is returned and score.value is None:
        return replace(score, reason=score.reason or "the grader gave no score")
    value: Any = score.value
    if not isinstance(value, Real | np.bool_) or not 0 <= float(value) <= 1:
        return Score(None, reason=f"the grader returned {value!r:.80}, not a bool, a number from 0 to 1 or a Score")
    return replace(score, value=float(value))
