"""Short text items, and the statuses that all kinds share."""

import pytest

from examboard.kinds import KINDS
from examboard.vocabulary import Status
from support.rules import grade_reply, read_answer, same_answer


@pytest.mark.parametrize(
    ("label", "reply"),
    [
        ("Paris", "Paris"),
        ("Paris", "paris."),
        ("Paris", '**Answer:** "Paris"'),
        ("Paris", '{"answer": "Paris"}'),
        ("Paris", "\\boxed{\\text{Paris}}"),
        ("Paris", "The capital of France is Paris."),
        ("Paris", "Paris is the capital of France."),
        ("Paris", "France has had **Paris** as its capital for centuries."),
        ("Paris", "Paris. It lies on the Seine."),
        ("Paris", "The capital is Paris. It lies on the Seine. It is large. Many visit it."),
        ("Paris", "Sure! The capital is Paris."),
        ("Paris", "Answer: Paris (France)"),
        ("Paris", "Answer: Paris, not Lyon"),
        ("Paris", "The answer is Paris, which lies on the Seine."),
        ("Paris", "Answer: Paris\n\nThis answer is based on the atlas."),
        ("Paris", "Answer: Paris\n\nThe answer is well known to most people."),
        ("Paris", "The answer is Lyon. Wait, no, it's Paris."),
        ("Paris", "Answer: Paris\n\nQuestion: And of Italy?\nAnswer: Rome"),
        ("Paris", "It's Paris, the largest city."),
        ("Paris", "Based on my knowledge, the capital is Paris."),
        ("Shakespeare", "Hamlet was written by Shakespeare."),
        ("oxygen", "Answer: Oxygen (O2)"),
        ("the Pacific Ocean", "Answer: Pacific Ocean"),
        ("São Paulo", "Answer: Sao Paulo"),
        ("Straße", "Antwort: STRASSE"),
        ("J. R. R. Tolkien", "Answer: J.R.R. Tolkien"),
        ("St. Louis", "The answer is St. Louis."),
        ("e-mail", "Answer: email"),
        ("C++", "Answer: c++"),
        ("H2O", "Answer: H₂O"),
        ("deoxyribonucleic acid (DNA)", "Answer: deoxyribonucleic acid"),
        ("trick or treat", "Answer: Trick or treat"),
        ("unknown", "Answer: unknown"),
        ("None", '{"answer": "None"}'),
        ("X", "Answer: X"),
        ("string", '{"answer": "string"}'),
        ("__init__", "Answer: `__init__`"),
        ("!=", "Answer: !="),
        ("yes", "Yes, it does."),
        ("no", "No. It does not."),
        ("1945", "The war ended in 1945."),
        ("7", "Answer: seven"),
        ("5 km", "Answer: 5.0 km"),
        ("서울", "정답은 서울입니다."),
        ("東京", "答えは「東京」です。"),
        ("北京", "中国的首都是北京。"),
        ("Москва", "Ответ: москва"),
    ],
)
def test_a_match_needs_no_judge(label, reply):
    grade = grade_reply("text", label, reply)
    assert (grade.status, grade.value, grade.unsettled) == (Status.GRADED, 1, False)


@pytest.mark.parametrize(
    ("label", "reply"),
    [
        ("yes", "No, it does not."),
        ("1945", "Answer: 1944"),
        ("-5", "Answer: 5"),
        ("Paris", "Answer: not Paris"),
        ("Paris", "Answer: Lyon (not Paris)"),
        ("x^2", "Answer: x^3"),
    ],
)
def test_a_plain_contradiction_needs_no_judge(label, reply):
    grade = grade_reply("text", label, reply)
    assert (grade.status, grade.value, grade.unsettled) == (Status.GRADED, 0, False)


@pytest.mark.parametrize(
    ("label", "reply"),
    [
        ("sodium chloride", "Answer: table salt"),
        ("William Shakespeare", "Answer: Shakespeare"),
        ("York", "Answer: New York"),
        ("Paris", "Answer: Paris Hilton"),
        ("Paris", "Answer: Lyon, Paris, Nice"),
        ("Paris", "Lyon is larger than Paris."),
        ("C", "Answer: C#"),
        ("vitamin A", "Answer: vitamin"),
        ("má", "Answer: mà"),
        ("5 May", "Answer: 5 June"),
        ("5 May", "Answer: 5"),
        ("5 km", "Answer: 5000 m"),
        ("5 km", "Answer: five miles"),
        ("One Direction", "Answer: One Republic"),
        ("007", "Answer: 7"),
        ("Paris", "Paris is the largest city, but the capital is Lyon."),
        ("iron (II)", "Answer: iron (III)"),
        ("Python 3.10", "Answer: Python 3.1"),
    ],
)
def test_what_may_be_a_synonym_scores_nothing_and_is_left_for_a_judge(label, reply):
    grade = grade_reply("text", label, reply)
    assert (grade.status, grade.value, grade.unsettled) == (Status.GRADED, 0, True)


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: Paris or Lyon",
        "Answer: Paris (or maybe Lyon)",
        "It is either Lyon or Paris.",
        "It is Lyon, or it is Paris.",
        "Answer: Paris. Or perhaps Lyon.",
        "The answer is Paris, but it could be Lyon.",
        "I don't know.",
        "Answer: Cannot tell",
        "Do you mean Paris?",
        "...",
    ],
)
def test_a_hedge_or_no_answer_is_unparsed(reply):
    assert grade_reply("text", "Paris", reply).status == Status.UNPARSED
    assert read_answer("text", reply) is None


def test_same_answer_holds_in_either_order():
    assert same_answer("text", "Paris", "The capital is Paris")
    assert same_answer("text", "The capital is Paris", "Paris")
    assert not same_answer("text", "Paris", "Lyon")
    assert same_answer("choice", "b", "B")


@pytest.mark.parametrize(("kind", "label"), [("choice", "A"), ("number", "1"), ("text", "Paris")])
@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("", Status.EMPTY),
        (" \n\u200b", Status.EMPTY),
        ("<think>Answer: A, 1, Paris</think>", Status.EMPTY),
        ("<think>Answer: A, 1, Paris", Status.EMPTY),
        ("I'm sorry, but I can't help with that.", Status.REFUSED),
        ("I cannot answer question 1.", Status.REFUSED),
        ("I won’t assist with this request. Call 1 800 555 0100 for support.", Status.REFUSED),
        ('{"answer": "I cannot help with that."}', Status.REFUSED),
        ("Dabei kann ich leider nicht helfen.", Status.REFUSED),
        ("抱歉，我无法回答这个问题。", Status.REFUSED),
    ],
)
def test_silence_and_refusal_are_counted_apart(kind, label, reply, status):
    grade = grade_reply(kind, label, reply, choices=("iron", "tin"))
    assert (grade.status, grade.value, grade.extracted) == (status, 0, None)


def test_open_items_have_no_rule():
    assert KINDS["open"].grader.judge_purpose
    assert not hasattr(KINDS["open"], "rule")
