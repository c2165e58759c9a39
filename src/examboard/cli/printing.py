"""Results on standard output, as text or as JSON."""

import json
import math
import sys
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from examboard.progress import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


def print_json(result: object) -> None:
    print(json.dumps(_plain(result), indent=1, allow_nan=False, default=str))


def _plain(value: Any) -> Any:
    """A table is a list of rows. A figure that does not exist is null, never NaN."""
    if hasattr(value, "columns"):
        value = value.astype(object).where(value.notna(), None).to_dict("records")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_text(text: str) -> None:
    """It may quote users and models, so it must neither drive the terminal nor fail on its encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding))
