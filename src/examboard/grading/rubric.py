"""The default rubric: the four aspects and the overall score of Language-Model-as-an-Examiner (arXiv 2306.04181)."""

from dataclasses import dataclass

OVERALL = "overall"


@dataclass(frozen=True)
class Aspect:
    aspect: str
    low: int
    high: int
    criteria: str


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
