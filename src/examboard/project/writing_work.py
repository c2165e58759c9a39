"""The tasks of the stages that write the exam."""

from collections.abc import Iterator, Mapping

from examboard.capabilities import FORMS
from examboard.project.rates import Rates, Share
from examboard.settings.schema import Settings
from examboard.vocabulary import CLOSED_KINDS, Role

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


def shares(settings: Settings, items: Mapping[tuple[str, str], int], rates: Rates) -> Iterator[Share]:
    generators, families, steps = settings.with_role(Role.GENERATOR), settings.families(), settings.silencer
    is_benchmaker = settings.writer == "benchmaker"
    yield "topics", "propose_attributes", generators, len(generators)
    yield "topics", "propose_difficulty", generators, len(generators) * is_benchmaker
    if steps.attribute_integration and len(generators) > 1:
        yield "topics", "merge_attributes", generators, len(generators)
    for (generator, form), count in items.items():
        if generator not in generators:
            continue
        is_solved = FORMS[form].kind in CLOSED_KINDS and form != "chart"
        others = [model for model in generators if families[model] != families[generator]]
        yield (
            "questions",
            f"write_{form}",
            [generator],
            count * (settings.benchmaker.candidates if is_benchmaker else 1),
        )
        yield "questions", "try_item", generators, count * settings.benchmaker.solves * is_benchmaker * is_solved
        if steps.cross_paraphrase and form != "chart":
            yield "paraphrase", "paraphrase", generators if steps.paraphraser == "any" else others, count
        if steps.label_calibration and is_solved:
            adjudicators = [generator] if steps.adjudicator == "author" else others or generators
            yield "labels", "solve", generators, count * len(generators)
            yield "labels", "adjudicate", adjudicators, count * rates.disputed
