from dataclasses import replace

import pytest

from examboard.kinds import kind_of
from examboard.records import Item
from examboard.writing.duplicates import Seen, Signature
from examboard.writing.paraphrase import objection_to


def fault_in(item):
    return kind_of(item).check(item)


def item(question, label="x", **fields):
    return replace(Item("", "text" if label else "open", question, (), label, "", "", 0, 0), **fields)


def is_duplicate(first, second):
    seen = Seen()
    seen.add(Signature.of(first))
    return Signature.of(second) in seen


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (item("Which planet is nearest the Sun?"), item("which  planet is nearest the sun", "y")),
        (
            item("Which gas do green plants absorb from the air?"),
            item("What gas does a green plant take from the air?"),
        ),
        (item("Which river flows through Amsterdam?"), item("Amsterdam has which river flowing through it?")),
        (
            item("Why do leaves change colour in autumn?", ""),
            item("Why is it that leaves change colour in the autumn?", ""),
        ),
        (item("地球上最大的海洋是哪一个海洋？"), item("请问地球上最大的海洋是哪一个海洋？")),
    ],
)
def test_the_same_question_in_nearly_the_same_words(first, second):
    assert is_duplicate(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (item("What is left of 12 apples after eating 12?"), item("What is left of 13 apples after eating 13?")),
        (item("What is 2 + 2?"), item("What is 2 * 2?")),
        (item("Is hail covered?", document="a.pdf"), item("Is hail covered?", document="b.pdf")),
        (
            item("Which planet does the large moon Io go around?"),
            item("Which planet does the large moon Europa go around?"),
        ),
        (
            item("Which planet of the solar system is largest?"),
            item("Which planet of the solar system is smallest?", "y"),
        ),
        (item("Which of these metals is magnetic?"), item("Which of these metals is not magnetic?")),
        (
            item("Why does a long steel railway bridge expand in hot summer weather?", ""),
            item("Why does a long steel railway bridge creak in hot summer weather?", ""),
        ),
    ],
)
def test_questions_that_only_look_alike(first, second):
    assert not is_duplicate(first, second)


@pytest.mark.parametrize(
    ("question", "choices", "reason"),
    [
        (
            "Why is the sky blue?",
            ("Air scatters short waves far more than long ones", "The sea", "Ozone", "Dust"),
            "label_by_length",
        ),
        ("Which is a metal?", ("iron", "tin", "Both A and B", "wood"), "bad_choices"),
        ("Was ist ein Metall?", ("Eisen", "Zinn", "Alle oben genannten", "Holz"), "bad_choices"),
        (
            "What is made of the crust and the upper mantle?",
            ("crust and upper mantle", "inner core", "core", "ice"),
            "label_in_question",
        ),
        ("Which vitamins dissolve in fat?", ("A, D, E and K", "C", "B12", "B6 and C"), None),
    ],
)
def test_an_item_that_gives_its_label_away(question, choices, reason):
    assert fault_in(item(question, "A", kind="choice", choices=choices)) == reason


def test_a_rewording_may_change_neither_a_german_negation_nor_the_options():
    assert objection_to(item("Was ist nicht versichert?"), "Was genau ist versichert?") == "a negation changed"
    choice = item("Which mineral is the hardest?", "A", kind="choice", choices=("quartz", "talc", "mica", "salt"))
    assert objection_to(choice, "Which is harder, quartz or talc?") == "the options changed"
