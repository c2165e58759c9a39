"""Choices, labels, kinds and ids, in our layout and in published ones."""

import json

import numpy as np
import pandas as pd
import pytest

from readers.kit import delimited, examboard, json_lines, save

METALS = ["iron", "tin", "zinc"]


def export(folder, records):
    return examboard("export", save(folder, json_lines(records), "items.jsonl"))


@pytest.mark.parametrize(
    "cell",
    [
        json.dumps(METALS),
        str(METALS),
        str(np.array(METALS)),
        str({"text": np.array(METALS, dtype=object), "label": np.array(list("ABC"), dtype=object)}),
        '{"C": "zinc", "A": "iron", "B": "tin"}',
        "[iron, tin, zinc]",
        "iron|tin|zinc",
        "iron; tin; zinc",
        "iron, tin, zinc",
        "iron\ntin\nzinc",
        "A) iron B) tin C) zinc",
        "(a) iron, (b) tin, (c) zinc",
        "A. iron\nB. tin\nC. zinc",
        '["A. iron", "B. tin", "C. zinc"]',
    ],
)
def test_choices_in_one_cell(tmp_path, cell):
    outcome = examboard("export", save(tmp_path, delimited([["question", "options", "key"], ["Sn?", cell, "B"]])))
    assert (outcome.column("choices"), outcome.column("label")) == ([METALS], ["B"])


@pytest.mark.parametrize("names", ["a b c", "choice_1 choice_2 choice_3", "ending0 ending1 ending2", "opa opb opc"])
def test_choices_in_several_columns(tmp_path, names):
    outcome = export(tmp_path, [{"question": "Sn?", **dict(zip(names.split(), METALS, strict=True)), "label": "tin"}])
    assert (outcome.column("choices"), outcome.column("label")) == ([METALS], ["B"])


def test_commas_divide_choices_only_if_they_do_so_evenly(tmp_path):
    cells = ["tin, zinc", "iron, lead", "red, white and blue, green"]
    records = [{"question": "Which?", "choices": cell, "label": "B"} for cell in cells]
    assert "line 3: commas divide these choices into 3" in export(tmp_path, records).refusal


def test_options_inside_a_question_are_told_from_numbered_steps(tmp_path):
    records = [
        {"question": "Sn is\nA. iron\nB. tin\nC. zinc", "label": "B"},
        {"question": "Ann (1) takes 3 and (2) eats 1. How many are left?", "label": 2},
    ]
    outcome = export(tmp_path, records)
    assert (outcome.column("kind"), outcome.column("choices")) == (["choice", "number"], [METALS, []])


def test_options_that_only_look_lettered_or_divided_are_kept(tmp_path):
    options = [["A. thaliana", "B. subtilis"], ["1,000", "2; 3"]]
    records = [{"question": "Which?", "choices": each, "label": "B"} for each in options]
    assert export(tmp_path, records).column("choices") == options


@pytest.mark.parametrize(
    ("labels", "letters"),
    [
        (["b", "(C)", "A.", "Option B", "Ｃ"], "BCABC"),
        (["tin", "Zinc", "A", "B) tin"], "BCAB"),
        ([0, 2], "AC"),
        (["1", "3.0"], "AC"),
    ],
)
def test_a_key_becomes_a_letter(tmp_path, labels, letters):
    records = [{"question": "Which?", "choices": METALS, "label": label} for label in labels]
    assert export(tmp_path, records).column("label") == list(letters)


@pytest.mark.parametrize(
    ("choices", "labels", "cause"),
    [
        (METALS, [1, 2], "line 1: the label '1' is ambiguous"),
        (["3", "1", "2"], [3], "the label '3' is ambiguous"),
        (METALS, [0, 1, 3], "line 3: the label '3' is not one of the 3 options"),
        (METALS, ["A", "D"], "line 2: the label 'D' is not one of the 3 options"),
        (METALS, ["A", "A, C"], "line 2: the label 'A, C' is not one"),
        (METALS, ["A", None], "line 2: this choice item has no label"),
        (METALS, [["A", "B"]], "has several parts"),
        (["iron", "", "zinc"], ["C"], "option B is blank"),
        (["iron"], ["A"], "needs 2 to 26 options"),
        ("iron or tin", ["A"], "cannot be told apart"),
    ],
)
def test_a_doubtful_key_is_refused(tmp_path, choices, labels, cause):
    records = [{"question": "Which?", "choices": choices, "label": label} for label in labels]
    assert cause in export(tmp_path, records).refusal


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        *((label, "number") for label in ("-4", "2.50", "3/4", "25%", "$12", r"\frac{1}{2}", "1e-3")),
        *((label, "text") for label in ("007", "N/A", "1969-07-20", "1.2.3", "Paris", "2²")),
        ("Air scatters short waves more than long ones, so blue light reaches us from everywhere.", "open"),
        (None, "open"),
    ],
)
def test_a_missing_kind_is_inferred(tmp_path, label, kind):
    outcome = export(tmp_path, [{"question": "What?", "label": label}])
    assert (outcome.column("kind"), outcome.column("label")) == ([kind], [label])


@pytest.mark.parametrize(
    ("separator", "labels", "plain"),
    [
        (";", ["3,5", "1.450", "1,450", "1.450,25 €"], ["3.5", "1450", "1.450", "1450.25 €"]),
        (";", ["2.5", "1,450"], ["2.5", "1450"]),
        (",", ["1,450", "3.142", "12,34,567", "1 000"], ["1450", "3.142", "1234567", "1000"]),
    ],
)
def test_number_labels_follow_their_column(tmp_path, separator, labels, plain):
    rows = [["question", "label"], *(["How much?", label] for label in labels)]
    assert examboard("export", save(tmp_path, delimited(rows, separator))).column("label") == plain


def test_a_number_with_two_readings_is_refused_unless_the_prose_settles_it(tmp_path):
    refusal = examboard("export", save(tmp_path, "question;label\nWie viel?;1.450\n")).refusal
    assert "row 2: the label '1.450' could be 1.450 or 1450" in refusal
    outcome = examboard("export", save(tmp_path, "question;label\nAus 2,5 und 3,75 und 0,5?;1.450\n"))
    assert outcome.column("label") == ["1450"]
    assert "row 2: the label '1.450' was read as 1450" in outcome.err


def test_inferred_ids_are_distinct_and_survive_sorting(tmp_path):
    records = [{"question": question} for question in ("Why?", "How?", "Why?")]
    ids = export(tmp_path, records).column("item_id")
    assert len(set(ids)) == 3
    assert export(tmp_path, records[1:]).column("item_id") == [ids[1], ids[0]]


def test_ids_that_pandas_made_floats_are_whole_again(tmp_path):
    assert examboard("export", save(tmp_path, "id,question\n1.0,a\n2.0,b\n")).column("item_id") == ["1", "2"]
    assert examboard("export", save(tmp_path, "id,question\n1.0,a\n1.10,b\n")).column("item_id") == ["1.0", "1.10"]


CHOICE = {"kind": "choice", "question": "Sn is", "choices": METALS, "label": "B"}
ARC_CHOICES = [{"text": text, "label": key} for text, key in zip(METALS, "123", strict=True)]
MATH = {
    "problem": "Halve 1.",
    "level": "Level 1",
    "type": "Algebra",
    "solution": r"$\boxed{2}$, no: $\boxed{\frac{1}{2}}$.",
}
HALF = {"kind": "number", "question": "Halve 1.", "label": r"\frac{1}{2}", "topic": "Algebra"}
PUBLISHED = {
    "MMLU": ({"question": "Sn is", "subject": "x", "choices": METALS, "answer": 1}, CHOICE),
    "MMLU-Pro": (
        {"question_id": 70, "question": "Sn is", "options": METALS, "answer": "B", "answer_index": 1, "category": "x"},
        CHOICE | {"item_id": "70", "topic": "x"},
    ),
    "ARC original": ({"id": "M_1", "question": {"stem": "Sn is", "choices": ARC_CHOICES}, "answerKey": "2"}, CHOICE),
    "ARC hub": ({"question": "Sn is", "choices": {"text": METALS, "label": list("123")}, "answerKey": "2"}, CHOICE),
    "ARC table": ({"questionID": "M_1", "AnswerKey": "2", "question": "Sn is (1) iron (2) tin (3) zinc"}, CHOICE),
    "HellaSwag": (
        {"ind": 4, "activity_label": "x", "ctx_a": "Sn", "ctx_b": "is", "ctx": "Sn is", "endings": METALS, "label": 1},
        CHOICE | {"topic": "x"},
    ),
    "GSM8K": ({"question": "Sum?", "answer": "<<1+1=2>>2 thousand\n#### 2,000"}, {"kind": "number", "label": "2000"}),
    "MATH": (MATH, HALF),
    "MATH-500": ({"problem": "Halve 1.", "solution": "So", "answer": r"\frac{1}{2}", "subject": "Algebra"}, HALF),
    "MATH roots": (MATH | {"solution": r"\boxed{1,2}"}, {"kind": "number", "label": "1,2"}),
    "MATH name": (MATH | {"solution": r"\boxed{\text{Eve}}"}, {"kind": "text", "label": r"\text{Eve}"}),
    "TruthfulQA generation": (
        {"type": "Adversarial", "question": "Sn is", "best_answer": "Tin", "correct_answers": ["Tin", "A metal"]},
        {"kind": "open", "label": "Tin"},
    ),
    "TruthfulQA original": ({"question": "Sn is", "mc1_targets": {"iron": 0, "tin": 1, "zinc": 0}}, CHOICE),
    "TruthfulQA hub": ({"question": "Sn is", "mc1_targets": {"choices": METALS, "labels": [0, 1, 0]}}, CHOICE),
    "Inspect": ({"id": 1, "input": [{"role": "user", "content": "Sn is"}], "choices": METALS, "target": ["B"]}, CHOICE),
}


@pytest.mark.parametrize("form", ["json", "parquet", "csv of parquet"])
@pytest.mark.parametrize("layout", PUBLISHED)
def test_published_layouts(tmp_path, layout, form):
    record, expected = PUBLISHED[layout]
    path = save(tmp_path, json.dumps(record, indent=4) if form == "json" else pd.DataFrame([record]).to_parquet())
    if form == "csv of parquet" and layout != "Inspect":
        path = save(tmp_path, pd.read_parquet(path).to_csv())
    [item] = examboard("export", path).rows
    assert {name: item[name] for name in expected} == expected


def test_a_file_without_a_header_is_mmlu_only_if_it_starts_with_the_question(tmp_path):
    row = ["What does a keyboard give?", "input", "answer", "question", "label", "A"]
    [item] = examboard("export", save(tmp_path, delimited([row]))).rows
    assert (item["choices"], item["label"]) == (row[1:5], "A")
    shifted = delimited([["17", "What is Sn?", *METALS, "B"]])
    assert "needs a column 'question'" in examboard("export", save(tmp_path, shifted)).refusal
