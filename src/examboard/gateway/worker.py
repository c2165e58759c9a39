"""What a Dask worker does with a shard, using its own API keys and its own embedded models."""

import asyncio

from examboard.errors import ExamboardError
from examboard.gateway.calls import ModelStopped, Reply, Request, TransientError
from examboard.gateway.channel import Transport
from examboard.gateway.embedded.pool import EmbeddedPool
from examboard.gateway.endpoints import transport_for
from examboard.settings.model import Model

# A request, its cap and its id.
Call = tuple[Request, int, str]
_EMBEDDED = EmbeddedPool()
_TRANSPORTS: dict[tuple[str, str], Transport] = {}


async def post_all(slug: str, settings: str, calls: list[Call]) -> list[Reply | Exception]:
    """Dask runs a coroutine on the worker's own event loop, where connections and embedded models can stay."""
    model = Model.model_validate_json(settings)

    async def post(call: Call) -> Reply | Exception:
        try:
            if model.embedded:
                return await _EMBEDDED.send(slug, model, *call)
            if (slug, settings) not in _TRANSPORTS:
                _TRANSPORTS[slug, settings] = transport_for(slug, model)
            # Sooner than the coordinator gives up, so that one hung call does not cost the shard's other replies.
            async with asyncio.timeout(0.95 * model.timeout):
                return await _TRANSPORTS[slug, settings].post(*call)
        except TimeoutError:
            return TransientError(f"no reply within {model.timeout:g} s", lost=True)
        except ModelStopped as stopped:
            return stopped.error
        except (TransientError, ExamboardError) as error:
            return error

    return list(await asyncio.gather(*map(post, calls)))
