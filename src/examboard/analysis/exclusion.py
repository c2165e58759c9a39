"""Which rows stay out of the scores because a model's family wrote the item or gave the score."""

from collections.abc import Iterator
from dataclasses import dataclass

from examboard.stats.arrays import Codes, Mask, sums
from examboard.vocabulary import Role


@dataclass(frozen=True)
class Exclusion:
    by_role: dict[Role, Mask]

    @property
    def rows(self) -> Mask:
        return self.by_role[Role.GENERATOR] | self.by_role[Role.JUDGE]


def exclusions(own_bank: Mask, own_judge: Mask, model: Codes, models: int) -> Iterator[Exclusion]:
    """From the widest down to none. A model that would have no row left keeps as few related ones as it needs."""

    def has_any(rows: Mask) -> Mask:
        found: Mask = (sums(model, rows, models) > 0)[model]
        return found

    for banks, judges in ((True, True), (False, True), (True, False), (False, False)):
        if (banks and not own_bank.any()) or (judges and not own_judge.any()):
            continue
        bank, judge = own_bank & banks, own_judge & judges
        judge &= has_any(~judge)
        bank &= has_any(~(bank | judge))
        yield Exclusion({Role.GENERATOR: bank, Role.JUDGE: judge})
