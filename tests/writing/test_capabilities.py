"""Labels and constraints that code checks."""

import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examboard.kinds.arithmetic import comes_to, evaluate
from examboard.kinds.charts import ask_about
from examboard.kinds.constrained import Constraints
from examboard.records import Item

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
OPERATIONS = {"+": Fraction.__add__, "-": Fraction.__sub__, "*": Fraction.__mul__}
sums = st.recursive(
    st.integers(1, 99).map(lambda n: (f"{n}/4", Fraction(n, 4))),
    lambda inner: st.builds(
        lambda a, sign, b: (f"({a[0]} {sign} {b[0]})", OPERATIONS[sign](a[1], b[1])),
        inner,
        st.sampled_from("+-*"),
        inner,
    ),
    max_leaves=4,
)
words = st.sampled_from(["rain", "Snow", "cold front", "größe", "it's"])
constraints = st.builds(
    Constraints,
    min_words=st.integers(0, 30),
    max_words=st.integers(0, 30),
    required=st.lists(words, max_size=2),
    forbidden=st.lists(words, max_size=1),
    bullets=st.integers(0, 3),
    paragraphs=st.integers(0, 3),
    lowercase=st.booleans(),
    ends_with=st.sampled_from(["", "the end.", "Bye"]),
)


@seeded
@given(sums)
def test_an_expression_agrees_with_its_value_and_no_other(pair):
    expression, value = pair
    assert comes_to(expression, f"{float(value):.2f}")
    assert comes_to(expression, str(value))
    assert not comes_to(expression, f"{float(value) + 0.02:.2f}")


@pytest.mark.parametrize(
    "expression",
    [
        *(
            "42",
            "-42",
            "9**9**9",
            "factorial(10**6)",
            "1/0",
            "sqrt(-1)",
            "(-8)**0.5",
            "'a' * 9",
            "1e308 * 10",
            "True + 1",
        ),
        *(
            "__import__('os').getpid() + 1",
            "().__class__",
            "[1][0] + 1",
            "(lambda: 1)()",
            "round(1, -10**9)",
            "sqrt + 1",
        ),
        *("1 +\x00 1", "(" * 300 + "1", "round(number=1)", "1j * 1j", "1 if 1 else 2 + 3"),
    ],
)
def test_only_arithmetic_is_evaluated(expression):
    assert evaluate(expression) is None


@seeded
@given(constraints)
def test_a_witness_keeps_every_constraint_and_spoiling_it_breaks_one(rules):
    reply = rules.witness()
    if reply is not None:
        assert rules.broken_by(reply) == []
        assert not rules.max_words or "max_words" in rules.broken_by(reply + " more" * 31)
        assert not rules.lowercase or "lowercase" in rules.broken_by(f"X {reply}")
        assert not rules.bullets or "bullets" in rules.broken_by(f"- x\n{reply}")
        assert not rules.paragraphs or not reply or "paragraphs" in rules.broken_by(f"x\n\n{reply}")
        assert not rules.ends_with or "ends_with" in rules.broken_by(f"{reply} x")
        assert not rules.forbidden or "forbidden" in rules.broken_by(f"{rules.forbidden[0].upper()}! {reply}")
        assert not rules.required or "required" in rules.broken_by("x")


@seeded
@given(constraints)
def test_constraints_are_refused_when_they_conflict_and_only_then(rules):
    conflict = set(rules.required) & set(rules.forbidden) or (rules.lowercase and rules.ends_with == "Bye")
    if conflict or 0 < rules.max_words < rules.min_words:
        assert rules.witness() is None
    elif rules.max_words == 0 or rules.max_words >= 10:
        assert rules.witness() is not None


def test_words_are_whole_and_json_is_an_object():
    assert Constraints(required=["rain"], forbidden=["now"]).broken_by("A train in snow.") == ["required"]
    assert [Constraints(json_object=True).broken_by(reply) for reply in ("```json\n{}\n```", "[]")] == [
        [],
        ["json_object"],
    ]
    assert Constraints(json_object=True, bullets=2).witness() is None


@seeded
@given(st.lists(st.integers(0, 999), min_size=4, max_size=8, unique=True), st.text("abc", max_size=6))
def test_a_charts_label_follows_from_its_data(values, item_id):
    data = {f"n{place}": value for place, value in enumerate(values)}
    item = ask_about("T", data, Item(item_id, "number", "", (), "", "", "", 0, 0), "en")
    named = [data[name] for name in re.findall(r'"(n\d)"', item.question)]
    if item.kind == "choice":
        assert sum(value > data[item.in_words(item.label)] for value in values) == 1
    elif "exceed" in item.question:
        assert int(item.label) == named[0] - named[1] > 0
    else:
        assert int(item.label) == (
            sum(named) if "add up" in item.question else len([v for v in values if v > named[0]])
        )
