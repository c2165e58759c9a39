"""The image of an item in a user's file, as the URL that is sent with its question."""

import base64
from pathlib import Path

from examboard.errors import InputError

_LARGEST = 20 * 2**20
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


def image_url(name: str, folder: Path, where: str) -> str:
    """Only a real image is ever read, so that a file of items cannot have another file sent to an endpoint."""
    if name.startswith(("data:image/", "https://", "http://")):
        return name
    path = folder / name
    content = path.read_bytes() if len(name) < 1000 and path.is_file() and path.stat().st_size <= _LARGEST else b""
    for signature, form in _SIGNATURES.items():
        if content.startswith(signature):
            return f"data:image/{form};base64,{base64.b64encode(content).decode()}"
    raise InputError(
        f"{where}: {name[:100]} is no PNG, JPEG, GIF or WebP file of up to 20 MB. Give its path from {folder}."
    )
