"""Score each answer against the label as it would be without its own family's votes, and find doubtful labels.

A vote favours the voters, and outvotes a better outsider. With enough families, every candidate's answer therefore
counts as a vote, and an answer scores its chance of being right given everyone else's. With fewer, that chance says
too little, and a family is only held to the draft label where it alone had it changed.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from examboard.stats.arrays import Array, Codes, Mask, ratio
from examboard.stats.latent_labels import Annotations, Raters, fit_raters, posterior
from examboard.vocabulary import CERTAIN_LABELS, Calibration, Status

MIN_FAMILIES, _MIN_ITEMS = 5, 30
_MAX_ANSWERS = 12
# An answer in words or digits is taken to be one of this many that could be given.
_POSSIBLE_FREE_ANSWERS = 20
_ITEMS_PER_BLOCK, _ITEMS_TO_FIT = 2000, 5000
_AUTHOR_SKILL = 2.0
_LABEL = 0


@dataclass(frozen=True)
class Labels:
    """The label-adjusted scores, in the order of those given, and the labels to check."""

    label_adjusted: "pd.Series[float]"
    # `item_id, doubt, likelier_label`, the most worth a person's check first.
    checks: pd.DataFrame


def adjust_for_labels(
    items: pd.DataFrame, votes: pd.DataFrame, scores: pd.DataFrame, families: Mapping[str, str]
) -> Labels:
    """Adjust the scores of the items whose labels were voted on, and rank those labels by doubt."""
    open_to_doubt = items["is_voted"] & ~items["calibration"].isin(CERTAIN_LABELS)
    items = items[open_to_doubt].sort_values("item_id")
    adjusted = scores["score"].copy()
    if items.empty:
        return Labels(adjusted, pd.DataFrame(columns=["item_id", "doubt", "likelier_label"]))
    label_model = _LabelModel(items, votes, scores, families)
    rows = scores["item_id"].isin(items["item_id"]) & scores["status"].eq(Status.GRADED)
    item = pd.Index(items["item_id"]).get_indexer(pd.Index(scores.loc[rows, "item_id"]))
    model = pd.Index(label_model.models).get_indexer(pd.Index(scores.loc[rows, "model"]))
    by_item, p = label_model.scores_and_probabilities()
    adjusted[rows] = by_item[item, model].round(9)
    doubt, likeliest = 1 - p[:, _LABEL], p[:, :-1].argmax(axis=1)
    # A label that is surely wrong no longer misleads the scores. One that could go either way does.
    priority = (1 - p.max(axis=1) + doubt / 4).round(9)
    likelier = [answers[code] if code else None for answers, code in zip(label_model.answers, likeliest, strict=True)]
    checks = pd.DataFrame({"item_id": items["item_id"], "doubt": doubt.clip(0, 1).round(9), "likelier_label": likelier})
    return Labels(adjusted, checks.iloc[np.argsort(-priority, kind="stable")].reset_index(drop=True))


class _LabelModel:
    """Infers the right answers. Its raters are the models, each generator as an author, and the adjudicators as one."""

    def __init__(
        self, items: pd.DataFrame, votes: pd.DataFrame, scores: pd.DataFrame, families: Mapping[str, str]
    ) -> None:
        self.models = sorted({*scores["model"], *votes["model"], *items["generator"]})
        self._family = pd.factorize(pd.Index([families.get(model, model) for model in self.models]))[0]
        self.answers, self._voted, self._answered, self._draft = _encode_answers(items, votes, scores, self.models)
        place = {model: position for position, model in enumerate(self.models)}
        self._author = np.array([place[name] for name in items["generator"]])
        self._adjudicator = np.array([place.get(name, -1) for name in items["adjudicator"]])
        self._changed = items["calibration"].eq(Calibration.CHANGED).to_numpy()
        # The candidates may not have seen an item's passage, and the generators did.
        self._informed = items["passage"].isna().to_numpy()
        self._distinct = np.array([len(answers) for answers in self.answers])
        options = np.array([len(choices) or _POSSIBLE_FREE_ANSWERS for choices in items["choices"]])
        self._possible = np.maximum(options, self._distinct).astype(float)

    def scores_and_probabilities(self) -> tuple[Array, Array]:
        """Each model's score on each item, and each answer's chance of being the right one."""
        annotations = self._annotations()
        start = np.repeat([0.0, _AUTHOR_SKILL, _AUTHOR_SKILL], [len(self.models), len(self.models), 1])
        raters = fit_raters(annotations[:: math.ceil(len(self._draft) / _ITEMS_TO_FIT)], start)
        families = len(set(self._family[(self._answered >= 0).any(axis=0)]))
        is_modelled = self._informed & (families >= MIN_FAMILIES and self._informed.sum() >= _MIN_ITEMS)
        adjusted = np.zeros(self._answered.shape)
        for family in np.unique(self._family):
            members, changed = self._family == family, self._changed_by(family)
            answered = self._answered[:, members]
            adjusted[:, members] = answered == np.where(changed, self._draft, _LABEL)[:, None]
            if is_modelled.any():
                weight = annotations.weight.copy()
                weight[:, np.flatnonzero(members)] = 0
                weight[changed | self._adjudicated_by(family), -1] = 0
                without_family = _posterior(replace(annotations, weight=weight), raters)
                right = np.where(answered >= 0, np.take_along_axis(without_family, answered.clip(0), axis=1), 0)
                adjusted[:, members] = np.where(is_modelled[:, None], right, adjusted[:, members])
        return adjusted, _posterior(annotations, raters)

    def _annotations(self) -> Annotations:
        """Every rater's answers, weighted so that a family has one vote in all."""
        answer = np.where((self._answered >= 0) & self._informed[:, None], self._answered, self._voted)
        # The draft label is the vote of the author's family.
        is_vote = (answer >= 0) & (self._family != self._family[self._author][:, None])
        adjudicated = self._adjudicator >= 0
        weight = ratio(is_vote.astype(float), is_vote @ (self._family[:, None] == self._family).astype(float))
        # A ruling partly repeats the votes that it read, so it shares one vote with its adjudicator's own answer.
        weight[adjudicated[:, None] & (self._family == self._family[self._adjudicator][:, None])] /= 2
        wrote = self._author[:, None] == np.arange(len(self.models))
        return Annotations(
            np.column_stack([answer, np.where(wrote, self._draft[:, None], -1), np.where(adjudicated, _LABEL, -1)]),
            np.column_stack([weight, wrote, adjudicated / 2]),
            self._possible,
            self._distinct,
        )

    def _adjudicated_by(self, family: int) -> Mask:
        return np.asarray((self._adjudicator >= 0) & (self._family[self._adjudicator] == family))

    def _changed_by(self, family: int) -> Mask:
        """The items whose label was changed to an answer that only this family proposed, or by its own ruling."""
        for_label, members = self._voted == _LABEL, self._family == family
        alone = for_label[:, members].any(axis=1) & ~for_label[:, ~members].any(axis=1)
        return np.asarray(self._changed & (alone | (self._adjudicated_by(family) & for_label[:, members].any(axis=1))))


def _posterior(annotations: Annotations, raters: Raters) -> Array:
    p = np.zeros((len(annotations.distinct), annotations.distinct.max() + 1))
    for start in range(0, len(p), _ITEMS_PER_BLOCK):
        block = slice(start, start + _ITEMS_PER_BLOCK)
        found = posterior(annotations[block], raters)
        p[block, : found.shape[1] - 1], p[block, -1] = found[:, :-1], found[:, -1]
    return p


def _encode_answers(
    items: pd.DataFrame, votes: pd.DataFrame, scores: pd.DataFrame, models: list[str]
) -> tuple[list[list[str]], Codes, Codes, Codes]:
    """Each item's answers, the label first; by item and model, the votes and the answers; and the draft labels."""
    by_item_id: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    place = {model: n for n, model in enumerate(models)}
    label = dict(zip(items["item_id"], items["label"], strict=True))
    graded = scores[scores["status"].eq(Status.GRADED) & scores["item_id"].isin(items["item_id"])]
    extracted = graded["extracted"].mask(graded["score"].eq(1), graded["item_id"].map(label))
    for source, table in enumerate((votes, graded.assign(vote=extracted))):
        given = table.dropna(subset="vote")
        for item_id, model, answer in zip(*(given[c].tolist() for c in ("item_id", "model", "vote")), strict=True):
            by_item_id[item_id].append((source, place[model], answer))
    codes, drafts, answers = np.full((2, len(items), len(models)), -1), [], []
    columns = (items[name].tolist() for name in ("item_id", "draft_label", "case_matters"))
    for row, (item_id, draft, case_matters) in enumerate(zip(*columns, strict=True)):
        fold = str if case_matters else str.casefold
        counts = Counter(answer for *_, answer in by_item_id[item_id])
        spelling: dict[str, str] = {}
        for answer in (label[item_id], draft, *sorted(counts, key=lambda answer: (-counts[answer], answer))):
            spelling.setdefault(fold(answer), answer)
        code = {folded: n for n, folded in enumerate(list(spelling)[:_MAX_ANSWERS])}
        for source, model, answer in by_item_id[item_id]:
            codes[source, row, model] = code.get(fold(answer), -1)
        answers.append(list(spelling.values())[:_MAX_ANSWERS])
        drafts.append(code[fold(draft)])
    return answers, codes[0], codes[1], np.array(drafts)
