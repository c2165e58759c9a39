"""A gateway that makes no call. It counts what the cache holds and what it lacks."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from examboard.gateway.cache import ReplyCache
from examboard.gateway.calls import Reply, Request
from examboard.gateway.gateway import final
from examboard.gateway.overrides import overridden
from examboard.gateway.prices import PriceList
from examboard.gateway.replay import ReplayGateway
from examboard.settings.model import Model
from examboard.vocabulary import Status


@dataclass
class Tally:
    """Counts for one purpose and model. `done` and `missing` count requests, and the rest sum over cached calls."""

    done: int = 0
    missing: int = 0
    lacks_a_call: bool = False
    calls: int = 0
    # Calls that reported their usage, or at least their cost.
    metered: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    priced: int = 0
    cost: float = 0.0


class DryGateway(ReplayGateway):
    def __init__(self, models: Mapping[str, Model], cache: ReplyCache, prompts: Mapping[str, str]) -> None:
        super().__init__(models, cache, prompts, {})
        self.tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
        self.found: set[str] = set()
        self._prices = {slug: PriceList(model) for slug, model in models.items()}

    async def ask(self, slug: str, request: Request) -> Reply:
        replies, missing = self._recall(slug, overridden(request, self._prompts))
        tally = self.tallies[request.purpose, slug]
        tally.lacks_a_call |= missing is not None
        if request.attempt == 0:
            tally.done += missing is None
            tally.missing += missing is not None
        if missing:
            return Reply(Status.FAILED)
        for reply in replies:
            tally.calls += 1
            if reply.prompt_tokens is not None:
                tally.metered += 1
                tally.prompt_tokens += reply.prompt_tokens
                tally.completion_tokens += reply.completion_tokens or 0
            if (cost := self._prices[slug].of_reply(reply)) is not None:
                tally.priced += 1
                tally.cost += cost
        return final(replies)

    def _keep(self, key: str, slug: str, request: Request, reply: Reply) -> None:
        self.found.add(key)
