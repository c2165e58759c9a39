"""The rated answers for one aspect, in three parts that share no question."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from examboard.hashing import digest, shuffled
from examboard.progress import plural

ADVISED_RATINGS = 30
# More would add to the bill, and hardly narrow the interval.
MOST_RATINGS = 2000
_OUTER_SHARE = 0.3


@dataclass(frozen=True)
class Rated:
    group: str
    question: str
    answer: str
    # On the aspect's own scale.
    rating: float


class Unusable(Exception):
    """Why these ratings cannot calibrate anything, and the remedy."""


@dataclass(frozen=True)
class Gold:
    drafting: list[Rated]
    selection: list[Rated]
    test: list[Rated]

    def __len__(self) -> int:
        return len(self.drafting) + len(self.selection) + len(self.test)


def gold_set(ratings: Iterable[Rated]) -> Gold:
    """30%, 40% and 30% of the groups, drawn by hash so that the order of the rows does not matter."""
    by_group: dict[str, list[Rated]] = defaultdict(list)
    for each in _once_each(ratings):
        by_group[each.group].append(each)
    if len({each.rating for group in by_group.values() for each in group}) == 1:
        raise Unusable("every rating is the same, so there is no standard to learn. Rate better and worse answers.")
    if len(by_group) < 3:
        raise Unusable(
            f"the ratings cover {plural(len(by_group), 'question')}, and drafting, selection and the test each "
            "need their own. Rate answers to more questions."
        )
    groups: list[list[Rated]] = []
    count = 0
    for name in shuffled(by_group, "gold"):
        if count < MOST_RATINGS or len(groups) < 3:
            groups.append(by_group[name])
            count += len(by_group[name])
    outer = round(_OUTER_SHARE * len(groups))
    parts = groups[:outer], groups[outer:-outer], groups[-outer:]
    return Gold(*([each for group in part for each in group] for part in parts))


def _once_each(ratings: Iterable[Rated]) -> list[Rated]:
    """An answer that is rated twice counts once, at its mean, or it could be in two parts."""
    alike: dict[tuple[str, str], list[Rated]] = defaultdict(list)
    for each in ratings:
        alike[each.question, each.answer].append(each)
    return [
        replace(same[0], group=min(each.group for each in same), rating=round(fmean(each.rating for each in same), 9))
        for _, same in sorted(alike.items())
    ]


def across_the_scale(examples: Sequence[Rated], *ids: object) -> list[Rated]:
    """A random order in which any first few differ in rating as far as they can."""
    by_level: dict[float, list[Rated]] = defaultdict(list)
    for each in sorted(examples, key=lambda each: digest(*ids, each.question, each.answer)):
        by_level[each.rating].append(each)
    levels = sorted(by_level)
    # Means of several raters have many levels, most of them close together.
    bands = min(len(levels), 5)
    turns: list[tuple[int, str, Rated]] = []
    for band in range(bands):
        members = levels[band * len(levels) // bands : (band + 1) * len(levels) // bands]
        waiting = [(turn, digest(*ids, level), each) for level in members for turn, each in enumerate(by_level[level])]
        waiting.sort(key=lambda entry: entry[:2])
        turns += [(turn, digest(*ids, band, turn), entry[2]) for turn, entry in enumerate(waiting)]
    return [entry[2] for entry in sorted(turns, key=lambda entry: entry[:2])]
