"""Every candidate answers every item."""

from dataclasses import replace
from itertools import product
from typing import Any

from examboard.grading.answering import answer_request
from examboard.items import Item
from examboard.vocabulary import Role

from .runner import Outputs, Run


def run(run: Run) -> Outputs:
    settings = run.settings

    async def job(sitting: tuple[Item, str]) -> dict[str, Any]:
        item, model = sitting
        temperature = settings.models[model].temperature
        request = replace(answer_request(item, settings), temperature=temperature, draw=settings.sitting)
        reply = await run.gateway.ask(model, request)
        return {"item_id": item.item_id, "model": model, "reply": reply.text, "status": reply.status}

    sittings = list(product(run.items(), settings.with_role(Role.CANDIDATE)))
    return {"answers": list(run.gateway.map("Answering", job, sittings))}
