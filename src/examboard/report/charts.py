"""The report's charts, as Vega-Lite. Names only ever enter as data. The page supplies the colours of its theme."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from examboard.report.record import records

Chart = dict[str, Any]

_ROW_HEIGHT, _CELL_WIDTH = 26, 38
_MAX_CELLS_LABELLED = 1500


def _nominal(field: str, order: Sequence[str] | None, title: str | None = None, **axis: Any) -> dict[str, Any]:
    """An axis of names. Their order goes in the scale's domain, which stays data, where a `sort` becomes code."""
    scale = {"scale": {"domain": list(order)}} if order else {}
    return {"field": field, "type": "nominal", "title": title, "axis": {"labelLimit": 150, **axis}, **scale}


def _quantitative(field: str, title: str | None, **more: Any) -> dict[str, Any]:
    return {"field": field, "type": "quantitative", "title": title, "axis": {"tickCount": 5}, **more}


def _chart(rows: pd.DataFrame, **parts: Any) -> Chart:
    fitted = {} if "width" in parts else {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
    return {"data": {"values": records(rows.round(4))}, **fitted, **parts}


def _layer(mark: object, **encoding: object) -> Chart:
    return {"mark": mark, "encoding": encoding}


def _tooltips(rows: pd.DataFrame) -> list[dict[str, str]]:
    return [{"field": str(name)} for name in rows.columns if name != "own"]


def raw_and_corrected(board: pd.DataFrame, columns: Mapping[str, str]) -> Chart:
    """A dot plot of each model's score under each method."""
    rows = board.melt("model", list(columns), "method", "points").replace({"method": dict(columns)}).dropna()
    legend = {"field": "method", "type": "nominal", "title": None, "scale": {"domain": list(columns.values())}}
    x, y = _quantitative("points", "Score", scale={"zero": False}), _nominal("model", list(board["model"]))
    points = {"type": "point", "filled": True, "size": 90, "opacity": 0.9}
    layers = [
        _layer({"type": "line", "color": "#8b949e"}, detail={"field": "model"}),
        _layer(points, color=legend, shape=legend, tooltip=_tooltips(rows)),
    ]
    return _chart(rows, height=_ROW_HEIGHT * len(board), encoding={"y": y, "x": x}, layer=layers)


def heat_map(
    rows: pd.DataFrame, down: str, across: str, orders: tuple[Sequence[str], Sequence[str]], limit: float
) -> Chart:
    """A heat map of `points`, on a scale from -limit to +limit or wider, with the `own` cells outlined."""
    limit = max(limit, float(rows["points"].abs().max()))
    shade = {"domain": [-limit, 0, limit], "range": ["#e08214", "#f4f4f2", "#4393c3"], "interpolate": "rgb"}
    shades = {"field": "points", "type": "quantitative", "scale": shade, "legend": None}
    digits = 0 if limit >= 5 else 2
    rows = rows.assign(points=rows["points"].round(digits) + 0.0)
    text = {"field": "points", "format": f"+.{digits}f"}
    outline = {"type": "rect", "filled": False, "stroke": "#111", "strokeWidth": 2}
    layers = [
        _layer({"type": "rect"}, color=shades, tooltip=_tooltips(rows)),
        {"mark": outline, "transform": [{"filter": "datum.own"}]},
    ]
    if len(rows) <= _MAX_CELLS_LABELLED:
        layers.append(_layer({"type": "text", "color": "#111", "fontSize": 11}, text=text, tooltip=_tooltips(rows)))
    x = _nominal(across, orders[1], across.capitalize(), orient="top", labelAngle=-40)
    y = _nominal(down, orders[0], down.capitalize())
    for axis in (x, y):
        axis["scale"]["paddingInner"] = 0.08
    return _chart(
        rows, encoding={"x": x, "y": y}, layer=layers, width={"step": _CELL_WIDTH}, height={"step": _ROW_HEIGHT}
    )


def score_against(board: pd.DataFrame, field: str, title: str) -> Chart:
    """A scatter plot of the scores and their intervals against another column, such as cost."""
    rows = board[["model", "score", "low", "high", field]].dropna()
    y = _quantitative("score", "Score", scale={"zero": False})
    # Neighbours in score are labelled above and below in turn, so that their names do not collide.
    rows = rows.assign(own=[place % 2 == 0 for place in range(len(rows))])
    label = {"type": "text", "align": "left", "dx": 7, "dy": {"expr": "datum.own ? -7 : 8"}, "limit": 110}
    layers = [
        _layer({"type": "rule", "color": "#8b949e"}, y=y | {"field": "low"}, y2={"field": "high"}),
        _layer({"type": "point", "filled": True, "size": 80, "opacity": 1}, y=y, tooltip=_tooltips(rows)),
        _layer(label, y=y, text={"field": "model"}),
    ]
    x = _quantitative(field, title, scale={"padding": 30, "domainMin": 0})
    return _chart(rows, height=260, encoding={"x": x}, layer=layers)


def lines(rows: pd.DataFrame, along: str, order: Sequence[str], title: str) -> Chart:
    """A line for each model, told apart by the shape of its points as well as by its colour."""
    model = {"field": "model", "type": "nominal", "title": None, "legend": {"columns": 3, "labelLimit": 90}}
    x, y = (
        _nominal(along, order, labelAngle=0, labelOverlap=True),
        _quantitative("points", title, scale={"zero": False}),
    )
    points = {"type": "point", "filled": True, "size": 70, "opacity": 1}
    layers = [
        _layer("line", color=model | {"legend": None}),
        _layer(points, color=model, shape=model, tooltip=_tooltips(rows)),
    ]
    resolve = {"scale": {"color": "independent", "shape": "independent"}}
    return _chart(rows, height=240, encoding={"x": x, "y": y}, layer=layers, resolve=resolve)


def funnel(counts: Mapping[str, int]) -> Chart:
    """A bar for the number of items left after each step."""
    rows = pd.DataFrame({"step": list(counts), "items": list(counts.values())})
    encoding = {"y": _nominal("step", list(counts)), "x": _quantitative("items", None, axis=None)}
    label = _layer({"type": "text", "align": "left", "dx": 5}, text={"field": "items", "format": ","})
    return _chart(rows, height=_ROW_HEIGHT * len(counts), encoding=encoding, layer=[{"mark": "bar"}, label])
