"""Scoring each answer against the label as it would stand without its family's say, and finding the doubtful labels.

A vote favours the voters, and outvotes a better outsider. With enough families, every candidate's answer therefore
counts as a vote, and an answer scores its chance of being right given everyone else's. With fewer, that chance says
too little, and a family is only held to the draft label where it alone had it changed.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from examboard.stats.arrays import Array, Codes, Mask, ratio
from examboard.stats.latent_labels import Opinions, Raters, fit_raters, posterior
from examboard.vocabulary import CERTAIN_LABELS, Calibration, Status

FEWEST_FAMILIES, _FEWEST_ITEMS = 5, 30
_MOST_ANSWERS = 12
# An answer in words or digits is taken to be one of this many that could be given.
_POSSIBLE_FREE_ANSWERS = 20
_ITEMS_AT_ONCE, _ITEMS_TO_FIT = 2000, 5000
_AUTHOR_SKILL = 2.0
_LABEL = 0


@dataclass(frozen=True)
class Labels:
    # In the order of the scores.
    unswung: "pd.Series[float]"
    # `item_id, doubt, likelier_label`, the most worth a person's check first.
    checks: pd.DataFrame


def weigh_labels(items: pd.DataFrame, votes: pd.DataFrame, scores: pd.DataFrame, families: Mapping[str, str]) -> Labels:
    open_to_doubt = items["is_voted"] & ~items["calibration"].isin(CERTAIN_LABELS)
    items = items[open_to_doubt].sort_values("item_id")
    unswung = scores["score"].copy()
    if items.empty:
        return Labels(unswung, pd.DataFrame(columns=["item_id", "doubt", "likelier_label"]))
    panel = _Panel(items, votes, scores, families)
    rows = scores["item_id"].isin(items["item_id"]) & scores["status"].eq(Status.GRADED)
    item = pd.Index(items["item_id"]).get_indexer(pd.Index(scores.loc[rows, "item_id"]))
    model = pd.Index(panel.models).get_indexer(pd.Index(scores.loc[rows, "model"]))
    by_item, chances = panel.unswung_and_chances()
    unswung[rows] = by_item[item, model].round(9)
    doubt, likeliest = 1 - chances[:, _LABEL], chances[:, :-1].argmax(axis=1)
    # A label that is surely wrong no longer misleads the scores. One that could go either way does.
    worth = (1 - chances.max(axis=1) + doubt / 4).round(9)
    likelier = [answers[code] if code else None for answers, code in zip(panel.answers, likeliest, strict=True)]
    checks = pd.DataFrame({"item_id": items["item_id"], "doubt": doubt.clip(0, 1).round(9), "likelier_label": likelier})
    return Labels(unswung, checks.iloc[np.argsort(-worth, kind="stable")].reset_index(drop=True))


class _Panel:
    """The raters are the models, then each generator as an author, then the adjudicators as one."""

    def __init__(
        self, items: pd.DataFrame, votes: pd.DataFrame, scores: pd.DataFrame, families: Mapping[str, str]
    ) -> None:
        self.models = sorted({*scores["model"], *votes["model"], *items["generator"]})
        self._family = pd.factorize(pd.Index([families.get(model, model) for model in self.models]))[0]
        self.answers, self._voted, self._answered, self._draft = _coded(items, votes, scores, self.models)
        place = {model: position for position, model in enumerate(self.models)}
        self._author = np.array([place[name] for name in items["generator"]])
        self._adjudicator = np.array([place.get(name, -1) for name in items["adjudicator"]])
        self._changed = items["calibration"].eq(Calibration.CHANGED).to_numpy()
        # The candidates may not have seen an item's passage, and the generators did.
        self._informed = items["passage"].isna().to_numpy()
        self._coded = np.array([len(answers) for answers in self.answers])
        options = np.array([len(choices) or _POSSIBLE_FREE_ANSWERS for choices in items["choices"]])
        self._possible = np.maximum(options, self._coded).astype(float)

    def unswung_and_chances(self) -> tuple[Array, Array]:
        """Each model's score on each item, and each answer's chance of being the right one."""
        opinions = self._opinions()
        start = np.repeat([0.0, _AUTHOR_SKILL, _AUTHOR_SKILL], [len(self.models), len(self.models), 1])
        raters = fit_raters(opinions[:: -(-len(self._draft) // _ITEMS_TO_FIT)], start)
        sitting = len(set(self._family[(self._answered >= 0).any(axis=0)]))
        is_weighed = self._informed & (sitting >= FEWEST_FAMILIES and self._informed.sum() >= _FEWEST_ITEMS)
        unswung = np.zeros(self._answered.shape)
        for family in np.unique(self._family):
            members, swung = self._family == family, self._swung_by(family)
            answered = self._answered[:, members]
            unswung[:, members] = answered == np.where(swung, self._draft, _LABEL)[:, None]
            if is_weighed.any():
                say = opinions.say.copy()
                say[:, np.flatnonzero(members)] = 0
                say[swung | self._adjudicated_by(family), -1] = 0
                chances = np.take_along_axis(_posterior(replace(opinions, say=say), raters), answered.clip(0), axis=1)
                unswung[:, members] = np.where(is_weighed[:, None], chances * (answered >= 0), unswung[:, members])
        return unswung, _posterior(opinions, raters)

    def _opinions(self) -> Opinions:
        answer = np.where((self._answered >= 0) & self._informed[:, None], self._answered, self._voted)
        # The label speaks for the author's family.
        speaks = (answer >= 0) & (self._family != self._family[self._author][:, None])
        ruled = self._adjudicator >= 0
        say = ratio(speaks.astype(float), speaks @ (self._family[:, None] == self._family).astype(float))
        # A ruling partly repeats the votes that it read, so it shares one say with its adjudicator's own answer.
        say[ruled[:, None] & (self._family == self._family[self._adjudicator][:, None])] /= 2
        wrote = self._author[:, None] == np.arange(len(self.models))
        return Opinions(
            np.column_stack([answer, np.where(wrote, self._draft[:, None], -1), np.where(ruled, _LABEL, -1)]),
            np.column_stack([say, wrote, ruled / 2]),
            self._possible,
            self._coded,
        )

    def _adjudicated_by(self, family: int) -> Mask:
        mask: Mask = (self._adjudicator >= 0) & (self._family[self._adjudicator] == family)
        return mask

    def _swung_by(self, family: int) -> Mask:
        """The label was changed to an answer that no other family had proposed, or by the family's own ruling."""
        for_it, members = self._voted == _LABEL, self._family == family
        alone = for_it[:, members].any(axis=1) & ~for_it[:, ~members].any(axis=1)
        mask: Mask = self._changed & (alone | (self._adjudicated_by(family) & for_it[:, members].any(axis=1)))
        return mask


def _posterior(opinions: Opinions, raters: Raters) -> Array:
    chances = np.zeros((len(opinions.coded), opinions.coded.max() + 1))
    for start in range(0, len(chances), _ITEMS_AT_ONCE):
        block = slice(start, start + _ITEMS_AT_ONCE)
        found = posterior(opinions[block], raters)
        chances[block, : found.shape[1] - 1], chances[block, -1] = found[:, :-1], found[:, -1]
    return chances


def _coded(
    items: pd.DataFrame, votes: pd.DataFrame, scores: pd.DataFrame, models: list[str]
) -> tuple[list[list[str]], Codes, Codes, Codes]:
    """Each item's answers, the label first; by item and model, the votes and the answers; and the draft labels."""
    said: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    place, label = (
        {model: n for n, model in enumerate(models)},
        dict(zip(items["item_id"], items["label"], strict=True)),
    )
    graded = scores[scores["status"].eq(Status.GRADED) & scores["item_id"].isin(items["item_id"])]
    extracted = graded["extracted"].mask(graded["score"].eq(1), graded["item_id"].map(label))
    for source, table in enumerate((votes, graded.assign(vote=extracted))):
        given = table.dropna(subset="vote")
        for item_id, model, answer in zip(*(given[c].tolist() for c in ("item_id", "model", "vote")), strict=True):
            said[item_id].append((source, place[model], answer))
    codes, drafts, answers = np.full((2, len(items), len(models)), -1), [], []
    for row, (item_id, draft) in enumerate(zip(items["item_id"].tolist(), items["draft_label"].tolist(), strict=True)):
        counts = Counter(answer for *_, answer in said[item_id])
        spelling: dict[str, str] = {}
        for answer in (label[item_id], draft, *sorted(counts, key=lambda answer: (-counts[answer], answer))):
            spelling.setdefault(answer.casefold(), answer)
        code = {folded: n for n, folded in enumerate(list(spelling)[:_MOST_ANSWERS])}
        for source, model, answer in said[item_id]:
            codes[source, row, model] = code.get(answer.casefold(), -1)
        answers.append(list(spelling.values())[:_MOST_ANSWERS])
        drafts.append(code[draft.casefold()])
    return answers, codes[0], codes[1], np.array(drafts)
