"""A gateway that has nothing but recorded calls."""

from collections.abc import Callable, Mapping

from examboard.errors import ExamboardError
from examboard.gateway.cache import ReplyCache
from examboard.gateway.calls import Reply, Request, TransientError
from examboard.gateway.gateway import Gateway
from examboard.settings.model import Model


class NotRecorded(ExamboardError):
    pass


class ReplayGateway(Gateway):
    """`sources` are the models' as they were recorded, which spares looking for any weights."""

    def __init__(
        self,
        models: Mapping[str, Model],
        cache: ReplyCache,
        prompts: Mapping[str, str],
        sources: Mapping[str, str],
        *,
        accept_gaps: bool,
    ) -> None:
        super().__init__(models, cache, prompts=prompts, accept_gaps=accept_gaps)
        self._sources = dict(sources)

    async def _fetch(self, slug: str, request: Request, key: str, max_tokens: int) -> Reply:
        if self._accept_gaps:
            raise TransientError("not recorded")
        raise NotRecorded(f"it asks {slug} for a call that was not recorded ({request.purpose})")

    def _computed(self, key: str, compute: Callable[[], str]) -> Reply:
        raise NotRecorded("it needs a search or a measure that was not recorded")
