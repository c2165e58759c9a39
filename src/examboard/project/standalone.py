"""Sitting and grading a file with no project, for the command line and the Python API alike."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from examboard.errors import ExamboardError, InputError
from examboard.gateway.cache import FILE_NAME, ReplyCache
from examboard.gateway.gateway import Gateway
from examboard.graders.judges.rubric import DEFAULT_RUBRIC, Aspect
from examboard.grading.judged_rows import judged
from examboard.grading.sitting import Sitting
from examboard.progress import note, plural
from examboard.readers.criteria import read_criteria
from examboard.settings.from_options import settings_for_asking
from examboard.settings.judging import Grading
from examboard.settings.schema import Settings

Blocks = Iterator[pd.DataFrame]


@dataclass(frozen=True)
class ClientOptions:
    """The options that say how models are reached."""

    cache: Path
    api_key_env: str | None = None
    concurrency: int | None = None
    timeout: float = 600
    max_tokens: int | None = None
    language: str | None = None

    def settings(self, models: Sequence[str], base_urls: Sequence[str]) -> Settings:
        if self.api_key_env and len(set(base_urls)) > 1:
            raise InputError("--api-key-env would send one key to several endpoints. Run each endpoint on its own.")
        # Each model has its own share of the places, so that one that hangs cannot hold them all.
        on_one_endpoint = max(Counter(base_urls).values()) if base_urls[1:] else len(models)
        share = self.concurrency and math.ceil(self.concurrency / on_one_endpoint)
        options = {"api_key_env": self.api_key_env, "timeout": self.timeout, "max_tokens": self.max_tokens}
        return settings_for_asking(models, base_urls, self.language, concurrency=share, **options)

    @contextmanager
    def gateway(self, settings: Settings) -> Iterator[Gateway]:
        with (
            closing(ReplyCache(self.cache / FILE_NAME)) as replies,
            closing(Gateway(settings.models, replies, records=False, account_concurrency=self.concurrency)) as gateway,
        ):
            yield gateway


def judging(
    calling: ClientOptions, judges: Sequence[str], base_urls: Sequence[str], criteria: Path | None, source: Path
) -> Callable[[pd.DataFrame], pd.DataFrame] | None:
    """What grades the open answers of a table. A file's label is shown to the judges as the reference."""
    if not judges:
        if criteria:
            raise InputError("--criteria are for judges. Name one with --judge.")
        return None
    settings = calling.settings(judges, base_urls).model_copy(update={"grading": Grading(reference=True)})
    settings = settings.model_copy(update={"brief": all(model.embedded for model in settings.models.values())})
    rubric = [Aspect(**row) for row in read_criteria(criteria)] if criteria else list(DEFAULT_RUBRIC)
    return partial(_judged, calling, settings, rubric, source)


def _judged(
    calling: ClientOptions, settings: Settings, rubric: list[Aspect], source: Path, graded: pd.DataFrame
) -> pd.DataFrame:
    with calling.gateway(settings) as gateway:
        return judged(gateway, settings, rubric, graded, source)


def sit(
    calling: ClientOptions,
    settings: Settings,
    items: pd.DataFrame,
    source: Path,
    judge: Callable[[pd.DataFrame], pd.DataFrame] | None,
    keep: Callable[[Blocks], None],
) -> ExamboardError | None:
    """`keep` is given the graded rows, even if some calls are missing. Why they are is then returned."""
    unfinished = None
    with calling.gateway(settings) as gateway:
        sitting = Sitting(gateway, settings, items, source, calling.language, is_judged=judge is not None)
        try:
            sitting.ask()
        except ExamboardError as error:
            # With no reply at all there is nothing worth putting in place of an earlier file.
            if not gateway.calls_made and not gateway.calls_recalled:
                raise
            unfinished = error
        note(f"Made {plural(gateway.calls_made, 'call')}, and found {gateway.calls_recalled:,} in {calling.cache}.")
        keep(map(judge, sitting.graded()) if judge else sitting.graded())
    return unfinished
