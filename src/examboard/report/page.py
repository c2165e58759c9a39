"""The report: one HTML file that loads nothing from outside itself."""

import json
import math
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from examboard.analysis.ranking import Ranking
from examboard.analysis.reference import Comparison
from examboard.analysis.verdicts import POINTS_FOR_A
from examboard.files import write_text
from examboard.progress import dollars
from examboard.report import sections
from examboard.report.browser import MOST_ITEMS, browser_data
from examboard.report.charts import Chart
from examboard.report.record import RunRecord, records
from examboard.report.text import what_would_change_it, who_leads
from examboard.version import __version__

_EXPOSED = "window.vegaEmbed = vegaEmbed;"


def render_run(run: RunRecord) -> str:
    """The HTML report of a project's run."""
    tables = run.tables
    board, pairs = tables["ensemble/leaderboard"], tables["ensemble/pairs"]
    breakdown, checks = tables["ensemble/breakdown"], tables["ensemble/robustness"]
    families = {model["name"]: model["family"] for model in run.models}
    charts = dict(sections.ranking_charts(board, pairs, breakdown, tables["scores/scores"], families, 100))
    more = tables["ensemble/measures"].set_index("measure")["value"].fillna(0).get("more_items", 0)
    figures = sections.run_figures(run) | {
        "title": run.subject,
        "decision": [who_leads(board), *_price(board), *what_would_change_it(board, checks, int(more))],
        "warnings": list(tables["ensemble/warnings"]["warning"]),
        "bias": records(tables["ensemble/bias"]),
        "most_items": MOST_ITEMS,
    }
    items = browser_data(tables) if run.shows_questions else None
    return _render(board, figures, charts | dict(sections.run_charts(tables)), items, 100)


def write_ranking(
    path: Path,
    title: str,
    ranking: Ranking,
    reference: Comparison | None,
    results: pd.DataFrame,
    families: Mapping[str, str],
) -> None:
    """Write the HTML report of `examboard rank`."""
    board, scores = ranking.leaderboard, results
    if "winner" in results:
        points = results["winner"].map(POINTS_FOR_A)
        first = results.assign(model=results["model_a"], score=points)
        scores = pd.concat([first, results.assign(model=results["model_b"], score=1 - points)])
    unit = 100 if scores["score"].dropna().between(0, 1).all() else 1
    charts = dict(sections.ranking_charts(board, ranking.pairs, ranking.breakdown, scores, families, unit))
    figures = {
        "title": title,
        "decision": [who_leads(board), *what_would_change_it(board, ranking.robustness, ranking.more_items)],
        "warnings": [*ranking.warnings, *(reference.warnings if reference else ())],
        "bias": records(ranking.bias),
        "verdict_judges": records(ranking.judges),
    }
    if reference:
        figures |= {"measures": records(reference.measures), "reference_models": records(reference.models)}
        figures["reference_bias"] = records(reference.banks.assign(part="final").dropna(subset="estimate"))
    write_text(path, _render(board, figures, charts, None, unit))


def _price(board: pd.DataFrame) -> Iterator[str]:
    """Sentences on what the best model's answers cost, and on the cheapest of the leaders."""
    leaders = board[board["rank"] == 1].dropna(subset="cost")
    if len(leaders) and leaders["cost"].gt(0).any():
        best, cheapest = leaders.iloc[0], leaders.sort_values("cost", kind="stable").iloc[0]
        yield f"The answers of {best['model']} cost {dollars(best['cost'])}."
        if cheapest["model"] != best["model"]:
            yield f"The cheapest of the leaders is {cheapest['model']}, at {dollars(cheapest['cost'])}."


@cache
def _vega() -> Markup:
    """The libraries that draw the charts, as one script."""
    import vl_convert

    return Markup(vl_convert.javascript_bundle(_EXPOSED).replace("</script", "<\\/script").replace("<!--", "<\\!--"))


def _render(board: pd.DataFrame, figures: dict[str, Any], charts: dict[str, Chart], items: object, unit: float) -> str:
    """Fill the page's template, with its charts, their data and their libraries inlined."""
    environment = Environment(
        loader=PackageLoader("examboard.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    digits = 1 if unit > 1 else 2
    environment.filters |= {
        "score": partial(_number, times=unit, digits=digits),
        "points": partial(_number, times=unit, digits=digits, sign="+"),
        "percent": partial(_number, times=100, digits=1),
        "signed": partial(_number, times=1, digits=2, sign="+"),
        "decimal": partial(_number, times=1, digits=2),
        "dollars": dollars,
        "thousands": "{:,}".format,
    }
    span = (0.0, 1.0) if unit > 1 else (float(board["low"].min()), float(board["high"].max()))
    data = json.dumps({"charts": charts, "browser": items}, separators=(",", ":"), allow_nan=False)
    return environment.get_template("page.html.jinja").render(
        figures,
        leaderboard=records(board),
        has={name: bool(board[name].notna().any()) for name in board.columns},
        method=board["method"].iloc[0],
        is_shares=unit > 1,
        span=span,
        charts=charts,
        has_browser=items is not None,
        version=__version__,
        # With every < escaped, no text can end the script element that holds it.
        data=Markup(data.replace("<", "\\u003c")),
        vega=_vega() if charts else "",
    )


def _number(value: object, times: float, digits: int, sign: str = "") -> str:
    if not isinstance(value, int | float) or math.isnan(value):
        return "–"
    return f"{round(times * value, digits) + 0:{sign},.{digits}f}".replace("-", "−")
