"""Scores, verdicts, families, ratings and topics."""

import math
import re

import pytest

from examboard.errors import InputError
from examboard.readers.ratings import aspects, read_ratings
from examboard.readers.results import read_families, read_results
from examboard.readers.topics import read_topics
from readers.kit import FORMS, delimited, json_lines, save, workbook


def scores(folder, values, separator=","):
    rows = [["question_id", "model", "correct"], *([n, "m", value] for n, value in enumerate(values))]
    return read_results(save(folder, delimited(rows, separator)))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_scores(tmp_path, form):
    rows = [["Question ID", "Model", "Score"], ["007", "4.10", "1"], ["NA", "None", "0.5"]]
    assert read_results(save(tmp_path, FORMS[form](rows))).frame.to_dict("list") == {
        "item_id": ["007", "NA"],
        "model": ["4.10", "None"],
        "score": [1, 0.5],
    }


@pytest.mark.parametrize(
    ("separator", "values", "expected"),
    [
        (";", ["0,5", "3,667", "1"], [0.5, 3.667, 1]),
        (";", ["1.234,5", "1.234", "1\xa0234,5"], [1234.5, 1234, 1234.5]),
        (";", ["3.667", "1"], [3.667, 1]),
        ("\t", ["0,5", "3,667"], [0.5, 3.667]),
        (",", ["1,234.5", "1,234", "1e-2", "−1", "８"], [1234.5, 1234, 0.01, -1, 8]),
        (",", ["TRUE", "false", "Yes", "incorrect", "85%"], [1, 0, 1, 0, 0.85]),
        (",", ["", "n/a", "NaN", "0"], [math.nan, math.nan, math.nan, 0]),
    ],
)
def test_scores_are_read_as_typed(tmp_path, separator, values, expected):
    assert scores(tmp_path, values, separator).frame["score"].tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("about 3", "is not a number"),
        ("#DIV/0!", "is not a number"),
        ("inf", "is infinite"),
        ("1,234", "could be 1234 or 1.234"),
    ],
)
def test_a_doubtful_score_is_refused(tmp_path, value, cause):
    with pytest.raises(InputError, match=f"row 3: .*{re.escape(cause)}"):
        scores(tmp_path, ["1", value])


def test_stored_numbers_keep_every_digit(tmp_path):
    records = [{"item_id": n, "model": "m", "score": v} for n, v in enumerate([11 / 3, 1.234, True, "2,5", None])]
    for content in (json_lines(records), workbook([list(records[0]), *(list(r.values()) for r in records)])):
        read = read_results(save(tmp_path, content)).frame["score"].tolist()
        assert read == pytest.approx([11 / 3, 1.234, 1, 2.5, math.nan], abs=1e-15, nan_ok=True)


def test_totals_are_skipped_and_spellings_joined_with_a_note(tmp_path):
    text = "item_id,model,judge,score,correct\n1,gpt,gpt,1,0\n2,GPT,,2,0\nTotal,,,3,0\n"
    reading = read_results(save(tmp_path, text))
    assert reading.frame[["model", "score"]].to_dict("list") == {"model": ["gpt", "gpt"], "score": [1, 2]}
    assert [note[:20] for note in reading.notes] == ["row 4: this was take", "row 3: 'GPT' was rea"]


def test_too_many_models_are_refused(tmp_path):
    rows = [["item_id", "model", "score"], *([1, f"m{n}", 1] for n in range(201))]
    assert len(read_results(save(tmp_path, delimited(rows[:-1]))).frame) == 200
    with pytest.raises(InputError, match="201 models, over the limit of 200"):
        read_results(save(tmp_path, delimited(rows)))


def test_a_winner_is_a_side_a_name_a_tie_or_nothing(tmp_path):
    rows = [["question_id", "model_a", "model_b", "winner", "len_a"]]
    rows += [[1, "x", "y", winner, "1.579"] for winner in ("A", "model_b", "tie (bothbad)", "y", "")]
    verdicts = read_results(save(tmp_path, delimited(rows, ";"))).frame
    assert verdicts["winner"].fillna("none").tolist() == ["a", "b", "tie", "b", "none"]
    assert set(verdicts["len_a"]) == {1579}
    with pytest.raises(InputError, match="row 7: the winner '-1'"):
        read_results(save(tmp_path, delimited([*rows, [1, "x", "y", "-1", "1"]])))


def test_a_model_has_one_family(tmp_path):
    text = "Model;Family\na;x\nb;x\na;x\n"
    assert read_families(save(tmp_path, text)).frame.to_dict("list") == {"model": ["a", "b"], "family": ["x", "x"]}
    with pytest.raises(InputError, match=r"row 5: .* another family"):
        read_families(save(tmp_path, f"{text}b;y\n"))


def test_the_aspects_of_ratings_are_the_columns_of_numbers(tmp_path):
    text = "ID;Group;System;Output;Coherence;Word Choice;length;remark\n01;7;1;Fine.;3,5;4;80;ok\n02;7;2;No.;;2;9;\n"
    ratings = read_ratings(save(tmp_path, text)).frame
    assert aspects(ratings) == ["coherence", "word_choice"]
    assert ratings.iloc[0][["id", "group", "system", "coherence"]].tolist() == ["01", "7", "1", 3.5]


@pytest.mark.parametrize(
    "content",
    [
        'id,path\n1,/Science\n2,"/Science/Waves, light"\n',
        "id;parent;name\n2;;Science\n5;2;Waves, light\n",
        "Tier 1\tTier 2\nScience\t\nScience\tWaves, light\n",
        "Science\nScience > Waves, light\nScience\n",
        "- Science\n- Science > Waves, light\n",
        '["Science", "Science > Waves, light"]',
    ],
)
def test_topics_have_a_path_from_their_root(tmp_path, content):
    assert read_topics(save(tmp_path, content)).frame.to_dict("list") == {
        "topic": ["Science", "Waves, light"],
        "path": [["Science"], ["Science", "Waves, light"]],
    }


def test_a_loop_of_parents_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2: .* leads to no root"):
        read_topics(save(tmp_path, "id,parent,name\n1,2,a\n2,1,b\n"))
