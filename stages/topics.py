"""Spread the subject, a taxonomy or the user's documents over topics and skills, with Attribute Integration."""

from functools import partial
from typing import Any

from examboard.documents.passages import read_folder
from examboard.pipeline.context import Outputs, Run
from examboard.progress import note
from examboard.readers.topics import read_topics
from examboard.settings.writing import BUILT_IN_TAXONOMY
from examboard.vocabulary import Role
from examboard.writing.attributes import Attributes, integrate
from examboard.writing.difficulty import propose_difficulty
from examboard.writing.topic_tree import GENERAL_TOPICS


def run(run: Run) -> Outputs:
    generators, folder = run.settings.with_role(Role.GENERATOR), run.settings.sources.documents
    passages, skipped = read_folder(run.path(folder)) if folder else ([], {})
    for document, why in skipped.items():
        note(f"topics: skipped {document}, as {why}.")
    taxonomy = _taxonomy(run)
    proposed, used = integrate(run.gateway, run.settings)
    used = {name: each | ({"topics": taxonomy} if taxonomy else {}) for name, each in used.items()}
    attributes: list[dict[str, Any]] = [
        {"generator": generator, "step": step, "dimension": dimension, "value": value}
        for step, sets in (("proposed", proposed), ("used", used))
        for generator in sorted(sets)
        for dimension, values in sets[generator].items()
        for value in values
    ]
    if run.settings.writer == "benchmaker":
        job = partial(propose_difficulty, run.gateway, run.settings)
        for name, weights in zip(
            generators, list(run.gateway.map("Weighing difficulty", job, generators)), strict=True
        ):
            about = {"generator": name, "step": "used", "dimension": "difficulty"}
            attributes += [about | {"value": value, "weight": weight} for value, weight in weights.items()]
    topics = [
        {"generator": generator, "position": position, "topic": topic, "proposed_by": _proposers(topic, proposed)}
        for generator in generators
        for position, topic in enumerate(used[generator]["topics"])
    ]
    return {
        "attributes": attributes,
        "topics": topics,
        "passages": [vars(passage) for passage in passages],
        "skipped": [{"document": document, "why": why} for document, why in skipped.items()],
    }


def _taxonomy(run: Run) -> list[str]:
    """The leaves of the user's taxonomy, each with its path."""
    name = run.settings.sources.taxonomy
    if name is None or (name == BUILT_IN_TAXONOMY and not run.path(name).exists()):
        return GENERAL_TOPICS if name else []
    reading = read_topics(run.path(name))
    note(reading.account("topics"))
    parents = {tuple(path[:depth]) for path in reading.frame["path"] for depth in range(len(path))}
    return list(dict.fromkeys(" > ".join(path) for path in reading.frame["path"] if tuple(path) not in parents))


def _proposers(topic: str, proposed: dict[str, Attributes]) -> list[str]:
    return [name for name, each in proposed.items() if topic.casefold() in map(str.casefold, each["topics"])]
