"""The figures that `dvc metrics` and `dvc plots` show."""

from typing import Any

from examboard.report.record import RunRecord


def metrics_and_plots(record: RunRecord) -> tuple[dict[str, Any], list[Any], list[Any]]:
    """The metrics, and the points of the plots of scores and of self-bias."""
    board, bias, usage = (record.tables[name] for name in ("ensemble/leaderboard", "ensemble/bias", "usage"))
    measured = bias.dropna(subset="estimate")
    examiners = measured["model"] + " as " + measured["role"]
    metrics = {
        "format_version": 1,
        "score": dict(zip(board["model"], board["score"].round(4), strict=True)),
        "self_bias": dict(zip(examiners, measured["estimate"].round(4), strict=True)),
        "items": len(record.tables["ensemble/benchmark"]),
        **{name: int(usage[name].sum()) for name in ("calls", "new_tokens")},
        **({"dollars": round(usage["dollars"].sum(), 4)} if usage["dollars"].notna().all() else {}),
    }
    # DVC cannot plot an empty list.
    biases = [{"examiner": n, "self_bias": b} for n, b in metrics["self_bias"].items()] or [
        {"examiner": "none", "self_bias": 0}
    ]
    return metrics, board[["model", "score"]].to_dict("records"), biases
