"""Spread the subject over topics and skills, with Attribute Integration."""

from functools import partial

from examboard.errors import ExamboardError
from examboard.progress import note
from examboard.vocabulary import Role
from examboard.writing.attributes import Attributes, merge, propose

from .context import Outputs, Run


def run(run: Run) -> Outputs:
    generators = run.settings.with_role(Role.GENERATOR)
    proposals = run.gateway.map("Proposing topics", partial(propose, run.gateway, run.settings), generators)
    proposed = {name: proposal for name, proposal in zip(generators, list(proposals), strict=True) if proposal}
    used = dict(proposed)
    if not run.settings.silencer.attribute_integration:
        note("topics: Attribute Integration is turned off, so each generator keeps its own topics.")
    elif len(generators) == 1:
        note("topics: there is one generator, so there is nothing to integrate.")
    elif proposed:
        job = partial(merge, run.gateway, run.settings, proposals=proposed)
        for name, merged in zip(generators, list(run.gateway.map("Merging topics", job, generators)), strict=True):
            if merged:
                used[name] = merged
            else:
                note(f"topics: {name} gave no readable merged set, so it keeps its own.")
    if silent := [name for name in generators if name not in used]:
        raise ExamboardError(
            f"{', '.join(silent)} gave no readable list of topics.\n"
            "Raise max_tokens, lower topics.count, set `brief: true` for very small models, or take away the "
            "generator role."
        )
    attributes = [
        {"generator": generator, "step": step, "dimension": dimension, "value": value}
        for step, sets in (("proposed", proposed), ("used", used))
        for generator in sorted(sets)
        for dimension, values in sets[generator].items()
        for value in values
    ]
    topics = [
        {
            "generator": generator,
            "position": position,
            "topic": topic,
            "proposed_by": _proposers(topic, proposed),
        }
        for generator in generators
        for position, topic in enumerate(used[generator]["topics"])
    ]
    return {"attributes": attributes, "topics": topics}


def _proposers(topic: str, proposed: dict[str, Attributes]) -> list[str]:
    return [name for name, each in proposed.items() if topic.casefold() in map(str.casefold, each["topics"])]
