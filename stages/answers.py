"""Every candidate answers every item."""

from itertools import product
from typing import Any

from examboard.gateway.calls import Reply
from examboard.grading.replies_file import replies_from_file
from examboard.records import Item
from examboard.stages import inputs
from examboard.stages.context import Outputs, Run
from examboard.stages.desk import Desk
from examboard.vocabulary import Role, Status


def run(run: Run) -> Outputs:
    items, candidates = run.items(), run.settings.with_role(Role.CANDIDATE)
    desk = Desk(run, items, inputs.passages(run))
    recorded: dict[str, dict[str, Reply]] = {}
    for slug, model in run.settings.models.items():
        # A rehearsal may come before the exam, and so before the replies to it.
        if model.replies and (not run.most_items or run.path(model.replies).exists()):
            recorded[slug] = replies_from_file(run.path(model.replies), model.model, items)

    async def job(sitting: tuple[Item, str]) -> dict[str, Any]:
        item, model = sitting
        if run.settings.models[model].replies:
            reply = recorded[model][item.item_id] if model in recorded else Reply(Status.FAILED)
        else:
            reply = await desk.answer(item, model)
        return {"item_id": item.item_id, "model": model, "reply": reply.text, "status": reply.status}

    sittings = list(product(items, candidates))
    return {"answers": list(run.gateway.map("Answering", job, sittings, lane=lambda sitting: sitting[1]))}
