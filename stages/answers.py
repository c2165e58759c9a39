"""Every candidate answers every item."""

from examboard.evaluation.recorded import answers_from_file
from examboard.pipeline.candidates import sitting_for
from examboard.pipeline.context import Outputs, Run
from examboard.records import Transcript
from examboard.vocabulary import Status


def run(run: Run) -> Outputs:
    items, answers, to_ask = run.items(), list[Transcript](), []
    for slug, model in run.settings.models.items():
        if not model.replies:
            to_ask.append(slug)
        elif run.most_items and not run.path(model.replies).exists():
            # A pilot may come before the exam, and so before the replies to it.
            answers += [Transcript(item, slug, "", Status.FAILED) for item in items]
        else:
            answers += answers_from_file(run.path(model.replies), slug, model.model, items)
    answers += sitting_for(run, items).answer_all("Answering", items, to_ask)
    position = {item.item_id: number for number, item in enumerate(items)}
    answers.sort(key=lambda answer: (position[answer.item.item_id], answer.model))
    return {
        "answers": [
            {"item_id": a.item.item_id, "model": a.model, "reply": a.reply, "status": a.status} for a in answers
        ]
    }
