"""The tasks of the stages that write the exam."""

from collections import Counter
from collections.abc import Iterator, Mapping

from examboard.project.rates import Rates, Share
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Role

# Guesses at a call's prompt and reply tokens, for a model that does not reason at length.
TYPICAL_TOKENS = {
    "propose_attributes": (110, 200),
    "merge_attributes": (750, 200),
    "write_choice": (220, 250),
    "write_number": (220, 300),
    "write_text": (200, 200),
    "write_open": (190, 400),
    "paraphrase": (140, 70),
    "solve": (110, 200),
    "adjudicate": (850, 250),
}


def shares(
    settings: Settings, items: Mapping[tuple[str, Kind], int], kinds: Counter[Kind], rates: Rates
) -> Iterator[Share]:
    generators, families, steps = settings.with_role(Role.GENERATOR), settings.families(), settings.silencer
    yield "topics", "propose_attributes", generators, len(generators)
    if steps.attribute_integration and len(generators) > 1:
        yield "topics", "merge_attributes", generators, len(generators)
    for (generator, kind), count in items.items():
        yield "questions", f"write_{kind}", [generator], count
        others = [model for model in generators if families[model] != families[generator]]
        if steps.cross_paraphrase:
            yield "paraphrase", "paraphrase", others, count
        if steps.label_calibration and kind is not Kind.OPEN:
            yield "labels", "solve", generators, count * len(generators)
            yield "labels", "adjudicate", others or generators, count * rates.disputed
