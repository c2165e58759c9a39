"""The audit by embeddings: how varied an exam's questions are, and how far they lie from the reference's."""

import json
from collections.abc import Sequence

from examboard.documents.embeddings import COMMIT, Embedder
from examboard.evaluation.sitting import in_random_order
from examboard.gateway.embedded.weights import cache_folder
from examboard.gateway.gateway import Gateway
from examboard.hashing import digest
from examboard.records import Item
from examboard.settings.schema import Settings

_MOST_EMBEDDED = 500
_NEEDS = {"semantic_diversity": "", "mmd": " and a `reference`", "wasserstein": " and a `reference`"}


def embedding_measures(
    gateway: Gateway, settings: Settings, items: Sequence[Item], reference: Sequence[Item]
) -> list[tuple[str, float | None, str]]:
    """Each measure's name, its value, and why it may have none."""
    found = None
    if settings.audit.embeddings and len(items) > 1:
        ours = [item.question for item in in_random_order(items)[:_MOST_EMBEDDED]]
        theirs = [item.question for item in reference[:_MOST_EMBEDDED]]
        any_model = next(iter(settings.models))
        found = gateway.once(any_model, "embed", digest(COMMIT, ours, theirs), lambda: _measured(ours, theirs))
    values = json.loads(found or "{}")
    return [(name, values.get(name), f"it needs `audit.embeddings`{more}") for name, more in _NEEDS.items()]


def _measured(ours: list[str], theirs: list[str]) -> str:
    from examboard.stats import distances

    x, y = (Embedder(cache_folder()).embed(texts).astype(float) for texts in (ours, theirs))
    apart = {"mmd": distances.mmd(x, y), "wasserstein": distances.wasserstein(x, y)} if len(y) > 1 else {}
    return json.dumps({"semantic_diversity": distances.mean_distance(x)} | apart)
