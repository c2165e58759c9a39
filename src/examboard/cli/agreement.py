"""`examboard agreement`: judges' scores against people's ratings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from examboard.cli.printing import AsJson, print_json, print_text
from examboard.progress import note

if TYPE_CHECKING:
    import pandas as pd


def agreement(
    human: Annotated[Path, typer.Argument(help="People's ratings: `id`, and a column for each aspect.")],
    judge: Annotated[Path, typer.Argument(help="Judges' scores: `id`, `judge`, and the same aspects.")],
    as_json: AsJson = False,
) -> None:
    """Correlate each judge's scores with people's ratings."""
    from examboard.analysis import agreement
    from examboard.readers.ratings import read_ratings

    rated = read_ratings(human)
    note(rated.account("rows of ratings"))
    judged = read_ratings(judge)
    note(judged.account("rows of scores"))
    found = agreement.agreement(rated.frame, judged.frame, unnamed_judge=Path(judge.name.removesuffix(".gz")).stem)
    for remark in found.notes:
        note(f"Note: {remark}")
    if as_json:
        print_json(found.table)
    else:
        print_text(_as_text(found.table))


def _as_text(table: "pd.DataFrame") -> str:
    interval = table["spearman_low"].map("{:.3f}".format) + " to " + table["spearman_high"].map("{:.3f}".format)
    within = table["spearman_within"].map("{:.3f}".format) + " in " + table["groups"].astype(str)
    within += " of " + (table["groups"] + table["groups_skipped"]).astype(str)
    shown = table.iloc[:, : list(table.columns).index("kendall") + 1].copy()
    shown["spearman, 95%"] = interval.where(table["spearman_low"].notna())
    shown["within groups"] = within.where(table["groups"] > 0)
    shown = shown.drop(columns=[name for name in shown.columns[-2:] if shown[name].isna().all()])
    reasons = [f"{row.judge}, {row.aspect}: {row.reason}." for row in table.dropna(subset="reason").itertuples()]
    return "\n".join([shown.to_string(index=False, float_format="{:.6f}".format, na_rep="-"), *reasons])
