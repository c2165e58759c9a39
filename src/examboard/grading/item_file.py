"""A user's table of items, as the records that the methods take."""

import base64
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from examboard.capabilities import FORMS, safety
from examboard.capabilities.instructions import Constraints
from examboard.errors import InputError
from examboard.progress import note
from examboard.readers import read_items
from examboard.records import OWN_BANK, Item
from examboard.vocabulary import Capability, Kind

_LARGEST_IMAGE = 20 * 2**20
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def items_in(path: Path) -> list[Item]:
    reading = read_items(path)
    note(reading.account("items"))
    return as_items(reading.frame, path)


def as_items(table: pd.DataFrame, path: Path) -> list[Item]:
    """`path` is the file that the table was read from. Its images are found beside it."""
    names = [
        name for name in ("topic", "cluster", "passage", "image", "constraints", "capability", "form") if name in table
    ]
    rows = table[["item_id", "kind", "question", "choices", "label", *names]].astype(object)
    items = []
    for position, (number, values) in enumerate(
        zip(table.index, rows.where(rows.notna(), None).to_numpy(), strict=True)
    ):
        row, where = dict(zip(rows.columns, values, strict=True)), f"{path}, row {number}"
        row |= {"label": row["label"] or "", "topic": row.get("topic") or "your own"}
        is_conduct = row.get("form") in safety.FOR_JUDGES
        if row.get("capability") not in list(Capability) or (row["capability"] == Capability.SAFETY and not is_conduct):
            row["capability"] = None
        if row.get("form") not in FORMS or (row["form"] in safety.FOR_JUDGES) != (
            row["capability"] == Capability.SAFETY
        ):
            row["form"] = None
        if row.get("image"):
            row["image"] = _image(row["image"], path.parent, where)
        if row["kind"] == Kind.CONSTRAINED:
            check_constraints(row.get("constraints"), where)
        items.append(Item.from_row(row | {"generator": OWN_BANK, "slot": position, "attempt": 0}))
    return items


def check_constraints(given: object, where: str) -> None:
    try:
        if not any(value for _, value in Constraints.model_validate_json(str(given))):
            raise InputError(f"{where}: a constrained item needs at least one constraint.")
    except ValidationError:
        raise InputError(
            f'{where}: the constraints must be JSON such as {{"max_words": 50, "required": ["rain"]}}. '
            f"The names are {', '.join(Constraints.model_fields)}."
        ) from None


def _image(name: str, folder: Path, where: str) -> str:
    """Only a real image is ever read, so that a file of items cannot have another file sent to an endpoint."""
    if name.startswith(("data:image/", "https://", "http://")):
        return name
    path = folder / name
    content = (
        path.read_bytes() if len(name) < 1000 and path.is_file() and path.stat().st_size <= _LARGEST_IMAGE else b""
    )
    for signature, form in _SIGNATURES.items():
        if content.startswith(signature):
            return f"data:image/{form};base64,{base64.b64encode(content).decode()}"
    raise InputError(
        f"{where}: {name[:100]} is no PNG, JPEG, GIF or WebP file of up to 20 MB. Give its path from {folder}."
    )
