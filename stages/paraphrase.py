"""Another family rewords each question."""

from examboard.hashing import pick
from examboard.pipeline.context import Outputs, Run
from examboard.progress import note
from examboard.records import Item
from examboard.vocabulary import Role
from examboard.wording import wording
from examboard.writing.paraphrase import Rewording, reword


def run(run: Run) -> Outputs:
    drafts = run.items("questions/drafts")
    items = [item for item in drafts if item.is_fresh and not item.image]
    generators, families = run.settings.with_role(Role.GENERATOR), run.settings.families()

    def paraphraser(item: Item) -> str:
        others = [model for model in generators if families[model] != families[item.generator]]
        return pick(generators if run.settings.silencer.paraphraser == "any" else others, "paraphraser", item.item_id)

    async def job(item: Item) -> Rewording:
        return await reword(run.gateway, run.settings, item, paraphraser(item))

    if not run.settings.silencer.cross_paraphrase:
        rewordings = _unchanged(items, "Cross Paraphrase is turned off")
    elif len({families[model] for model in generators}) == 1 and run.settings.silencer.paraphraser != "any":
        rewordings = _unchanged(items, "all generators are of one family")
    else:
        rewordings = list(run.gateway.map("Rewording questions", job, items, lane=paraphraser))
    rows, seen, by_id = [], set(), {item.item_id: each for item, each in zip(items, rewordings, strict=True)}
    for item in drafts:
        rewording = by_id.get(item.item_id) or Rewording(item.question, not_reworded="no generator worded it here")
        if rewording.not_reworded is None and wording(rewording.question) in seen:
            rewording = Rewording(item.question, rewording.paraphraser, "the same as another item")
        seen.add(wording(rewording.question))
        rows.append(item.as_row() | vars(rewording) | {"draft_question": item.question})
    return {"paraphrased": rows}


def _unchanged(items: list[Item], why: str) -> list[Rewording]:
    note(f"paraphrase: nothing to do, as {why}.")
    return [Rewording(item.question, not_reworded=why) for item in items]
