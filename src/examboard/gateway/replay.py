"""A gateway that answers from recorded calls alone, for `verify` and for estimates."""

from collections.abc import Callable, Mapping

from examboard.gateway.cache import ReplyCache
from examboard.gateway.calls import Reply
from examboard.gateway.gateway import Gateway
from examboard.settings.model import Model


class ReplayGateway(Gateway):
    """Makes no call and runs no code. What was not recorded has failed.

    `sources` are the models' as they were recorded, which spares looking for any weights.
    """

    def __init__(
        self, models: Mapping[str, Model], cache: ReplyCache, prompts: Mapping[str, str], sources: Mapping[str, str]
    ) -> None:
        super().__init__(models, cache, prompts=prompts)
        self.offline, self._sources = True, dict(sources)

    def _tries_again(self, key: str, cached: Reply) -> bool:
        return False

    def _computed(self, key: str, compute: Callable[[], str], cached: Reply | None) -> Reply | None:
        return cached
