"""The Python API. Each table may be a DataFrame or a file's path, and is read as the command line reads it."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd

from examboard import readers
from examboard.analysis import agreement as agreeing
from examboard.analysis import contamination as testing
from examboard.analysis import item_analysis, ranking
from examboard.analysis.ranking import Ranking
from examboard.analysis.short_form import Placement, ShortForm
from examboard.errors import InputError
from examboard.grading.recorded import grade_recorded
from examboard.interop import Destination, write_table
from examboard.project.standalone import ClientOptions, judging, sit
from examboard.vocabulary import Method

__all__ = [
    "Placement",
    "Ranking",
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
    return ranking.rank(_read(results, readers.read_results), dict(families or {}), options)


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
) -> pd.DataFrame:
    """Have the models sit the items, and grade them. Replies are cached, so calling it again resumes."""
    calling, urls = (
        ClientOptions(Path(cache), api_key_env, concurrency, language=language),
        [base_url] if base_url else [],
    )
    settings = calling.settings([models] if isinstance(models, str) else models, urls)
    source = Path("DataFrame" if isinstance(items, pd.DataFrame) else items)
    table = _read(items, lambda path: readers.read_items(path, keep_other_columns=True))
    judge = judging(calling, [judges] if isinstance(judges, str) else judges, urls, None, source)
    blocks: list[pd.DataFrame] = []
    if unfinished := _in_a_thread(lambda: sit(calling, settings, table, source, judge, blocks.extend)):
        raise unfinished
    return pd.concat(blocks, ignore_index=True)


def grade(replies: Table, *, language: str | None = None) -> pd.DataFrame:
    """Grade recorded replies by rule, with no call."""
    return grade_recorded(_read(replies, lambda path: readers.read_replies(path, language)), language).reset_index(
        drop=True
    )


def agreement(human: Table, judge: Table) -> pd.DataFrame:
    """Correlate each judge's scores with people's ratings."""
    return agreeing.agreement(_read(human, readers.read_ratings), _read(judge, readers.read_ratings)).table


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
    scores = _read(table, readers.read_results)
    if "score" not in scores:
        raise InputError("This needs scores, with item_id, model and score, and not verdicts.")
    how = {"score": "mean"} | ({"topic": "first"} if "topic" in scores else {})
    return scores.groupby(["item_id", "model"], as_index=False).agg(how)


def _read(table: Table, reader: Callable[[Path], readers.Reading]) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        return reader(Path(table)).frame
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "DataFrame")
        write_table(table.reset_index(drop=not any(table.index.names)), Destination(path, "parquet"))
        try:
            return reader(path).frame
        except InputError as error:
            raise InputError(str(error).replace(str(path), "The DataFrame")) from None


def _in_a_thread(work: Callable[[], Result]) -> Result:
    """A notebook's thread is already running an event loop, and cannot start ours."""
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return work()
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()
