"""`examboard editions`: an edition as one line of the list, or in full."""

import shutil
from typing import Any

from examboard.editions.edition import Edition
from examboard.files import replacing
from examboard.pipeline.state import FOLDER
from examboard.progress import dollars, listed, plural
from examboard.report.text import summary

LISTED = ("name", "date", "winner", "chosen", "items")
_REPORT = "data/report/index.html"


def line(edition: Edition) -> dict[str, Any]:
    manifest = edition.manifest
    winner, chosen = manifest["leaderboard"][0]["model"], (manifest["decision"] or {}).get("chosen")
    return dict(zip(LISTED, (edition.name, manifest["date"][:10], winner, chosen, manifest["items"]), strict=True))


def shown(edition: Edition) -> tuple[dict[str, Any], str]:
    """An edition as data and as text. Its report is copied out of DVC's store, so that a browser can open it."""
    manifest, report = edition.manifest, edition.store.project / FOLDER / "editions" / edition.name / "index.html"
    with replacing(report) as scratch:
        shutil.copyfile(edition.file(_REPORT), scratch)
    cost, decision = manifest["cost"], manifest["decision"] or {}
    price = dollars(cost["dollars"]) + (f", and {cost['unpriced']:,} had no price" if cost["unpriced"] else "")
    lines = [
        f"{edition.name}, released on {manifest['date'][:10]} with examboard {manifest['examboard']['version']}",
        f"Subject: {manifest['settings']['subject']}",
        f"{plural(manifest['items'], 'item')}; {plural(cost['calls'], 'call')} cost {price}.",
        *(f"{name.capitalize()}: {text}" for name, text in decision.items() if text),
    ]
    if runs := manifest["runs"]:
        winners = listed([run["winner"] for run in runs], most=20)
        lines.append(f"{plural(len(runs), 'run')} ended since the edition before, won by {winners}.")
    warnings = list(edition.table("ensemble/warnings")["warning"])
    text = "\n".join([*lines, summary(edition.table("ensemble/leaderboard"), warnings, report)])
    return manifest | {"warnings": warnings, "report": str(report)}, text
