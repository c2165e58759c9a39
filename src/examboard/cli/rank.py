"""`examboard rank`: a leaderboard and self-bias from any table of results."""

from pathlib import Path
from typing import Annotated

import typer


def rank(file: Annotated[Path, typer.Argument(help="A table of scores.")]) -> None:
    """Rank models from a table of results, with self-bias measured and removed."""
    from examboard.analysis import ranking
    from examboard.readers import read_results

    scores = read_results(file).frame
    scores = scores.assign(
        **{c: v for c, v in {"generator": "", "judge": None, "status": ""}.items() if c not in scores}
    )
    names = {*scores["model"], *scores["generator"], *scores["judge"].dropna()}
    print(ranking.rank(scores, {name: name for name in names}).leaderboard.to_string(index=False))
