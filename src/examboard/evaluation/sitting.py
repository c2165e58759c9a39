"""Putting items to candidates: building each prompt, and getting its reply."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from examboard.gateway.calls import Request
from examboard.gateway.gateway import Gateway
from examboard.hashing import digest
from examboard.kinds import kind_of
from examboard.records import Item, Transcript
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Status

if TYPE_CHECKING:
    from examboard.documents.retrieval import Retriever


def in_random_order(items: Sequence[Item]) -> list[Item]:
    """Shuffle items by a hash of their text, so that a larger sample keeps the items of a smaller one."""
    return sorted(items, key=lambda item: digest("sample", item.question, item.choices))


class Sitting:
    """Asks candidates, each with the passages that it may see and its worked examples."""

    def __init__(
        self, gateway: Gateway, settings: Settings, examples: Sequence[Item] = (), retriever: "Retriever | None" = None
    ) -> None:
        self._gateway, self._settings, self._retriever = gateway, settings, retriever
        self._examples = in_random_order([example for example in examples if example.label])

    def request(self, item: Item, candidate: str) -> Request:
        model, shots = self._settings.models[candidate], []
        if model.shots and not item.image:
            # They are the same for every item of a kind, so that a prefix cache holds them.
            shots = [example for example in self._examples if example.kind == item.kind][: model.shots]
        request = kind_of(item).request(item, self._settings, self._passage(item, candidate), shots)
        return replace(request, temperature=model.temperature, draw=self._settings.sitting)

    async def answer(self, item: Item, candidate: str, repeat: int = 0) -> Transcript:
        """Equal questions share one call, unless `repeat` tells them apart."""
        if item.image and not self._settings.models[candidate].images:
            return Transcript(item, candidate, "", Status.NOT_APPLICABLE)
        request = self.request(item, candidate)
        reply = await self._gateway.ask(candidate, replace(request, repeat=repeat) if repeat else request)
        return Transcript(item, candidate, reply.text, reply.status, reply.error)

    def answer_all(self, label: str, items: Sequence[Item], candidates: Sequence[str]) -> Iterator[Transcript]:
        pairs = list(product(items, candidates))
        return self._gateway.map(label, lambda pair: self.answer(*pair), pairs, lane=lambda pair: pair[1])

    def _passage(self, item: Item, candidate: str) -> str | None:
        """What the candidate `sees` of a document. A passage that came with the user's own item is always shown."""
        sees, retriever = self._settings.models[candidate].is_shown, self._retriever
        if not item.document or item.capability == Capability.SAFETY or sees == "passage":
            return item.passage
        if sees == "nothing" or retriever is None:
            return None
        count = self._settings.retrieved_passages
        search = json.dumps([retriever.identity, count, item.question], ensure_ascii=False)
        found = self._gateway.once(
            candidate, "retrieve", search, lambda: " ".join(retriever.nearest(item.question, count))
        )
        return "\n\n".join(map(retriever.text, (found or "").split()))
