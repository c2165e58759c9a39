"""Reading the user's own instructions for calls, from files named after the calls' purposes."""

from difflib import get_close_matches
from pathlib import Path

from examboard.errors import InputError
from examboard.kinds import FORMS, KINDS
from examboard.pipeline.declarations import STAGES
from examboard.readers.encoding import read_text
from examboard.settings.paths import files_at

PURPOSES = sorted(
    {
        *(purpose for stage in STAGES.values() for purpose in stage.purposes if "*" not in purpose),
        *(f"write_{form}" for form in FORMS),
        *(kind.purpose for kind in KINDS.values()),
    }
)


def read_prompts(folder: Path) -> dict[str, str]:
    prompts = {}
    for path in files_at(folder):
        if path.suffix != ".txt" or path.stem not in PURPOSES:
            remedy = f"Name it NAME.txt, after one of: {', '.join(PURPOSES)}."
            if close := get_close_matches(path.stem, PURPOSES, n=1):
                remedy = f"Did you mean {close[0]}.txt?"
            raise InputError(f"{path} is named after no prompt. {remedy}")
        prompts[path.stem] = read_text(path).replace("\r\n", "\n").strip()
    return prompts
