"""The report's charts, as Vega-Lite. Names only ever enter as data. The page supplies the colours of its theme."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from examboard.report.record import records

Chart = dict[str, Any]

_ROW, _CELL = 26, 38
_MOST_CELLS_LABELLED = 1500


def _named(field: str, order: Sequence[str] | None, title: str | None = None, **axis: Any) -> dict[str, Any]:
    """A `sort` of names is compiled into an expression, where a scale's domain stays data."""
    scale = {"scale": {"domain": list(order)}} if order else {}
    return {"field": field, "type": "nominal", "title": title, "axis": {"labelLimit": 150, **axis}, **scale}


def _amount(field: str, title: str | None, **more: Any) -> dict[str, Any]:
    return {"field": field, "type": "quantitative", "title": title, "axis": {"tickCount": 5}, **more}


def _chart(rows: pd.DataFrame, **parts: Any) -> Chart:
    fitted = {} if "width" in parts else {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
    return {"data": {"values": records(rows.round(4))}, **fitted, **parts}


def _tips(rows: pd.DataFrame) -> list[dict[str, str]]:
    return [{"field": str(name)} for name in rows.columns if name != "own"]


def raw_and_corrected(board: pd.DataFrame, columns: Mapping[str, str]) -> Chart:
    rows = board.melt("model", list(columns), "method", "points").replace({"method": dict(columns)}).dropna()
    legend = {"field": "method", "type": "nominal", "title": None, "scale": {"domain": list(columns.values())}}
    return _chart(
        rows,
        height=_ROW * len(board),
        encoding={"y": _named("model", list(board["model"])), "x": _amount("points", "Score", scale={"zero": False})},
        layer=[
            {"mark": {"type": "line", "color": "#8b949e"}, "encoding": {"detail": {"field": "model"}}},
            {
                "mark": {"type": "point", "filled": True, "size": 90, "opacity": 0.9},
                "encoding": {"color": legend, "shape": legend, "tooltip": _tips(rows)},
            },
        ],
    )


def heat_map(
    rows: pd.DataFrame, down: str, across: str, orders: tuple[Sequence[str], Sequence[str]], reach: float
) -> Chart:
    """`rows` have `points`, which diverge from 0, and `own` for the cells to outline."""
    reach = max(reach, float(rows["points"].abs().max()))
    shade = {"domain": [-reach, 0, reach], "range": ["#e08214", "#f4f4f2", "#4393c3"], "interpolate": "rgb"}
    shades = {"field": "points", "type": "quantitative", "scale": shade, "legend": None}
    digits = 0 if reach >= 5 else 2
    rows = rows.assign(points=rows["points"].round(digits) + 0.0)
    text = {"text": {"field": "points", "format": f"+.{digits}f"}}
    layers = [
        {"mark": {"type": "rect"}, "encoding": {"color": shades, "tooltip": _tips(rows)}},
        {
            "mark": {"type": "rect", "filled": False, "stroke": "#111", "strokeWidth": 2},
            "transform": [{"filter": "datum.own"}],
        },
        {"mark": {"type": "text", "color": "#111", "fontSize": 11}, "encoding": text | {"tooltip": _tips(rows)}},
    ]
    x = _named(across, orders[1], across.capitalize(), orient="top", labelAngle=-40)
    y = _named(down, orders[0], down.capitalize())
    for axis in (x, y):
        axis["scale"]["paddingInner"] = 0.08
    layers = layers[: 3 if len(rows) <= _MOST_CELLS_LABELLED else 2]
    return _chart(rows, encoding={"x": x, "y": y}, layer=layers, width={"step": _CELL}, height={"step": _ROW})


def against(board: pd.DataFrame, field: str, title: str) -> Chart:
    rows, y = board[["model", "score", "low", "high", field]].dropna(), _amount("score", "Score", scale={"zero": False})
    # Neighbours in score are labelled above and below in turn, so that their names do not collide.
    rows = rows.assign(own=[place % 2 == 0 for place in range(len(rows))])
    label = {"type": "text", "align": "left", "dx": 7, "dy": {"expr": "datum.own ? -7 : 8"}, "limit": 110}
    return _chart(
        rows,
        height=260,
        encoding={"x": _amount(field, title, scale={"padding": 30, "domainMin": 0})},
        layer=[
            {
                "mark": {"type": "rule", "color": "#8b949e"},
                "encoding": {"y": y | {"field": "low"}, "y2": {"field": "high"}},
            },
            {
                "mark": {"type": "point", "filled": True, "size": 80, "opacity": 1},
                "encoding": {"y": y, "tooltip": _tips(rows)},
            },
            {"mark": label, "encoding": {"y": y, "text": {"field": "model"}}},
        ],
    )


def lines(rows: pd.DataFrame, along: str, order: Sequence[str], title: str) -> Chart:
    """One for each model, told apart by the shape of its points as well as by its colour."""
    model = {"field": "model", "type": "nominal", "title": None, "legend": {"columns": 3, "labelLimit": 90}}
    x, y = _named(along, order, labelAngle=0, labelOverlap=True), _amount("points", title, scale={"zero": False})
    points = {"type": "point", "filled": True, "size": 70, "opacity": 1}
    return _chart(
        rows,
        height=240,
        encoding={"x": x, "y": y},
        layer=[
            {"mark": "line", "encoding": {"color": model | {"legend": None}}},
            {"mark": points, "encoding": {"color": model, "shape": model, "tooltip": _tips(rows)}},
        ],
        resolve={"scale": {"color": "independent", "shape": "independent"}},
    )


def funnel(counts: Mapping[str, int]) -> Chart:
    return _chart(
        pd.DataFrame({"step": list(counts), "items": list(counts.values())}),
        height=_ROW * len(counts),
        encoding={"y": _named("step", list(counts)), "x": _amount("items", None, axis=None)},
        layer=[
            {"mark": "bar"},
            {
                "mark": {"type": "text", "align": "left", "dx": 5},
                "encoding": {"text": {"field": "items", "format": ","}},
            },
        ],
    )
