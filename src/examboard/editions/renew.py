"""Starting the next edition: write down what the earlier ones asked, and move `seed` and `sitting` on."""

import re
from contextlib import closing
from pathlib import Path

import pandas as pd

from examboard.analysis.headline import one_score_each
from examboard.editions.edition import Edition, EditionStore, editions_lock
from examboard.errors import InputError
from examboard.files import replacing, write_text
from examboard.pipeline.input_copies import restore_inputs
from examboard.pipeline.state import open_ledger, recorded_calls
from examboard.records import OWN_BANK
from examboard.settings.loading import FILE_NAME, load_settings, parse_settings
from examboard.settings.schema import Settings
from examboard.tables import parquet
from examboard.tables.catalogue import CALLING_STAGES, TABLES


def renew(project: Path) -> str:
    """Returns the last edition's name. Renewing twice is the same as once, so a failed run can be taken up again."""
    settings = load_settings(project)
    with editions_lock(project):
        return _renew(project, settings)


def _renew(project: Path, settings: Settings) -> str:
    restore_inputs(project, settings)
    with closing(EditionStore(project)) as store:
        last, editions = store.edition(), store.editions
        tables = {
            "items": pd.concat([_items(edition, is_last=edition is last) for edition in editions]),
            "scores": _scores(last),
            "leaderboards": pd.concat(
                [each.table("ensemble/leaderboard").assign(edition=each.name) for each in editions]
            ),
        }
    for name, rows in tables.items():
        with replacing(project / settings.sources.history / f"{name}.parquet") as scratch:
            scratch.write_bytes(parquet.encode(parquet.to_arrow(TABLES[f"history/{name}"], rows)))
    fresh = {name: 1 + max(getattr(each.settings, name) for each in editions) for name in ("seed", "sitting")}
    if moved := {name: number for name, number in fresh.items() if getattr(settings, name) < number}:
        with open_ledger(project, settings) as ledger:
            ledger.adopt((row["call_id"], 0.0) for row in recorded_calls(project, CALLING_STAGES, ["call_id"]))
            ledger.restart()
        _set(project, settings, moved)
    return last.name


def _scores(edition: Edition) -> pd.DataFrame:
    return one_score_each(edition.table("scores/scores"), edition.settings.families())


def _items(edition: Edition, *, is_last: bool) -> pd.DataFrame:
    """An edition's fresh items. A passage is kept only for one that may be asked again."""
    items = edition.table("labels/items")
    items = items[items["anchor_of"].isna() & items["generator"].ne(OWN_BANK)]
    may_anchor = items["item_id"].isin(edition.table("ensemble/benchmark")["item_id"]) & is_last
    return items.assign(
        edition=edition.name,
        family=items["generator"].map(edition.settings.families()),
        share_right=items["item_id"].map(_scores(edition).groupby("item_id")["score"].mean()),
        may_anchor=may_anchor,
        passage=items["passage"].where(may_anchor | items["passage"].isna(), "(left out)"),
    )


def _set(project: Path, settings: Settings, numbers: dict[str, int]) -> None:
    """Change numbers in params.yaml line by line, so that the user's comments and layout stay."""
    text = (project / FILE_NAME).read_bytes().decode()
    line_end = "\r\n" if "\r\n" in text else "\n"
    for name, number in numbers.items():
        text, found = re.subn(rf"""(?m)^(\ufeff?["']?{name}["']?[ \t]*:)[ \t]*[^\s#]*""", rf"\g<1> {number}", text)
        if not found:
            text += "" if text.endswith("\n") else line_end
            text += f"{name}: {number}{line_end}"
    try:
        is_right = parse_settings(text.removeprefix("\ufeff")) == settings.model_copy(update=numbers)
    except InputError:
        is_right = False
    if not is_right:
        wanted = " and ".join(f"`{name}: {number}`" for name, number in numbers.items())
        raise InputError(f"{FILE_NAME} is laid out in a way that cannot be edited safely. Set {wanted} in it yourself.")
    write_text(project / FILE_NAME, text)
