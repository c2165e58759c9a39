"""The report: one HTML file with no script and no link to anything outside it."""

from collections import defaultdict
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from examboard.progress import dollars
from examboard.report.summary import percent, verdict
from examboard.vocabulary import Calibration

ITEMS_SHOWN = 100
CHARACTERS_SHOWN = 1500


def render(subject: str, tables: Mapping[str, pd.DataFrame], usage: pd.DataFrame) -> str:
    environment = Environment(
        loader=PackageLoader("examboard.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"percent": percent, "points": _points, "dollars": dollars, "thousands": "{:,}".format}
    leaderboard, items = tables["ensemble/leaderboard"], tables["labels/items"]
    return environment.get_template("page.html.jinja").render(
        subject=subject,
        verdict=verdict(leaderboard),
        method=leaderboard["method"].iloc[0],
        warnings=list(tables["ensemble/warnings"]["warning"]),
        leaderboard=_records(leaderboard),
        bias=_records(tables["ensemble/bias"]),
        banks=_records(_banks(tables)),
        rejected=pd.concat([tables["questions/rejects"], tables["labels/rejects"]]).groupby("reason").size().to_dict(),
        item_count=len(items),
        benchmark_count=len(tables["ensemble/benchmark"]),
        items=_items(tables),
        usage=_records(usage),
        letters=ascii_uppercase,
        characters_shown=CHARACTERS_SHOWN,
    )


def _points(difference: float) -> str:
    return f"{round(100 * difference, 1) + 0:+.1f}".replace("-", "−")


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _banks(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    items = tables["labels/items"]
    counts = {
        "rejected": pd.concat([tables["questions/rejects"], tables["labels/rejects"]])["generator"],
        "reworded": items.loc[items["not_reworded"].isna(), "generator"],
        "relabelled": items.loc[items["calibration"] == Calibration.CHANGED, "generator"],
    }
    banks = tables["ensemble/weights"].set_index("generator")
    columns = {name: rows.value_counts().reindex(banks.index, fill_value=0) for name, rows in counts.items()}
    return banks.assign(**columns).reset_index()


def _items(tables: Mapping[str, pd.DataFrame]) -> list[dict[Any, Any]]:
    items = tables["labels/items"].head(ITEMS_SHOWN)
    answers, scores = (
        tables[name][tables[name]["item_id"].isin(items["item_id"])] for name in ("answers/answers", "scores/scores")
    )
    marks, replies = defaultdict(list), defaultdict(list)
    for score in _records(scores):
        marks[score["item_id"], score["model"]].append(score)
    for answer in _records(answers):
        replies[answer["item_id"]].append(answer | {"marks": marks[answer["item_id"], answer["model"]]})
    drawn = set(tables["ensemble/benchmark"]["item_id"])
    return [item | {"answers": replies[item["item_id"]], "drawn": item["item_id"] in drawn} for item in _records(items)]
