"""Models sit a file of items. Replies wait in the cache and are graded a block at a time, so memory stays flat."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

from examboard.gateway.calls import Reply, Request
from examboard.gateway.gateway import Gateway, final
from examboard.grading.answering import exam_request
from examboard.grading.item_file import as_items
from examboard.grading.recorded import grade_recorded
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Status

_ROWS_IN_A_BLOCK, _CHARACTERS_IN_A_BLOCK = 5000, 10_000_000
_OURS = ("model", "reply", "status")


class Sitting:
    def __init__(
        self,
        gateway: Gateway,
        settings: Settings,
        items: pd.DataFrame,
        source: Path,
        language: str | None,
        *,
        is_judged: bool,
    ) -> None:
        self._gateway, self._settings, self._language, self._is_judged = gateway, settings, language, is_judged
        self._table = items.rename(columns=lambda name: f"recorded_{name}" if name.lower() in _OURS else name)
        self._items: list[Item] = []
        repeats: Counter[tuple[str | None, ...]] = Counter()
        for item in as_items(items, source):
            # An item that the file repeats is asked again, not answered from the cache.
            shown = item.kind, item.passage, item.image, item.question, *item.choices
            self._items.append(replace(item, attempt=repeats[shown]) if repeats[shown] else item)
            repeats[shown] += 1

    def ask(self) -> None:
        async def job(sitting: tuple[Item, str]) -> None:
            await self._gateway.ask(sitting[1], self._request(*sitting))

        sittings = list(product(filter(self._is_asked, self._items), self._settings.models))
        for _ in self._gateway.map("Answering", job, sittings, lane=lambda sitting: sitting[1]):
            pass

    def graded(self) -> Iterator[pd.DataFrame]:
        """A row for every item and model. One whose call is still missing has failed."""
        block: list[tuple[int, str, Reply]] = []
        characters = 0
        for (position, item), model in product(enumerate(self._items), self._settings.models):
            reply = Reply(Status.NOT_APPLICABLE)
            if self._is_asked(item):
                replies, missing = self._gateway.recall(model, self._request(item, model))
                reply = Reply(Status.FAILED) if missing else final(replies)
            block.append((position, model, reply))
            characters += len(reply.text)
            if len(block) == _ROWS_IN_A_BLOCK or characters > _CHARACTERS_IN_A_BLOCK:
                yield self._grade(block)
                block, characters = [], 0
        if block:
            yield self._grade(block)

    def _is_asked(self, item: Item) -> bool:
        """Without a judge, the answer to an open item could not be graded."""
        return self._is_judged or item.kind is not Kind.OPEN

    def _request(self, item: Item, model: str) -> Request:
        return replace(exam_request(item, self._settings, model, item.passage), repeat=item.attempt)

    def _grade(self, block: list[tuple[int, str, Reply]]) -> pd.DataFrame:
        positions, models, replies = zip(*block, strict=True)
        rows = self._table.iloc[list(positions)].reset_index(drop=True)
        said = {"model": models, "reply": [r.text for r in replies], "status": [r.status.value for r in replies]}
        graded = grade_recorded(
            rows.assign(**{name: pd.array(v, "str") for name, v in said.items()}),
            self._language,
            is_judged=self._is_judged,
        )
        ours = next(name for name in reversed(graded.columns) if name.endswith("recorded_status"))
        return graded.drop(columns=ours).assign(error=pd.array([reply.error for reply in replies], "str"))
