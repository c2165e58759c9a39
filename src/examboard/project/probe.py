"""One small call to each model, to find a wrong address, id or key before a run does."""

import asyncio
from pathlib import Path

from examboard.errors import ExamboardError
from examboard.gateway.calls import ModelStopped, Request, TransientError
from examboard.gateway.embedded.weights import locate
from examboard.gateway.ledger import Ledger
from examboard.gateway.router import Router
from examboard.progress import plural
from examboard.prompting import chat
from examboard.readers.replies import read_answers
from examboard.settings.schema import Settings

_REQUEST = Request("probe", chat("Answer in one word.", "What is 2 + 2?"))
_CAP = 16


def probe(project: Path, settings: Settings, ledger: Ledger) -> dict[str, str | ExamboardError]:
    """For each model, what was found or what is wrong. A probe is never served from the cache."""

    async def one(router: Router, slug: str) -> str | ExamboardError:
        model = settings.models[slug]
        try:
            if model.replies:
                return _recorded(project / model.replies, model.model)
            if model.embedded and not locate(model).path.exists():
                return "not downloaded yet; its first call will do that"
            reply = await router.send(slug, _REQUEST, _CAP, "0" * 8)
        except TransientError as fault:
            return ExamboardError(f"{fault}\nCheck that the endpoint is up and its address right.")
        except ModelStopped as stopped:
            return stopped.error
        except ExamboardError as error:
            return error
        if reply.error:
            return ExamboardError(f"{slug} refused a plain question: {reply.error}")
        return f"replied in {reply.latency:.1f} s" + (f" as {reply.served_model}" if reply.served_model else "")

    async def everyone() -> list[str | ExamboardError]:
        router = Router(settings.models, ledger, dask=settings.dask)
        try:
            return await asyncio.gather(*(one(router, slug) for slug in settings.models))
        finally:
            await router.close()

    return dict(zip(settings.models, asyncio.run(everyone()), strict=True))


def _recorded(path: Path, model: str) -> str:
    if not path.exists():
        return "its file of replies is not there yet; the answers stage will need it"
    return f"its file has {plural(len(read_answers(path, model).frame), 'row')}"
