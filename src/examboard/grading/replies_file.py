"""A candidate whose answers were recorded elsewhere, in a file."""

from collections.abc import Sequence
from pathlib import Path

from examboard.errors import InputError
from examboard.gateway.calls import Reply
from examboard.progress import note
from examboard.readers import read_answers
from examboard.records import Item
from examboard.vocabulary import Status


def replies_from_file(path: Path, model: str, items: Sequence[Item]) -> dict[str, Reply]:
    """By item id. An item that the file lacks has failed, and so has no score."""
    if not path.exists():
        raise InputError(
            f"There is no file {path}, which should hold the replies of {model}.\n"
            "Get the questions with `examboard export data/labels/items.parquet --out questions.csv`, add a column "
            "`reply`, and save it under that name. Keep the labels from your system."
        )
    reading = read_answers(path, model)
    note(reading.account("replies"))
    by_id = "item_id" in reading.frame
    texts = dict(zip(reading.frame["item_id" if by_id else "question"], reading.frame["reply"], strict=True))
    replies = {}
    for item in items:
        text = texts.get(item.item_id if by_id else " ".join(item.question.split()))
        if isinstance(text, str):
            replies[item.item_id] = Reply(Status.ANSWERED if text.strip() else Status.EMPTY, text)
        else:
            replies[item.item_id] = Reply(Status.FAILED)
    if absent := sum(reply.status is Status.FAILED for reply in replies.values()):
        note(f"{path} has no reply to {absent:,} of the {len(items):,} items. Was it made for another exam?")
    return replies
