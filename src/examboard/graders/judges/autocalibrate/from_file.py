"""A user's table of ratings as the aspects to calibrate, each with its scale, starting criteria and gold set."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from examboard.errors import InputError
from examboard.graders.judges.autocalibrate.gold import Rated, RatingSplits, UnusableRatings, gold_set
from examboard.graders.judges.rubric import DEFAULT_RUBRIC, OVERALL, Aspect
from examboard.progress import note, plural
from examboard.readers.layout import quoted
from examboard.readers.ratings import aspect_name, aspects

_SCALE = re.compile(r"\s*(-?\d{1,4})\s*(?:-|–|:|,|\.\.|to)\s*(-?\d{1,4})\s*")
_WIDEST_SCALE = 1000


def aspects_to_calibrate(
    ratings: pd.DataFrame, path: Path, wanted: Sequence[str], scale: str | None
) -> list[tuple[Aspect, RatingSplits]]:
    """Each usable aspect with its gold set. An unusable one is skipped, or is an error if it was asked for."""
    rated = aspects(ratings)
    names = list(dict.fromkeys(map(aspect_name, wanted))) or rated
    if unknown := [name for name in names if name not in rated]:
        raise InputError(f"{path} has no ratings for {quoted(unknown[0])}. Its aspects are {', '.join(rated)}.")
    examples, usable, problems = _examples(ratings, path), [], []
    for name in names:
        rows = examples.assign(rating=ratings[name]).dropna(subset="rating")
        try:
            gold = gold_set(Rated(*row) for row in rows.itertuples(index=False))
            usable.append((_starting_aspect(name, *_scale(rows["rating"], scale, path)), gold))
        except UnusableRatings as problem:
            problems.append(f"{path}, {name}: {problem}")
    if problems and (wanted or not usable):
        raise InputError("\n".join(problems))
    for each in problems:
        note(f"Note: {each}")
    return usable


def _examples(ratings: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The rated answers as `group, question, answer`. Rows with no group are grouped by their question."""
    blank = pd.Series("", index=ratings.index, dtype="str")
    group, source, context, output = (ratings.get(name, blank) for name in ("group", "source", "context", "output"))
    if (output == "").all():
        raise InputError(
            f"{path} does not hold the answers that were rated, which the judge must read. "
            "Put them in a column `output`, and their questions in `source`."
        )
    if missing := int((output == "").sum()):
        note(f"Note: left out {plural(missing, 'row')} with no output.")
    examples = {
        "group": group.where(group != "", source.where(source != "", output)),
        "question": (context + "\n\n" + source).str.strip(),
        "answer": output,
    }
    return pd.DataFrame(examples)[output != ""]


def _scale(ratings: "pd.Series[float]", given: str | None, path: Path) -> tuple[int, int]:
    """The lowest and highest rating, from `--scale` or else from the ratings themselves."""
    if given is None:
        low, high = math.floor(ratings.min()), math.ceil(ratings.max())
        # Few scales start at 2, but many a sample has no 1.
        low = min(low, 1)
        if max(-low, high) > _WIDEST_SCALE:
            raise UnusableRatings(f"it runs from {low:,} to {high:,}, which is no scale of ratings. Rescale it.")
        return low, high
    ends = _SCALE.fullmatch(given)
    if not ends or not -_WIDEST_SCALE <= int(ends[1]) < int(ends[2]) <= _WIDEST_SCALE:
        raise InputError("--scale must be the lowest and the highest rating, as whole numbers such as 1-5.")
    low, high = int(ends[1]), int(ends[2])
    if not (outside := ratings[~ratings.between(low, high)]).empty:
        raise InputError(
            f"{path}, row {outside.index[0]}: the rating {outside.iloc[0]:g} is not on the scale from {low} to {high}. "
            "Correct it, or change --scale."
        )
    return low, high


def _starting_aspect(name: str, low: int, high: int) -> Aspect:
    """The default rubric's criteria where they fit. Those for `overall` name points of their own scale."""
    for each in DEFAULT_RUBRIC:
        if each.aspect == name and (name != OVERALL or (each.low, each.high) == (low, high)):
            return Aspect(name, low, high, each.criteria)
    quality = "overall quality" if name == OVERALL else name.replace("_", " ")
    return Aspect(name, low, high, f"The answer's {quality}: {low} is the worst and {high} the best.")
