"""The figures of each section of the report, from the tables. A section with no data gets none, and is absent."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from examboard.analysis.secondary_metrics import followup_depth
from examboard.report import charts
from examboard.report.charts import Chart
from examboard.report.record import RunRecord, records
from examboard.vocabulary import Calibration

_MAX_ROWS, _MAX_MODELS = 40, 60
_MIN_COLOUR_LIMIT = 0.15
_OTHER_SCORES = {"uniform": "plain mean", "silencer": "Silencer", "peer_rank": "peer rank"}


def ranking_charts(
    board: pd.DataFrame,
    pairs: pd.DataFrame,
    breakdown: pd.DataFrame,
    scores: pd.DataFrame,
    families: Mapping[str, str],
    unit: float,
) -> Iterator[tuple[str, Chart]]:
    """The charts of any ranking, by name. Scores are multiplied by `unit`: 100 for shares, or else 1."""
    board = board.head(_MAX_MODELS)
    models, limit = list(board["model"]), _MIN_COLOUR_LIMIT * (unit if unit > 1 else float(board["score"].abs().max()))
    names = {"score": "score"}
    for column, name in _OTHER_SCORES.items():
        if column in board and not board[column].equals(board["score"]):
            names[column] = name
    if len(names) > 1:
        yield "corrected", charts.raw_and_corrected(board.assign(**{c: unit * board[c] for c in names}), names)
    for examiner in ("generator", "judge"):
        if len(cells := _interactions(scores[scores["model"].isin(models)], examiner, families, unit)):
            present = set(cells[examiner])
            order = [*(name for name in models if name in present), *sorted(present - set(models))]
            yield examiner, charts.heat_map(cells, examiner, "candidate", (order, models), limit)
    if len(pairs := pairs[pairs["a"].isin(models) & pairs["b"].isin(models)]):
        figures = unit * pairs[["difference", "low", "high"]].rename(columns={"difference": "points"})
        cells = pd.DataFrame({"model": pairs["a"], "against": pairs["b"], **dict(figures), "own": pairs["separated"]})
        yield "pairs", charts.heat_map(cells, "model", "against", (models[:-1], models[1:]), limit)
    for by, rows in breakdown[breakdown["model"].isin(models)].groupby("by"):
        rows = rows.assign(group=rows["group"].str.replace("_", " "))
        order = sorted(rows.groupby("group")["items"].sum().nlargest(_MAX_ROWS).index)
        rows = rows[rows["group"].isin(order)]
        above = unit * (rows["score"] - rows.groupby("group")["score"].transform("mean"))
        cells = pd.DataFrame({by: rows["group"], "candidate": rows["model"], "points": above})
        cells = cells.assign(score=unit * rows["score"], items=rows["items"], own=False)
        yield str(by), charts.heat_map(cells, str(by), "candidate", (order, models), limit)


def _interactions(scores: pd.DataFrame, examiner: str, families: Mapping[str, str], unit: float) -> pd.DataFrame:
    """Each cell's mean, less what its row and its column lead one to expect. Own-family cells set no expectation."""
    if examiner not in scores or scores[examiner].nunique() < 2:
        return pd.DataFrame()
    busiest = scores[examiner].value_counts().index[:_MAX_ROWS]
    scores = scores[scores[examiner].isin(busiest)]
    # Judges grade different items, so each item's own level is taken out first.
    net = scores["score"] - scores.groupby("item_id")["score"].transform("mean")
    cells = scores.assign(net=net).groupby([examiner, "model"], as_index=False)[["score", "net"]].mean().dropna()
    family = cells[[examiner, "model"]].astype(object).map(lambda name: families.get(name, name))
    own = family[examiner] == family["model"]
    residual = cells.pop("net")
    for by in [examiner, "model"] * 20:
        residual -= residual.mask(own).groupby(cells[by]).transform("mean").fillna(0)
    return cells.rename(columns={"model": "candidate"}).assign(
        points=unit * residual, score=unit * cells["score"], own=own
    )


def run_charts(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, Chart]]:
    """The charts that only a project's run has: cost, latency, follow-ups, history and the funnel of items."""
    board = tables["ensemble/leaderboard"]
    shown = board.assign(**{name: 100 * board[name] for name in ("score", "low", "high")})
    for field, title in (("cost", "US dollars for all its answers"), ("latency", "Median seconds for an answer")):
        if board[field].gt(0).any() and board[field].count() > 1:
            yield field, charts.score_against(shown, field, title)
    depth = followup_depth(tables["followups/followups"])
    if depth.shape[1] > 1:
        names = {number: f"follow-up {number}" if number else "first answer" for number in depth.columns}
        so_far = 100 * depth.fillna(0).cumprod(axis="columns")
        rows = so_far.rename(columns=names).reset_index().melt("model", var_name="round", value_name="points")
        yield "depth", charts.lines(rows, "round", list(names.values()), "Full marks so far, %")
    if len(history := tables["history"]):
        rows = pd.concat([history, board.assign(edition="this run")])
        rows = rows.assign(points=100 * rows["first_scale"])[["edition", "model", "points"]].dropna()
        editions = list(rows["edition"].unique())
        yield "history", charts.lines(rows, "edition", editions, "Score on the first edition's scale")
    items, lost = tables["labels/items"], [len(tables[f"{stage}/rejects"]) for stage in ("questions", "labels")]
    counts = {"drafted": len(items) + sum(lost), "well formed, new": len(items) + lost[1], "valid": len(items)}
    yield "funnel", charts.funnel(counts | {"in the benchmark": len(tables["ensemble/benchmark"])})


def run_figures(run: RunRecord) -> dict[str, Any]:
    """The tables and counts of a project's run, as the templates take them."""
    tables, items = run.tables, run.tables["labels/items"]
    rejects = pd.concat([tables["questions/rejects"], tables["labels/rejects"]])
    counts = {
        "rejected": rejects["generator"],
        "reworded": items.loc[items["not_reworded"].isna(), "generator"],
        "relabelled": items.loc[items["calibration"] == Calibration.CHANGED, "generator"],
    }
    banks = tables["ensemble/weights"].set_index("generator")
    for name, generators in counts.items():
        banks[name] = generators.value_counts().reindex(banks.index, fill_value=0)
    sources = {
        "cards": "ensemble/judges",
        "calibration": "rubric/calibration",
        "skipped": "topics/skipped",
        **{name: f"ensemble/{name}" for name in ("people", "reference_bias", "reference_models", "drift", "measures")},
        **{name: name for name in ("usage", "checks")},
    }
    return {name: records(tables[table]) for name, table in sources.items()} | {
        "banks": records(banks.reset_index()),
        "rejected": rejects["reason"].value_counts().to_dict(),
        "models": run.models,
        "item_count": len(items),
        "benchmark_count": len(tables["ensemble/benchmark"]),
    }
