"""The Python API. Each table may be a DataFrame or a file's path, and is read as the command line reads it."""

import asyncio
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd

from examboard.analysis import agreement as agreeing
from examboard.analysis import contamination as testing
from examboard.analysis import item_analysis, ranking
from examboard.analysis.ranking import Ranking
from examboard.analysis.short_form import Placement, ShortForm
from examboard.errors import ExamboardError, InputError
from examboard.evaluation import standalone
from examboard.graders.user import Function, load_functions
from examboard.interop import Destination, write_table
from examboard.kinds.files import read_items, read_replies
from examboard.readers.ratings import read_ratings
from examboard.readers.results import read_results
from examboard.records import Score
from examboard.settings.from_options import settings_from_options
from examboard.settings.schema import Settings
from examboard.vocabulary import Method

__all__ = [
    "Placement",
    "Ranking",
    "Score",
    "ShortForm",
    "agreement",
    "analyse_items",
    "ask",
    "contamination",
    "grade",
    "rank",
    "short_form",
]

Table = pd.DataFrame | str | Path
Result = TypeVar("Result")


def rank(
    results: Table,
    *,
    families: Mapping[str, str] | None = None,
    method: Literal["corrected", "silencer", "uniform"] = "corrected",
    baseline: str | None = None,
    control_style: bool = False,
) -> Ranking:
    """Rank models from scores or verdicts, with self-bias measured and removed."""
    if method not in list(Method):
        raise InputError(f"{method!r} is not a method. Use one of {', '.join(Method)}.")
    options = ranking.Options(Method(method), baseline, control_style)
    return ranking.rank(_read(results, read_results).frame, dict(families or {}), options)


def ask(
    items: Table,
    models: Sequence[str],
    *,
    base_url: str | None = None,
    api_key_env: str | None = None,
    judges: Sequence[str] = (),
    concurrency: int | None = None,
    cache: str | Path = ".examboard",
    language: str | None = None,
    grader: Function | str | None = None,
) -> pd.DataFrame:
    """Have the models sit the items, and grade them. Replies are cached, so calling it again resumes."""

    def settings(names: Sequence[str]) -> Settings:
        names = [names] if isinstance(names, str) else names
        return settings_from_options(names, [base_url] if base_url else [], api_key_env, concurrency, language)

    candidates, graders = settings(models), _graders(grader)
    options = standalone.Options(
        Path(cache), concurrency, language, settings(judges) if judges else None, None, graders
    )
    file = _read(items, lambda path: read_items(path, keep_other_columns=True, graders=graders, default_grader=True))
    return _collected(partial(standalone.ask, file, _path_of(items), candidates, options))


def grade(replies: Table, *, language: str | None = None, grader: Function | str | None = None) -> pd.DataFrame:
    """Grade recorded replies by rule or by your own function, with no call."""
    options = standalone.Options(Path(".examboard"), language=language, graders=_graders(grader))
    file = _read(replies, lambda path: read_replies(path, language, options.graders))
    return _collected(partial(standalone.grade, file, _path_of(replies), options))


def agreement(human: Table, judge: Table) -> pd.DataFrame:
    """Correlate each judge's scores with people's ratings."""
    return agreeing.agreement(_read(human, read_ratings).frame, _read(judge, read_ratings).frame).table


def analyse_items(scores: Table) -> pd.DataFrame:
    """Each item's difficulty and discrimination, and whether it rewards the weak models."""
    return item_analysis.analyse_items(_scores(scores)).items


def short_form(scores: Table, size: int = 100) -> ShortForm:
    """The few items that place a new model on this benchmark's scale."""
    return ShortForm(_scores(scores), size)


def contamination(public: Table, fresh: Table, *, families: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Which models do suspiciously well on a public benchmark, given their scores on a fresh one."""
    return testing.contamination(_scores(public), _scores(fresh), families or {})


def _scores(table: Table) -> pd.DataFrame:
    """One score for each item and model."""
    scores = _read(table, read_results).frame
    if "score" not in scores:
        raise InputError("This needs scores, with item_id, model and score, and not verdicts.")
    how = {"score": "mean"} | ({"topic": "first"} if "topic" in scores else {})
    return scores.groupby(["item_id", "model"], as_index=False).agg(how)


def _read(table: Table, reader: Callable[[Path], Result]) -> Result:
    """A DataFrame goes through a file, so that it is read exactly as one."""
    if not isinstance(table, pd.DataFrame):
        return reader(Path(table))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "DataFrame")
        write_table(table.reset_index(drop=not any(table.index.names)), Destination(path, "parquet"))
        try:
            return reader(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The DataFrame")) from None


def _path_of(table: Table) -> Path:
    return Path("DataFrame" if isinstance(table, pd.DataFrame) else table)


def _graders(grader: Function | str | None) -> dict[str, Function]:
    if callable(grader):
        return {getattr(grader, "__name__", "grader"): grader}
    return load_functions([grader] if grader else [])


def _collected(work: Callable[[standalone.Save], ExamboardError | None]) -> pd.DataFrame:
    """Run `ask` or `grade`, and return all its rows."""
    blocks: list[pd.DataFrame] = []
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        unfinished = work(blocks.extend)
    else:
        # A notebook's thread is already running an event loop, and cannot start ours.
        with ThreadPoolExecutor(1) as pool:
            unfinished = pool.submit(work, blocks.extend).result()
    if unfinished:
        raise unfinished
    return pd.concat(blocks, ignore_index=True)
