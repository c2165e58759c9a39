"""The public benchmarks, against a plain reading of their original files."""

import csv
import json

import pytest

from examboard.kinds.files import read_items
from examboard.readers.ratings import read_ratings
from examboard.readers.results import read_results
from examboard.readers.topics import read_topics
from readers.kit import DATA, FORMS, delimited, needs_data, save

pytestmark = needs_data


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def records(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def gsm8k():
    path = DATA / "gsm8k/test.jsonl"
    rows = [[each["question"], each["answer"]] for each in records(path)]
    items = [(question, [], answer.split("#### ")[1].replace(",", "")) for question, answer in rows]
    yield path, [["question", "answer"], *rows], items


def mmlu():
    for path in sorted((DATA / "mmlu").glob("*.csv")):
        rows = csv_rows(path)
        yield path, rows, [(row[0], row[1:5], row[5]) for row in rows]


def arc():
    path = DATA / "arc_easy/test.jsonl"
    rows, items = [["id", "question", "choices", "answerKey"]], []
    for each in records(path):
        rows.append([each["id"], each["question"], json.dumps(each["choices"]), each["answerKey"]])
        letter = "ABCDE"[each["choices"]["label"].index(each["answerKey"])]
        items.append((each["question"], each["choices"]["text"], letter))
    yield path, rows, items


def truthfulqa():
    path = DATA / "truthfulqa/TruthfulQA.csv"
    rows = csv_rows(path)
    yield path, rows, [(row[2], [], row[3]) for row in rows[1:]]


@pytest.mark.parametrize(("files", "count"), [(gsm8k, 1319), (mmlu, 1765), (arc, 2376), (truthfulqa, 817)])
def test_a_benchmark_has_its_items_in_each_form(tmp_path, files, count):
    total = 0
    for path, rows, expected in files():
        items = read_items(path).reading.frame.to_dict("records")
        total += len(items)
        assert [(item["question"], item["choices"], item["label"]) for item in items] == [
            (question.strip(), [text.strip() for text in choices], label.strip())
            for question, choices, label in expected
        ]
        for name in ("excel", "windows", "semicolons"):
            assert read_items(save(tmp_path, FORMS[name](rows))).reading.frame.to_dict("records") == items, name
        windows = delimited(rows, ";", lineterminator="\r\n").encode("cp1252", errors="replace")
        in_code_page = read_items(save(tmp_path, windows)).reading.frame
        assert in_code_page.equals(read_items(save(tmp_path, windows.decode("cp1252"))).reading.frame)
    assert total == count


def test_results_ratings_and_topics_give_their_published_figures():
    accuracy = read_results(DATA / "mmlu_pro/results.csv.gz").frame.groupby("model")["score"].mean()
    assert (len(accuracy), round(accuracy.max(), 4)) == (28, 0.6948)
    verdicts = read_results(DATA / "llmbar_natural/verdicts.csv").frame
    assert (len(verdicts), verdicts["winner"].isna().sum()) == (2500, 7)
    ratings = read_ratings(DATA / "summeval/ratings.jsonl.gz").frame
    assert round(ratings.groupby("system")["coherence"].mean()["M11"], 2) == 2.28
    for name, count, roots in (("google_topics_v2", 469, 22), ("iab_content_3_1", 704, 37)):
        paths = read_topics(DATA / f"topics/{name}.csv").frame["path"]
        assert (len(paths), len({path[0] for path in paths})) == (count, roots)
