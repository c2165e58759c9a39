"""What a run's size depends on, besides its settings."""

from dataclasses import dataclass

Share = tuple[str, str, list[str], float]
"""Stage, purpose, the models that share the tasks, and how many there are."""


@dataclass(frozen=True)
class Rates:
    """The branches that depend on what models say."""

    # Closed items whose label is disputed.
    disputed: float = 0.35
    # Short text answers that go to a judge.
    unsettled: float = 0.3
    # Open answers that earn a follow-up.
    full_marks: float = 0.5
    # For each aspect, the ratings that its criteria are calibrated on.
    ratings: tuple[int, ...] = ()
