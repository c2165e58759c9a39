"""Answers that were recorded elsewhere: the rows of `examboard grade`, and a project's `replies` files."""

from collections.abc import Sequence
from pathlib import Path

from examboard.errors import InputError
from examboard.progress import note
from examboard.readers.replies import question_key, read_answers
from examboard.records import Item, Transcript
from examboard.vocabulary import Status

# What a recording knows and the text cannot show.
_BELIEVED = {Status.FAILED, Status.FILTERED, Status.REFUSED, Status.TRUNCATED}
# Of a blank reply. The only one that is ever graded is a refusal of what a policy forbids.
_IF_BLANK = {"not_applicable": Status.NOT_APPLICABLE, "empty": Status.EMPTY, "graded": Status.REFUSED}


def recorded_answer(item: Item, model: str, reply: object, status: str) -> Transcript:
    """An answer from a row's `reply` and `status` cells. A null reply has failed, where a blank one is empty."""
    text, status = reply if isinstance(reply, str) else "", status.lower()
    if status in _BELIEVED:
        return Transcript(item, model, text, Status(status))
    if text.strip():
        return Transcript(item, model, text, Status.ANSWERED)
    return Transcript(item, model, text, _IF_BLANK.get(status, Status.EMPTY if reply == text else Status.FAILED))


def answers_from_file(path: Path, slug: str, model_id: str, items: Sequence[Item]) -> list[Transcript]:
    """One candidate's answers to a project's items. An item that the file lacks has failed, and so has no score."""
    if not path.exists():
        raise InputError(
            f"There is no file {path}, which should hold the replies of {model_id}.\n"
            "Get the questions with `examboard export data/labels/items.parquet --out questions.csv`, add a column "
            "`reply`, and save it under that name. Keep the labels from your system."
        )
    reading = read_answers(path, model_id)
    note(reading.account("replies"))
    has_ids = "item_id" in reading.frame
    rows = {key: (reply, status) for key, reply, status in reading.frame.itertuples(index=False)}
    keys = [item.item_id if has_ids else question_key(item.question) for item in items]
    answers = [recorded_answer(item, slug, *rows.get(key, (None, ""))) for item, key in zip(items, keys, strict=True)]
    if absent := sum(answer.status is Status.FAILED for answer in answers):
        note(f"{path} has no reply to {absent:,} of the {len(items):,} items. Was it made for another exam?")
    return answers
