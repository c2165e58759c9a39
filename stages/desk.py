"""What each candidate has before it with a question: the passages that it may see, and its worked examples."""

import json
from collections.abc import Sequence

from examboard.documents.embeddings import Embedder
from examboard.documents.passages import Passage
from examboard.documents.retrieval import Retriever
from examboard.gateway.calls import Reply, Request
from examboard.gateway.embedded.weights import cache_folder
from examboard.grading.answering import exam_request, in_random_order
from examboard.grading.item_file import items_in
from examboard.records import Item
from examboard.stages.context import Run
from examboard.vocabulary import Capability, Status


class Desk:
    def __init__(self, run: Run, items: Sequence[Item], passages: Sequence[Passage] = ()) -> None:
        self._run, self._settings, examples = run, run.settings, run.settings.sources.examples
        has_shots = any(model.shots for model in run.settings.models.values())
        self._examples = in_random_order(items_in(run.path(examples))) if examples and has_shots else []
        questions = [item.question for item in items if item.document]
        self._retriever = Retriever(passages, Embedder(cache_folder()), questions) if passages else None

    def request(self, item: Item, candidate: str) -> Request:
        return exam_request(item, self._settings, candidate, self._passage(item, candidate), self._examples)

    async def answer(self, item: Item, candidate: str) -> Reply:
        if item.image and not self._settings.models[candidate].images:
            return Reply(Status.NOT_APPLICABLE)
        return await self._run.gateway.ask(candidate, self.request(item, candidate))

    def _passage(self, item: Item, candidate: str) -> str | None:
        """A passage that came with the user's own item is a part of its question."""
        sees, retriever = self._settings.models[candidate].is_shown, self._retriever
        if not item.document or item.capability == Capability.SAFETY or sees == "passage":
            return item.passage
        if sees == "nothing" or retriever is None:
            return None
        count = self._settings.retrieved_passages
        search = json.dumps([retriever.identity, count, item.question], ensure_ascii=False)
        found = self._run.gateway.once(
            candidate, "retrieve", search, lambda: " ".join(retriever.nearest(item.question, count))
        )
        return "\n\n".join(map(retriever.text, (found or "").split()))
