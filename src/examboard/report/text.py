"""Results in plain words and as text, for the terminal and the top of the page."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from examboard.analysis.ranking import Ranking
from examboard.analysis.reference import Comparison
from examboard.progress import columns, listed, plural, printable

Format = Callable[[float], str]


def percent(share: float | None) -> str:
    return "–" if share is None or pd.isna(share) else f"{100 * share:.1f}"


def figure(value: float | None) -> str:
    return "–" if value is None or pd.isna(value) else f"{round(value, 3) + 0:.3f}"


def who_leads(leaderboard: pd.DataFrame) -> str:
    """One sentence on which models lead by more than chance."""
    leaders = list(leaderboard.loc[leaderboard["rank"] == 1, "model"])
    if len(leaderboard) == 1:
        return f"{leaders[0]} is the only candidate."
    if len(leaders) == 1:
        return f"{leaders[0]} leads: every other model is behind some rival by more than chance."
    if len(leaders) == len(leaderboard):
        return "This exam separates nobody: every difference could be chance."
    return f"{listed(leaders)} share the lead: this exam cannot tell them apart."


def what_would_change_it(leaderboard: pd.DataFrame, checks: pd.DataFrame, more_items: int | None) -> Iterator[str]:
    """Sentences on how the lead could change: with more items, or without one generator or judge."""
    models = list(leaderboard["model"])
    if more_items:
        more = plural(more_items, "more item")
        yield f"If the gap between {models[0]} and {models[1]} is real, about {more} would show it."
    examiners = checks[checks["without"].notna()]
    if len(examiners) and examiners["holds"].all():
        yield f"{models[0]} keeps the highest score without any one {listed(examiners['check'].unique(), 'or')}."
    elif len(examiners):
        first = examiners[~examiners["holds"]].iloc[0]
        yield f"Without the {first['check']} {first['without']}, {first['leader']} would have the highest score."


def leaderboard_text(leaderboard: pd.DataFrame, shown: Format = percent) -> str:
    titles = {"uniform": "plain mean", "silencer": "silencer", "peer_rank": "peer rank"}
    titles = {name: title for name, title in titles.items() if name in leaderboard}
    if "silencer" in titles and leaderboard["silencer"].equals(leaderboard["uniform"]):
        del titles["silencer"]
    rows = [["rank", "model", "score", "95% interval", "n", *titles.values()]]
    for row in leaderboard.to_dict("records"):
        figures = [shown(row["score"]), f"{shown(row['low'])} to {shown(row['high'])}", f"{row['items']:,}"]
        rows.append([str(row["rank"]), row["model"], *figures, *(shown(row[name]) for name in titles)])
    return columns(rows, words=2)


def summary(leaderboard: pd.DataFrame, warnings: Sequence[str], page: Path) -> str:
    """The leaderboard, the conclusion and the warnings of a run, with the path of its report."""
    conclusion = "\n".join([who_leads(leaderboard), *map(bullet, warnings)])
    return printable(f"\n{leaderboard_text(leaderboard)}\n\n{conclusion}\n\nReport: {page}")


def ranking_text(ranking: Ranking, reference: Comparison | None, warnings: Sequence[str]) -> str:
    """All that `examboard rank` prints."""
    board = ranking.leaderboard
    decision = [who_leads(board), *what_would_change_it(board, ranking.robustness, ranking.more_items)]
    parts = [
        f"Method: {board['method'].iloc[0]}\n{leaderboard_text(board, figure)}",
        textwrap.fill(" ".join(decision), 100),
    ]
    if len(ranking.bias):
        bias = ranking.bias.assign(found=ranking.bias["found"].map({True: "yes", False: ""})).drop(columns="family_gap")
        parts.append(f"Self-bias, with 95% intervals that hold all at once:\n{table_text(bias, words=2)}")
    if 0 < len(ranking.judges) <= len(board) + 20:
        parts.append(table_text(ranking.judges.dropna(axis="columns", how="all"), words=1))
    if reference:
        parts.append(f"Against the reference:\n{table_text(reference.measures.drop(columns='reason'), words=1)}")
        if len(reference.banks):
            parts.append(f"Self-bias in relative performance:\n{table_text(reference.banks, words=1)}")
    return "\n\n".join(filter(None, [*parts, "\n".join(map(bullet, warnings))]))


def table_text(table: pd.DataFrame, words: int) -> str:
    """A table in aligned columns, of which the first `words` hold text and the rest numbers."""

    def cell(value: object) -> str:
        return figure(value) if isinstance(value, float) or value is None else str(value)

    rows = [list(map(cell, row)) for row in table.astype(object).where(table.notna(), None).to_numpy()]
    return columns([[str(name).replace("_", " ") for name in table.columns], *rows], words)


def bullet(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="- ", subsequent_indent="  ")
