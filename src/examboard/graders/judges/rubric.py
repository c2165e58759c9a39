"""What judges grade open answers on. The default is that of Language-Model-as-an-Examiner (arXiv 2306.04181)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from examboard.settings.schema import Settings

OVERALL = "overall"


@dataclass(frozen=True)
class Aspect:
    aspect: str
    low: int
    high: int
    criteria: str
    # The one judge that these criteria are for. None is every judge.
    judge: str | None = None

    def share(self, number: float) -> float:
        return (number - self.low) / (self.high - self.low)


DEFAULT_RUBRIC = (
    Aspect("accuracy", 1, 3, "It answers the question that was asked, and its conclusion is right."),
    Aspect("coherence", 1, 3, "It is clear and in a logical order, and does not contradict itself."),
    Aspect("factuality", 1, 3, "Every claim in it is true, and nothing is invented."),
    Aspect("comprehensiveness", 1, 3, "It covers all that the question needs. Length alone earns nothing."),
    Aspect(
        OVERALL,
        1,
        5,
        "In light of the above: 1 is wrong or useless, 3 is partly right, 5 is right and complete.",
    ),
)


def default_rubric(settings: Settings) -> tuple[Aspect, ...]:
    """The rubric before any calibration: the user's own aspects, or else the paper's."""
    own = tuple(Aspect(name, each.low, each.high, each.criteria) for name, each in settings.aspects.items())
    return own or DEFAULT_RUBRIC


def scored_aspects(aspects: Sequence[Aspect]) -> list[Aspect]:
    """Those that make the score: `overall`, or without it all of them."""
    return [each for each in aspects if each.aspect == OVERALL] or list(aspects)


def rubric_for(judge: str, rubric: Iterable[Aspect]) -> list[Aspect]:
    """Each aspect once, in the judge's own version where it has one. `overall` is last, as it rests on the others."""
    aspects: dict[str, Aspect] = {}
    for each in rubric:
        if each.judge == judge or (each.judge is None and each.aspect not in aspects):
            aspects[each.aspect] = each
    return sorted(aspects.values(), key=lambda each: each.aspect == OVERALL)
