"""The public Python API, which every later release must keep."""

import asyncio
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import examboard
from stats.item_kit import long, sit
from stats.tables import judged


def test_ask_then_rank_inside_a_running_event_loop(endpoint, tmp_path):
    items = pd.DataFrame(
        {"question": ["What is 2 + 2?", "What is half of 1?"], "label": ["4", r"\frac{1}{2}"], "kind": "number"}
    )

    async def in_a_notebook():
        return examboard.ask(items, ["ash", "birch"], base_url=endpoint.url, cache=tmp_path)

    graded = asyncio.run(in_a_notebook())
    assert graded["score"].tolist() == [1, 1, 0, 0]
    assert examboard.rank(graded).leaderboard["score"].tolist() == [0.5, 0.5]


def test_each_function_takes_and_gives_data_frames():
    ranking = examboard.rank(judged("abcd"), families={"a": "x", "b": "x"}, method="silencer")
    assert list(ranking.leaderboard["family"]) == ["x", "x", "c", "d"]
    assert examboard.grade(pd.DataFrame({"reply": ["It is 1,450."], "label": [1450]}))["score"].tolist() == [1]
    ratings = pd.DataFrame({"id": range(4), "overall": [1, 2, 3, 5]})
    assert examboard.agreement(ratings, ratings)["kendall"].tolist() == [1]
    scores = long(sit(np.linspace(-1, 1, 8), 50, np.random.default_rng(0)))
    assert len(examboard.analyse_items(scores)) == 50
    assert not examboard.contamination(scores, scores)["suspicious"].any()


def test_bad_input_is_an_input_error():
    with pytest.raises(examboard.InputError, match=r"The DataFrame.*needs a column 'model'"):
        examboard.rank(pd.DataFrame({"item_id": [1], "score": [1]}))


def test_help_imports_nothing_heavy():
    script = "import sys, examboard.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "numpy", "pydantic", "dvc", "prefect"} & set(loaded)


def test_a_missing_extra_is_named(project, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    project.set(dask="tcp://127.0.0.1:1")
    assert project.stage("topics") == 2
    assert "needs the `dask` extra" in capsys.readouterr().err
