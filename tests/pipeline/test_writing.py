import json
from dataclasses import replace

import pytest

from support.endpoint import completion
from support.project import PANEL
from support.specimens import answers_to, tagged


def right_labels(items, column):
    closed = items[items["kind"] != "open"]
    labels = [
        r.choices["ABCD".index(getattr(r, column))] if r.kind == "choice" else getattr(r, column)
        for r in closed.itertuples()
    ]
    return sum(label == answers_to(q)[0] for label, q in zip(labels, closed["question"], strict=True)) / len(closed)


def test_every_bank_has_every_kind_and_the_benchmark_has_its_size(finished):
    items = finished.table("labels/items")
    assert items.groupby("generator")["kind"].nunique().to_dict() == dict.fromkeys(PANEL, 4)
    benchmark = finished.table("ensemble/benchmark")
    assert benchmark.groupby("generator").size().to_dict() == dict.fromkeys(PANEL, 4)
    assert len(benchmark) + len(finished.table("ensemble/rejects")) == len(items)
    assert right_labels(items, "label") == 1


def test_each_generator_writes_on_the_others_topics_too(finished):
    topics = finished.table("topics/topics").explode("proposed_by")
    assert topics.groupby("generator")["proposed_by"].nunique().to_dict() == dict.fromkeys(PANEL, 3)


def test_another_family_rewords_and_adjudicates(finished):
    items = finished.table("labels/items")
    assert items["question"].eq("Put plainly: " + items["draft_question"]).all()
    assert items["paraphraser"].ne(items["generator"]).all()
    assert items["adjudicator"].notna().any()
    assert items["adjudicator"].ne(items["generator"]).all()


def test_calibration_mends_the_authors_mistakes(project, endpoint):
    endpoint.players = {name: replace(player, fallible_author=True) for name, player in PANEL.items()}
    project.set(size=60)
    items = project.build("labels").table("labels/items")
    assert right_labels(items, "label") > right_labels(items, "draft_label") + 0.1
    assert items["calibration"].eq("changed").eq(items["label"].ne(items["draft_label"])).all()


def test_each_of_the_three_steps_has_a_switch(project, endpoint, capsys):
    project.set(silencer={"attribute_integration": False, "cross_paraphrase": False, "label_calibration": False})
    items = project.build("labels").table("labels/items")
    assert {call.purpose.split("_")[0] for call in endpoint.calls} == {"propose", "write"}
    assert all(row.topic.startswith(row.generator) for row in items.itertuples())
    assert items["question"].equals(items["draft_question"])
    assert project.table("labels/votes").empty
    assert capsys.readouterr().err.count("is turned off") == 3


GOOD = {"question": "Which mineral is hardest?", "answer": "quartz", "wrong": ["talc", "gypsum", "calcite"]}


@pytest.mark.parametrize(
    ("kind", "reply", "reason"),
    [
        ("choice", "I would rather not.", "malformed"),
        ("choice", completion(json.dumps(GOOD)[:30], "length"), "no_reply"),
        ("choice", GOOD | {"wrong": ["talc", "Quartz.", "calcite"]}, "bad_choices"),
        ("choice", GOOD | {"wrong": ["talc"]}, "bad_choices"),
        ("choice", GOOD | {"wrong": ["talc", "mica", "All of the above"]}, "bad_choices"),
        ("choice", GOOD | {"question": "Which mineral is quartz made of?"}, "label_in_question"),
        ("number", GOOD, "bad_label"),
        ("text", GOOD | {"question": "Which of the following is hardest?"}, "malformed"),
        ("text", GOOD | {"answer": "It is the one that scratches all the others"}, "bad_label"),
    ],
)
def test_a_bad_draft_is_rejected_with_its_reason_and_replaced(project, endpoint, kind, reply, reason):
    spoilt = json.dumps(reply) if isinstance(reply, dict) else reply
    endpoint.intercept = lambda call: spoilt if "Question 1, version 1" in call.prompt else None
    project.set(size=5, kinds={kind: 1})
    project.build("questions")
    assert list(project.table("questions/rejects")["reason"]) == [reason] * 3
    assert list(project.table("questions/drafts")["attempt"]) == [1, 1, 1, 0, 0, 0]


def test_a_larger_exam_keeps_the_items_and_calls_even_among_duplicates(project, endpoint):
    """The first slots' second attempts come again as the first attempts of slots that only the larger exam has."""

    def repeat_themselves(call):
        if "Question 1, version 1" in call.prompt:
            return "{}"
        if "Question 1, version 2" in call.prompt or "Question 3, version 1" in call.prompt:
            return json.dumps(GOOD)

    endpoint.intercept = repeat_themselves
    project.set(size=5, kinds={"choice": 1})
    small = project.build("questions").table("questions/drafts")
    project.set(size=10)
    large = project.build("questions", since="questions").table("questions/drafts")
    assert list(large["item_id"][: len(small)]) == list(small["item_id"])
    assert len(large) == 12
    assert large.query("question == @GOOD['question']")[["generator", "slot"]].to_numpy().tolist() == [["ash", 0]]
    assert len({(call.model, json.dumps(call.body)) for call in endpoint.calls}) == len(endpoint.calls)


def test_a_generator_that_cannot_write_leaves_a_shortfall_that_is_told(project, endpoint):
    endpoint.intercept = lambda call: "no" if call.model == "cedar" and "Question " in call.prompt else None
    project.build()
    assert "The benchmark has 10 items, not 12" in project.report


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        (lambda question: f"In 1999: {question}", "a number, formula or piece of code changed"),
        (lambda question: question.replace("is in", "is not in"), "a negation changed"),
        (lambda question: question.upper(), "unchanged"),
        (lambda question: "Say.", "too far from the original"),
    ],
)
def test_a_rewording_that_changes_the_question_is_refused(project, endpoint, change, objection):
    endpoint.intercept = lambda call: (
        json.dumps({"question": change(tagged("question", call.prompt)[0])}) if call.purpose == "paraphrase" else None
    )
    project.set(size=2, kinds={"choice": 1})
    items = project.build("paraphrase").table("paraphrase/paraphrased")
    assert items["question"].equals(items["draft_question"])
    assert set(items["not_reworded"]) == {objection}
    assert sum(call.purpose == "paraphrase" for call in endpoint.calls) == 2 * len(items)


@pytest.mark.parametrize(("doubters", "dropped"), [({"ash"}, False), (set(PANEL), True)])
def test_an_item_is_dropped_only_when_two_families_find_it_invalid(project, endpoint, doubters, dropped):
    invalid = json.dumps({"reasoning": "", "answer": "invalid question"})
    endpoint.intercept = lambda call: invalid if call.purpose == "adjudicate" and call.model in doubters else None
    project.build("labels")
    rejects = project.table("labels/rejects")
    assert set(rejects["reason"]) == ({"invalid"} if dropped else set())
    assert len(rejects) + len(project.table("labels/items")) == len(project.table("questions/drafts"))


def test_a_new_seed_writes_a_new_exam(built):
    before = set(built.table("questions/drafts")["item_id"])
    built.set(seed=1)
    assert not before & set(built.build("questions").table("questions/drafts")["item_id"])
