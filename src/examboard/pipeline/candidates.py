"""Setting up a stage's sitting, with the project's worked examples and its documents."""

from collections.abc import Sequence

from examboard.documents.embeddings import Embedder
from examboard.documents.passages import Passage
from examboard.documents.retrieval import Retriever
from examboard.evaluation.sitting import Sitting
from examboard.gateway.embedded.weights import cache_folder
from examboard.kinds.files import items_in
from examboard.pipeline.context import Run
from examboard.records import Item


def sitting_for(run: Run, items: Sequence[Item]) -> Sitting:
    """Passages can be retrieved for those `items` that come from a document."""
    settings, examples, retriever = run.settings, [], None
    if settings.sources.examples and any(model.shots for model in settings.models.values()):
        examples = items_in(run.path(settings.sources.examples))
    questions = [item.question for item in items if item.document]
    if questions and (passages := [Passage(**row) for row in run.rows("topics/passages")]):
        retriever = Retriever(passages, Embedder(cache_folder()), questions)
    return Sitting(run.gateway, settings, examples, retriever)
