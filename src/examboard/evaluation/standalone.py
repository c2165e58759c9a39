"""`ask` and `grade`: sitting and grading a file with no project, for the command line and the Python API alike."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pandas as pd

from examboard.errors import ExamboardError, InputError
from examboard.evaluation.grading import Evaluator
from examboard.evaluation.judges import Judges, unreadable_judges
from examboard.evaluation.recorded import recorded_answer
from examboard.evaluation.result_rows import result_rows
from examboard.evaluation.sitting import Sitting
from examboard.gateway.cache import FILE_NAME, ReplyCache
from examboard.gateway.gateway import Gateway
from examboard.graders.base import Context
from examboard.graders.judges.rubric import DEFAULT_RUBRIC, Aspect
from examboard.graders.user import Function, UserGrader
from examboard.kinds import KINDS, is_judged
from examboard.kinds.files import ItemFile
from examboard.progress import note, plural
from examboard.readers.criteria import read_criteria
from examboard.records import Item, Transcript
from examboard.settings.judging import Grading
from examboard.settings.schema import Settings
from examboard.vocabulary import Status

# Replies wait in the cache and are graded a block at a time, so that memory stays flat.
_ROWS_IN_A_BLOCK, _CHARACTERS_IN_A_BLOCK = 5000, 10_000_000

Save = Callable[[Iterator[pd.DataFrame]], None]
# An item's position in the file, a model, and how often the same question came before.
_Task = tuple[int, str, int]


@dataclass(frozen=True)
class Options:
    """Where replies are kept, and how they are graded. The judges are shown each item's label."""

    cache: Path
    concurrency: int | None = None
    # With None, each reply's own numbers decide what 1.450 means.
    language: str | None = None
    judges: Settings | None = None
    criteria: Path | None = None
    graders: Mapping[str, Function] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.criteria and not self.judges:
            raise InputError("--criteria are for judges. Name one with --judge.")


@contextmanager
def open_gateway(
    settings: Settings | None, cache: Path, concurrency: int | None, *, keep_going: bool = False
) -> Iterator[Gateway]:
    """A gateway with no budget and no record. With no models it leaves no cache behind."""
    with ExitStack() as stack:
        folder = cache if settings else Path(stack.enter_context(tempfile.TemporaryDirectory()))
        replies = stack.enter_context(closing(ReplyCache(folder / FILE_NAME)))
        models = settings.models if settings else {}
        gateway = Gateway(models, replies, records=False, keep_going=keep_going, account_concurrency=concurrency)
        yield stack.enter_context(closing(gateway))


def ask(file: ItemFile, path: Path, candidates: Settings, options: Options, save: Save) -> ExamboardError | None:
    """Have the candidates sit the items, and `save` a row for every answer. Returns why any call is missing."""
    items, rubric = list(file.items(path)), _rubric(options)
    tasks = list(_tasks(items, list(candidates.models)))
    with open_gateway(candidates, options.cache, options.concurrency) as gateway:
        sitting = Sitting(gateway, candidates)

        def is_asked(task: _Task) -> bool:
            """An answer that nobody could grade is not worth paying for."""
            return options.judges is not None or not is_judged(items[task[0]])

        async def answer(task: _Task) -> Transcript:
            position, model, repeat = task
            if not is_asked(task):
                return Transcript(items[position], model, "", Status.NOT_APPLICABLE)
            return await sitting.answer(items[position], model, repeat)

        async def cache_answer(task: _Task) -> None:
            await answer(task)

        async def next_block(remaining: Iterator[_Task]) -> list[Transcript]:
            block, characters = [], 0
            for task in islice(remaining, _ROWS_IN_A_BLOCK):
                block.append(await answer(task))
                characters += len(block[-1].reply)
                if characters > _CHARACTERS_IN_A_BLOCK:
                    break
            return block

        unfinished = None
        try:
            list(gateway.map("Answering", cache_answer, list(filter(is_asked, tasks)), lane=lambda task: task[1]))
        except ExamboardError as error:
            # With no reply at all, nothing is worth putting in place of an earlier file.
            if not gateway.calls_made and not gateway.calls_recalled:
                raise
            unfinished = error
        note(f"Made {plural(gateway.calls_made, 'call')}, and found {gateway.calls_recalled:,} in {options.cache}.")
        gateway.offline, remaining = True, iter(tasks)
        blocks = iter(lambda: gateway.run(next_block(remaining)), [])
        ours = ("model", "reply", "status", "error")
        columns = file.reading.frame.rename(columns=lambda name: f"recorded_{name}" if name.lower() in ours else name)
        judges_failed = _grade(file, columns, blocks, rubric, options, save)
    if unfinished and judges_failed:
        return type(unfinished)(f"{unfinished}\n{judges_failed}")
    return unfinished or judges_failed


def grade(file: ItemFile, path: Path, options: Options, save: Save) -> ExamboardError | None:
    """Grade recorded replies, and `save` a row for each. Returns why any judge's call is missing."""
    frame, fields = file.reading.frame, file.fields
    judged_kinds = [name for name, kind in KINDS.items() if kind.grader.judge_purpose]
    unasked = fields["kind"].isin(judged_kinds) & fields["grader"].isna() & fields["question"].eq("")
    if options.judges and unasked.any():
        raise InputError(f"{path}, row {unasked.idxmax()}: the judges need a `question` to read. Add one.")
    statuses = frame["status"].tolist() if "status" in frame else [""] * len(frame)
    answers = map(recorded_answer, file.items(path), frame["model"].tolist(), frame["reply"].tolist(), statuses)
    blocks = iter(lambda: list(islice(answers, _ROWS_IN_A_BLOCK)), [])
    return _grade(file, frame, blocks, _rubric(options), options, save)


def _tasks(items: list[Item], models: list[str]) -> Iterator[_Task]:
    """An item that the file repeats is asked again, not answered from the cache."""
    seen: Counter[tuple[str | None, ...]] = Counter()
    for position, item in enumerate(items):
        shown = item.kind, item.passage, item.image, item.question, *item.choices
        yield from ((position, model, seen[shown]) for model in models)
        seen[shown] += 1


def _rubric(options: Options) -> list[Aspect]:
    return [Aspect(**row) for row in read_criteria(options.criteria)] if options.criteria else list(DEFAULT_RUBRIC)


def _grade(
    file: ItemFile,
    columns: pd.DataFrame,
    blocks: Iterable[list[Transcript]],
    rubric: list[Aspect],
    options: Options,
    save: Save,
) -> ExamboardError | None:
    """A judge that fails leaves its rows `failed`, and every other row is still saved."""
    judges, verdicts = options.judges, list[tuple[str | None, str]]()
    has_reasons = bool(options.graders) or any(KINDS[kind].grader.gives_reasons for kind in set(file.fields["kind"]))
    with open_gateway(judges, options.cache, options.concurrency, keep_going=True) as gateway:
        is_brief = judges is not None and all(model.embedded for model in judges.models.values())
        context = Context(gateway, rubric, Grading(reference=True), options.language, is_brief)
        graders = {name: UserGrader(function) for name, function in options.graders.items()}
        evaluator = Evaluator(context, Judges(judges), graders)

        def rows(block: list[Transcript]) -> pd.DataFrame:
            graded = list(evaluator.grade_all("Grading" if judges or graders else None, block))
            verdicts.extend((each.judge, each.score.status) for each in graded if each.judge)
            return result_rows(graded, columns, has_judges=judges is not None, has_reasons=has_reasons)

        save(map(rows, blocks))
        return gateway.why_unfinished() or unreadable_judges(verdicts)
