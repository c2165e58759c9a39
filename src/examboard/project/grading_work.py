"""The tasks of the stages in which the exam is sat and graded."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations

from examboard.grading.peers import Peers
from examboard.project.rates import Rates, Share
from examboard.settings.schema import Settings
from examboard.vocabulary import Kind, Role

# Guesses at a call's prompt and reply tokens, for a model that does not reason at length.
TYPICAL_TOKENS = {
    "answer": (110, 200),
    "answer_open": (80, 300),
    "grade": (520, 150),
    "settle": (140, 10),
    "follow_up": (430, 50),
    "compare": (800, 10),
}


def shares(settings: Settings, kinds: Counter[Kind], rates: Rates) -> Iterator[Share]:
    candidates, peers, open_items = settings.with_role(Role.CANDIDATE), Peers(settings), kinds[Kind.OPEN]
    followed, compared = (
        min(open_items, each.items) * each.enabled for each in (settings.followups, settings.comparisons)
    )
    for candidate in candidates:
        yield "answers", "answer", [candidate], kinds.total() - open_items
        yield "answers", "answer_open", [candidate], open_items
        yield "scores", "grade", peers.judges, open_items * len(peers.judges)
        outside = peers.outside_judges(candidate)
        if not settings.brief:
            yield "scores", "settle", outside, kinds[Kind.TEXT] * rates.unsettled
        if outside and not settings.models[candidate].replies:
            for purpose, models in (("follow_up", outside), ("answer", [candidate]), ("grade", outside)):
                yield "followups", purpose, models, followed * rates.full_marks
    for pair in permutations(candidates, 2):
        yield "comparisons", "compare", peers.outside_judges(*pair), compared
