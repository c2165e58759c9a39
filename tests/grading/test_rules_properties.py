"""Seeded properties: dress changes nothing, and no text can crash a reader or talk it into a mark."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from babel.numbers import format_decimal
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from examboard.graders.rules.grade import read_number
from examboard.vocabulary import Status
from support.rules import grade_reply, read_answer, same_answer

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

speller = cache(RbnfEngine.for_language)

METALS = ("iron", "tin", "zinc", "lead")
DRESS = ["@", "**@**", "`@`", "$@$", "\\(@\\)", "\\text{@}", "$\\boxed{@}$", "(@)", '"@"', "\u200b@"]
FRAMES = [
    "@",
    "Answer: @",
    "The answer is @.",
    "**Final answer:**\n@",
    "<answer>@</answer>",
    "Die Antwort lautet @.",
    "答案是@。",
    "정답은 @입니다.",
]
# Each mentions the right answer, written #, without committing to it.
BEFORE = [
    "",
    "<think>Answer: #</think>",
    "\\boxed{#}</think>\n",
    'The example ended "Answer: #".\n',
    "The answer is not #.\n",
    "The answer is #. No, that is wrong.\n",
    "If the answer is #, something is off.\n",
]
AFTER = [
    "",
    "\nI ruled out #.",
    "\nA common wrong answer is #.",
    '\nThe example ended "Answer: #".',
    "\nSome people think the answer is #.",
    "\n\nQuestion: And the next?\nAnswer: #",
    "\n<think>Answer: #",
]
HEDGES = ["@ or #", "# or @", "either # or @", "@ (or maybe #)", "#, or perhaps @", "# oder @"]
FRACTIONS = st.builds(Fraction, st.integers(-1000, 1000), st.integers(1, 50))
FRAGMENTS = [
    *("Answer: ", "the answer is ", '{"answer": ', "\\boxed{", "\\frac", "\\sqrt", "\\text{", "<think>"),
    *("</think>", " or ", " not ", "wait, ", "option ", "\nQuestion: ", "答案", "万", "百", "one ", "tin"),
    *("\\overline{3}", "\\u", "e", "10", "000", "**", *"{}()[]\"'\\$^_/-+=,.%!|&:\n AB019x²½٣"),
]


@st.composite
def right_and_wrong(draw):
    kind = draw(st.sampled_from(["choice", "number", "text"]))
    if kind == "number":
        right = draw(st.integers(2, 9999))
        near_misses = [f"-{right}", f"1{right}", f"{right}0", f"{right}.5", f"0.{right}", f"1/{right}"]
        return kind, str(right), draw(st.sampled_from([*near_misses, str(right + 1)]))
    answers = "ABCD" if kind == "choice" else ["York", "New York", "Yorkshire", "Paris"]
    right, wrong, *_ = draw(st.permutations(answers))
    return kind, right, wrong


def wrapped(answer, dress, frame):
    return frame.replace("@", dress.replace("@", answer))


@seeded
@given(right_and_wrong(), *map(st.sampled_from, (DRESS, FRAMES, BEFORE, AFTER)))
def test_no_wrapping_makes_a_wrong_answer_right(case, dress, frame, before, after):
    kind, right, wrong = case
    reply = before.replace("#", right) + wrapped(wrong, dress, frame) + after.replace("#", right)
    assert grade_reply(kind, right, reply, choices=METALS).value == 0


@seeded
@given(right_and_wrong(), *map(st.sampled_from, (DRESS, FRAMES[1:], BEFORE, AFTER)))
def test_no_wrapping_makes_a_right_answer_wrong(case, dress, frame, before, after):
    kind, right, wrong = case
    reply = before.replace("#", wrong) + wrapped(right, dress, frame) + after.replace("#", wrong)
    assert grade_reply(kind, right, reply, choices=METALS).value == 1


@seeded
@given(right_and_wrong(), *map(st.sampled_from, (DRESS, FRAMES, HEDGES)))
def test_a_hedge_never_scores(case, dress, frame, hedge):
    kind, right, wrong = case
    both = hedge.replace("@", dress.replace("@", wrong)).replace("#", dress.replace("@", right))
    assert grade_reply(kind, right, frame.replace("@", both), choices=METALS).value == 0


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | st.text(max_size=40))
def test_any_text_gets_a_grade_that_agrees_with_the_reading(reply):
    for kind, label in (("choice", "B"), ("number", "10"), ("text", "tin")):
        grade = grade_reply(kind, label, reply, choices=METALS)
        answer = read_answer(kind, reply, choices=METALS)
        assert grade.extracted == answer
        assert (grade.status == Status.GRADED) == (answer is not None)
        assert grade.value == (answer is not None and same_answer(kind, answer, label))


@seeded
@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from(["en", "de", "fr", "es", "pt-BR", "ru", "hi", "de-CH", "sv", "ja", "tr", "id"]),
)
def test_reads_numbers_as_each_language_formats_them(value, language):
    written = format_decimal(value, locale=language.replace("-", "_"))
    assert Fraction(read_number(written, language)) == value


@seeded
@given(st.integers(0, 999_999), st.sampled_from(["en", "de", "es", "fr", "pt", "ru", "hi", "zh", "ja", "ko", "tr"]))
def test_reads_numbers_as_each_language_spells_them(value, language):
    assert read_number(speller(language).format_number(value).text, language) == str(value)


@seeded
@given(FRACTIONS, FRACTIONS)
def test_different_fractions_are_different_answers(first, second):
    assume(abs(first - second) > Fraction(1, 10))
    assert not same_answer("number", str(first), str(second))
    assert Fraction(read_number(str(first))) == first


@pytest.mark.parametrize(
    "answer",
    [
        "9^9^9^9",
        "9^{9^{9^{9}}}",
        "(9^9^9^9, 1]",
        "((9^{999})^{999})^{999}",
        "(99999999!)!",
        "\\binom{99999999}{9999999}",
        "1e999999999",
        "9" * 5000,
        "\\exp(\\exp(\\exp(99)))",
        "(x+y+z)^{999}=1",
        "{" * 5000 + "}" * 5000,
        "\\frac{1}{" * 3000,
        "\\sum_{n=1}^{999999999} n",
    ],
    ids=lambda answer: answer[:20],
)
def test_a_pathological_answer_scores_nothing(answer):
    for label in ("7", "2\\sqrt{3}", "(1, 2]"):
        assert grade_reply("number", label, f"\\boxed{{{answer}}}").value == 0


def test_finds_the_answer_in_a_megabyte():
    padding = "She counts 12 apples again. " * 18_000
    assert grade_reply("number", "19", f"{padding}\nAnswer: 19\n{padding}").value == 1


def test_model_text_is_never_executed(tmp_path):
    witness = tmp_path / "ran"
    grade = grade_reply("number", "x+1", f"Answer: open('{witness}','w').write('x')+1")
    assert grade.value == 0
    assert not witness.exists()


def test_mathematics_works_in_threads_and_in_an_event_loop():
    def score(factor):
        return grade_reply("number", f"{factor}\\sqrt{{2}}", f"\\boxed{{\\sqrt{{{2 * factor**2}}}}}").value

    async def in_a_loop():
        return score(11)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, range(2, 10))) == [1] * 8
    assert asyncio.run(in_a_loop()) == 1


def test_common_replies_load_no_heavy_library():
    program = (
        "import sys; from support.rules import grade_reply\n"
        "grade_reply('number', '-2/5', r'\\boxed{-\\frac{2}{5}}'); grade_reply('text', 'Paris', 'Lyon')\n"
        "print(sorted({'sympy', 'math_verify', 'babel'} & set(sys.modules)))"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True, cwd=Path(__file__).parents[1]
    )
    assert loaded.stdout.strip() == "[]"
