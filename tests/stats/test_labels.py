"""Scores against the label as it would be without a family's votes."""

import numpy as np
import pandas as pd

from examboard.analysis.labels import adjust_for_labels


def weighed(answers, drafts, labels, votes=(), adjudicators=None):
    """`answers` are by item and model. The first three models write in turn."""
    ids = [f"{n:03}" for n in range(len(answers))]
    items = pd.DataFrame({"item_id": ids, "draft_label": drafts, "label": labels, "adjudicator": adjudicators})
    items = items.assign(kind="choice", passage=None, generator=[f"m{n % 3}" for n in range(len(ids))])
    items = items.assign(
        choices=[list("ABCDEF")] * len(ids),
        calibration=np.where(items["label"] == items["draft_label"], "agreed", "changed"),
    )
    rows = [
        (ids[i], f"m{m}", "graded", said, float(said == labels[i]))
        for (i, m), said in np.ndenumerate(np.array(answers))
    ]
    scores = pd.DataFrame(rows, columns=["item_id", "model", "status", "extracted", "score"])
    found = adjust_for_labels(
        items.assign(is_voted=True, case_matters=False),
        pd.DataFrame(votes, columns=["item_id", "model", "vote"]),
        scores,
        {},
    )
    return scores.assign(label_adjusted=found.label_adjusted), found.checks


def test_a_family_that_alone_had_a_label_changed_is_held_to_the_draft():
    votes = [("000", "m1", "B"), ("000", "m2", "A"), ("001", "m0", "B"), ("001", "m2", "B")]
    scores, _ = weighed([["A", "B", "B"], ["B", "A", "B"]], ["A", "A"], ["B", "B"], votes, ["m2", "m1"])
    assert scores["label_adjusted"].tolist() == [0, 0, 1, 1, 0, 1]


def panel(wrong_labels):
    random, letters = np.random.default_rng(0), np.array(list("ABCDEF"))
    truth, accuracy = random.integers(6, size=300), np.linspace(0.5, 0.9, 8)
    answers = letters[(truth[:, None] + (random.random((300, 8)) > accuracy) * random.integers(1, 6, (300, 8))) % 6]
    labels = letters[(truth + (np.arange(300) < wrong_labels)) % 6]
    return answers, list(labels), (answers == letters[truth, None]).mean(axis=0)


def test_wrong_labels_are_found_and_no_longer_hold_down_the_best_model():
    answers, labels, accuracy = panel(wrong_labels=60)
    scores, checks = weighed(answers, labels, labels)
    means = scores.groupby("model")[["score", "label_adjusted"]].mean()
    assert abs(means["label_adjusted"] - accuracy).max() < 0.04 < 0.1 < abs(means["score"] - accuracy).max()
    doubted = checks.loc[checks["doubt"] > 0.5, "item_id"]
    assert (doubted < "060").sum() >= 50
    assert (doubted >= "060").sum() <= 5


def test_right_labels_are_left_nearly_alone():
    answers, labels, accuracy = panel(wrong_labels=0)
    assert abs(weighed(answers, labels, labels)[0].groupby("model")["label_adjusted"].mean() - accuracy).max() < 0.015
