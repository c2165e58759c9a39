"""Find the passages that are closest in meaning to a question."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from examboard.documents.embeddings import COMMIT, Embedder, Vectors
from examboard.documents.passages import Passage, title_of
from examboard.hashing import digest


class Retriever:
    """Searches passages by cosine similarity, for questions that are all known in advance."""

    def __init__(self, passages: Sequence[Passage], embedder: Embedder, questions: Sequence[str]) -> None:
        self._texts = {passage.passage_id: f"{title_of(passage.document)}\n{passage.text}" for passage in passages}
        self._embedder, self._questions = embedder, questions
        # What a search depends on, besides its question.
        self.identity = digest(COMMIT, sorted(self._texts))[:32]

    def nearest(self, question: str, count: int) -> list[str]:
        """Return the ids of the `count` closest passages, best first."""
        passages, questions = self._vectors
        ids = list(self._texts)
        return [ids[at] for at in np.argsort(-(passages @ questions[question]), kind="stable")[:count]]

    def text(self, passage_id: str) -> str:
        return self._texts[passage_id]

    @cached_property
    def _vectors(self) -> tuple[Vectors, dict[str, Vectors]]:
        """The passages' vectors, and each question's, computed at the first search."""
        vectors = self._embedder.embed([*self._texts.values(), *self._questions])
        return vectors[: len(self._texts)], dict(zip(self._questions, vectors[len(self._texts) :], strict=True))
