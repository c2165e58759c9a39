"""The rated answers for one aspect, in three splits that share no question."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from examboard.hashing import digest, shuffled
from examboard.progress import plural

ADVISED_RATINGS = 30
# More would add to the bill, and hardly narrow the interval.
MAX_RATINGS = 2000
_OUTER_SHARE = 0.3


@dataclass(frozen=True)
class Rated:
    """An answer with a person's rating, on the aspect's own scale. The answers of one `group` stay in one split."""

    group: str
    question: str
    answer: str
    rating: float


class UnusableRatings(Exception):
    """Why these ratings cannot calibrate anything, and the remedy."""


@dataclass(frozen=True)
class RatingSplits:
    """The ratings, split for drafting criteria, selecting among them, and testing the winner."""

    drafting: list[Rated]
    selection: list[Rated]
    test: list[Rated]

    def __len__(self) -> int:
        return len(self.drafting) + len(self.selection) + len(self.test)


def gold_set(ratings: Iterable[Rated]) -> RatingSplits:
    """Split the groups 30%, 40% and 30%, by hash so that the order of the rows does not matter."""
    by_group: dict[str, list[Rated]] = defaultdict(list)
    for each in _deduplicated(ratings):
        by_group[each.group].append(each)
    if len({each.rating for group in by_group.values() for each in group}) == 1:
        raise UnusableRatings(
            "every rating is the same, so there is no standard to learn. Rate better and worse answers."
        )
    if len(by_group) < 3:
        raise UnusableRatings(
            f"the ratings cover {plural(len(by_group), 'question')}, and drafting, selection and the test each "
            "need their own. Rate answers to more questions."
        )
    groups: list[list[Rated]] = []
    count = 0
    for name in shuffled(by_group, "gold"):
        if count < MAX_RATINGS or len(groups) < 3:
            groups.append(by_group[name])
            count += len(by_group[name])
    outer = round(_OUTER_SHARE * len(groups))
    parts = groups[:outer], groups[outer:-outer], groups[-outer:]
    return RatingSplits(*([each for group in part for each in group] for part in parts))


def _deduplicated(ratings: Iterable[Rated]) -> list[Rated]:
    """Merge the ratings of one answer into their mean, so that it cannot be in two splits."""
    alike: dict[tuple[str, str], list[Rated]] = defaultdict(list)
    for each in ratings:
        alike[each.question, each.answer].append(each)
    return [
        replace(same[0], group=min(each.group for each in same), rating=round(fmean(each.rating for each in same), 9))
        for _, same in sorted(alike.items())
    ]


def stratified_order(examples: Sequence[Rated], *ids: object) -> list[Rated]:
    """Shuffle by hash, taking from each band of ratings in turn, so that any first few span the scale."""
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
