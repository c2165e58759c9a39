"""Choosing the judges of an answer."""

from collections import Counter
from collections.abc import Iterable, Sequence

from examboard.errors import ExamboardError
from examboard.hashing import pick, shuffled
from examboard.kinds import is_essay, is_judged
from examboard.progress import note, plural
from examboard.records import Item, Transcript
from examboard.settings.families import family_of
from examboard.settings.judging import OnOpenItems
from examboard.settings.schema import Settings
from examboard.vocabulary import Role, Status

# A judge is only blamed once it has had this many chances.
_FEWEST_VERDICTS = 3


class Judges:
    """The models with the judge role. Here all of them grade every answer, their own too, as with `--judge`."""

    def __init__(self, settings: Settings | None) -> None:
        self.names = settings.with_role(Role.JUDGE) if settings else []
        self._families = settings.families() if settings else {}
        self._as_given = [slug for slug in self._families if slug in self.names]

    def related(self, first: str, second: str) -> bool:
        # Outside a project, a candidate is known only by its id.
        return (self._families.get(first) or family_of(first)) == (self._families.get(second) or family_of(second))

    def unrelated_to(self, *models: str) -> list[str]:
        return [judge for judge in self.names if not any(self.related(judge, model) for model in models)]

    def pick_unrelated(self, item: Item, *models: str) -> str | None:
        """A judge from none of the models' families, drawn for this item."""
        unrelated = self.unrelated_to(*models)
        return pick(unrelated, "judge", item.item_id) if unrelated else None

    def panel(self, answer: Transcript) -> list[str]:
        """The judges of an answer that rules cannot grade."""
        return self._as_given

    def to_settle(self, answer: Transcript) -> str | None:
        """The judge of an answer that rules left unsettled."""
        return self.pick_unrelated(answer.item, answer.model) or self.pick_unrelated(answer.item)


class PeerJudges(Judges):
    """A project's rule: judges from other families take turns. Its own family grades a sample, to measure bias."""

    def __init__(self, settings: Settings, items: Sequence[Item]) -> None:
        super().__init__(settings)
        self._grading = settings.grading
        self._turns = {item.item_id: turn for turn, item in enumerate(essays(items))}
        others = in_slot_order(item for item in items if is_judged(item) and not is_essay(item))
        self._turns |= {item.item_id: turn for turn, item in enumerate(others, self._grading.self_grades)}

    def panel(self, answer: Transcript) -> list[str]:
        turn, most = self._turns[answer.item.item_id], self._grading.judges_per_answer
        unrelated = self.unrelated_to(answer.model)
        if not unrelated:
            return self.names[:most]
        round_number, start = divmod(turn, len(unrelated))
        order = shuffled(unrelated, "panel", round_number)
        chosen = (order[start:] + order[:start])[:most]
        if turn < self._grading.self_grades:
            chosen += [judge for judge in self.names if judge not in unrelated]
        return sorted(chosen)

    def to_settle(self, answer: Transcript) -> str | None:
        return self.pick_unrelated(answer.item, answer.model)


def in_slot_order(items: Iterable[Item]) -> list[Item]:
    """Sort items by their place in the banks, so that a sample of the first few survives a larger `size`."""
    return sorted(items, key=lambda item: (item.is_fresh, item.slot, item.generator, item.item_id))


def essays(items: Iterable[Item]) -> list[Item]:
    """The items that are graded on the rubric, in slot order."""
    return in_slot_order(filter(is_essay, items))


def essays_for(stage: str, items: Iterable[Item], limit: OnOpenItems) -> list[Item]:
    """The items that an optional stage covers. If there are none, it says why."""
    covered = essays(items)[: limit.items] if limit.enabled else []
    if not covered:
        note(f"{stage}: nothing to do, as {'the exam has no open item' if limit.enabled else 'it is turned off'}.")
    return covered


def unreadable_judges(verdicts: Iterable[tuple[str | None, str]]) -> ExamboardError | None:
    """The error to raise if some judge never gave a reply that could be read. `verdicts` are judges and statuses."""
    counts = Counter(verdicts)
    lines = [
        f"None of the {plural(count, 'verdict')} of judge {judge} could be read."
        for (judge, status), count in counts.items()
        if judge and status == Status.UNREADABLE and count >= _FEWEST_VERDICTS and not counts[judge, Status.GRADED]
    ]
    remedy = "Raise its max_tokens, or take away its judge role."
    return ExamboardError("\n".join([*sorted(lines), remedy])) if lines else None
