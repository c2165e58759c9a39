"""What changed between two editions, and which changes of score exceed noise."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from examboard.analysis.drift import changes
from examboard.analysis.headline import one_score_each
from examboard.editions.edition import Edition
from examboard.progress import columns, listed
from examboard.report.text import percent
from examboard.stats.intervals import MIN_CLUSTERS


def differences(first: Edition, second: Edition) -> dict[str, Any]:
    """Compare settings, items, models and scores. A model is compared with itself only on the items of both."""
    editions = first, second
    old, new = (each.table("labels/items").set_index("item_id") for each in editions)
    shared = old.index.intersection(new.index)
    relabelled = shared[old.loc[shared, "label"] != new.loc[shared, "label"]]
    scores = [one_score_each(each.table("scores/scores"), each.settings.families()) for each in editions]
    moved = changes(*(each[each["item_id"].isin(shared.difference(relabelled))] for each in scores)).set_index("model")
    boards = [pd.DataFrame(each.manifest["leaderboard"]).set_index("model")[["score", "rank"]] for each in editions]
    ranks = (
        boards[0]
        .add_suffix("_before")
        .join(boards[1].add_suffix("_after"), how="inner")
        .sort_values("score_after", ascending=False)
    )
    ranks = ranks.join(moved.rename(columns={"anchors": "shared_items", "drifted": "significant"}))
    before, after = (dict(_flat(each.settings.model_dump(mode="json"))) for each in editions)
    served = [{slug: about["served_as"] for slug, about in each.manifest["models"].items()} for each in editions]
    return {
        "from": first.name,
        "to": second.name,
        "settings": [
            {"setting": name, "before": before.get(name), "after": after.get(name)}
            for name in sorted({*before, *after})
            if before.get(name) != after.get(name) and not _of_one_only(name, served)
        ],
        "items": {
            "added": len(new) - len(shared),
            "removed": len(old) - len(shared),
            "kept": len(shared),
            "relabelled": len(relabelled),
        },
        "models": {
            "added": sorted(served[1].keys() - served[0].keys()),
            "removed": sorted(served[0].keys() - served[1].keys()),
            "served_otherwise": sorted(
                slug for slug in served[0] if served[1].get(slug, served[0][slug]) != served[0][slug]
            ),
        },
        "ranks": ranks.reset_index(),
        "comparable": bool(ranks["shared_items"].ge(MIN_CLUSTERS).any()),
        "worse": list(ranks.index[ranks["high"].lt(0)]),
    }


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        yield from _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _of_one_only(setting: str, models: list[dict[str, Any]]) -> bool:
    return any(setting.startswith(f"models.{slug}.") for slug in models[0].keys() ^ models[1].keys())


def format_differences(found: dict[str, Any]) -> str:
    lines = [f"From {found['from']} to {found['to']}", ""]
    lines += ["{setting}: {before} -> {after}".format(**change) for change in found["settings"]] or [
        "The settings are the same."
    ]
    lines.append(
        "Items: {added:,} added, {removed:,} removed, {kept:,} kept, {relabelled:,} of those relabelled.".format(
            **found["items"]
        )
    )
    lines += [f"Models {what.replace('_', ' ')}: {listed(slugs)}." for what, slugs in found["models"].items() if slugs]
    rows = [["model", "rank", "score", "on the shared items", ""]]
    for row in found["ranks"].to_dict("records"):
        has_change = row["shared_items"] >= MIN_CLUSTERS
        change = (
            f"{100 * row['change']:+.1f} ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})" if has_change else "–"
        )
        finding = "worse" if row["high"] < 0 else "better" if row["low"] > 0 else "within noise"
        moves = (
            f"{row['rank_before']} -> {row['rank_after']}",
            f"{percent(row['score_before'])} -> {percent(row['score_after'])}",
        )
        rows.append([row["model"], *moves, change, finding if has_change else ""])
    lines += ["", columns(rows, words=1)]
    if not found["comparable"]:
        lines.append(
            f"They share fewer than {MIN_CLUSTERS} items, so no change can be told from the exams' difficulty."
        )
    return "\n".join(lines)
