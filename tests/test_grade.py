"""`examboard grade`."""

import json

import pandas as pd
import pytest

from readers.kit import DATA, FORMS, examboard, json_lines, needs_data, save


def grade(folder, content, *options):
    path = content if not isinstance(content, str | bytes) else save(folder, content, "replies.csv")
    outcome = examboard("grade", path, "--out", folder / "out.jsonl", *options)
    assert outcome.code == 0, outcome.err
    return outcome, [json.loads(line) for line in (folder / "out.jsonl").read_bytes().splitlines()]


def fields(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize("form", ["excel", "windows", "semicolons"])
def test_each_reply_gets_a_row_and_keeps_its_other_columns(tmp_path, form):
    rows = [
        ["ID", "Model", "Question", "Options", "Gold", "Response", "batch"],
        ["1", "a", "Sn?", "iron|tin", "tin", "The answer is (B).", "007"],
        ["2", "a", "Sum?", "", "8", "The answer is 48", "007"],
        ["1", "b", "Sn?", "iron|tin", "tin", "", "N/A"],
        ["3", "b", "Why?", "", "", "Because.", "N/A"],
    ]
    outcome, graded = grade(tmp_path, FORMS[form](rows))
    assert list(graded[0])[:7] == ["item_id", "model", "reply", "extracted", "status", "score", "unsettled"]
    assert fields(graded, "item_id", "model", "extracted", "status", "score", "Gold", "batch") == [
        ("1", "a", "B", "graded", 1, "tin", "007"),
        ("2", "a", "48", "graded", 0, 8 if form == "excel" else "8", "007"),
        ("1", "b", None, "empty", 0, "tin", "N/A"),
        ("3", "b", None, "not_applicable", None, "", "N/A"),
    ]
    assert [line.split()[:2] for line in outcome.out.splitlines()[1:]] == [["a", "0.500"], ["b", "0.000"]]
    assert "need a judge" in outcome.err


def test_a_failure_is_never_a_score(tmp_path):
    replies = [{"reply": None}, {"reply": "", "status": "filtered"}, {"reply": "Answer: 4", "status": "truncated"}]
    _, graded = grade(tmp_path, json_lines([{"label": 4, **reply} for reply in replies]))
    assert fields(graded, "status", "score") == [("failed", None), ("filtered", None), ("truncated", 0)]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_grading_again_gives_the_same_and_keeps_the_earlier_scores(tmp_path, extension):
    replies = [{"label": "3.142", "reply": reply, "meta": {"n": 1}} for reply in ("=3.142", None, "-1")]
    _, first = grade(tmp_path, json_lines(replies))
    earlier = tmp_path / f"earlier.{extension}"
    examboard("grade", tmp_path / "replies.csv", "--out", earlier)
    _, second = grade(tmp_path, earlier)
    compared = ("item_id", "model", "label", "status", "score")
    assert fields(second, *compared) == fields(first, *compared)
    assert [row["recorded_status"] for row in second] == [row["status"] for row in first]
    assert float(second[2]["recorded_score"]) == 0


def test_answer_is_the_label_beside_a_reply_and_the_reply_beside_a_label(tmp_path):
    for header in ("answer,reply", "label,answer"):
        _, graded = grade(tmp_path, f"{header}\n4,It is 4.\n")
        assert fields(graded, "model", "label", "reply", "score") == [("replies", "4", "It is 4.", 1)]


def test_letters_are_graded_without_their_options(tmp_path):
    for text in ("label,reply\nC,The answer is (C).\n", "choices,label,reply\n,C,The answer is (C).\n"):
        assert fields(grade(tmp_path, text)[1], "kind", "score") == [("choice", 1)]


def test_without_ids_the_same_question_is_the_same_item(tmp_path):
    _, graded = grade(tmp_path, "model,question,label,reply\na,Why?,4,4\na,How?,4,4\nb,Why?,4,5\n")
    assert graded[0]["item_id"] == graded[2]["item_id"] != graded[1]["item_id"]


def test_the_language_decides_what_a_separator_means(tmp_path):
    text = "label;reply\n1450;1.450\n"
    assert [grade(tmp_path, text, "--language", code)[1][0]["score"] for code in ("de", "en")] == [1, 0]
    assert grade(tmp_path, "label;reply\n1.450;1450\n", "--language", "pt-BR")[1][0]["score"] == 1


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("question,label\nWhy?,4\n", [], "needs a column 'reply'"),
        ("question,reply\nWhy?,4\n", [], "needs a column 'label'"),
        ("question,answer\nWhy?,4\n", [], "needs a column"),
        ("model,label,reply\na,4,4\n,4,4\n", [], "row 3: the model is blank"),
        ("label,reply\n4,4\n", ["--language", "Klingon"], "not a language code"),
    ],
)
def test_bad_input_leaves_an_earlier_output_alone(tmp_path, content, options, cause):
    out = save(tmp_path, "good", "out.csv")
    assert cause in examboard("grade", save(tmp_path, content), "--out", out, *options).refusal
    assert out.read_text() == "good"


def test_the_replies_are_never_overwritten(tmp_path):
    replies = save(tmp_path, "label,reply\n4,4\n")
    assert "would be lost" in examboard("grade", replies, "--out", replies).refusal


@needs_data
@pytest.mark.parametrize(
    ("name", "count", "ours", "recorded"),
    [("gsm8k/results.jsonl.gz", 5276, "score", "correct"), ("mmlu_pro/replies.jsonl", 1820, "extracted", "pred")],
)
def test_recorded_replies_agree_with_their_authors_reading(tmp_path, name, count, ours, recorded):
    graded = pd.DataFrame(grade(tmp_path, DATA / name)[1])
    stated = graded[(graded["status"] == "graded") & (graded[recorded].fillna("") != "")]
    assert len(graded) == count
    assert len(stated) > 0.8 * count
    assert (stated[ours] == stated[recorded]).mean() >= 0.99
