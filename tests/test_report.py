"""The report in a real browser, with the network off."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from examboard.analysis.ranking import rank
from examboard.pipeline.context import Run
from examboard.pipeline.declarations import STAGES
from examboard.report.page import render_run
from examboard.settings.loading import load_settings
from examboard.stages.report import record_of
from examboard.tables import parquet
from examboard.tables.catalogue import TABLES
from stats.tables import contests, judged
from support.project import Project, entry, examboard

HOSTILE = """=1+1 </script><img src=x onerror="document.title='run'"> {{ 7 * 7 }} <!-- '\\"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("no Chromium or Chrome is on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    problems, context = [], browser.new_context(offline=True, viewport={"width": 390, "height": 800})

    def opened(path):
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on(
            "request",
            lambda request: request.url.startswith(("file:", "data:", "blob:")) or problems.append(request.url),
        )
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]", timeout=120_000)
        assert page.locator(".chart svg").count() == page.locator(".chart").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert not {"nan", "NaN", "None", "undefined", "null"} & set(page.inner_text("main").split())
        return page

    yield opened
    context.close()
    assert problems == []


def sections(page):
    return page.locator("section").evaluate_all("all => all.map(section => section.id)")


def test_search_and_filters_by_keyboard(finished, visit):
    page, items = visit(finished.folder / "data/report/index.html"), finished.table("labels/items")
    assert sections(page) == [
        "leaderboard",
        "bias",
        "pairs",
        "price",
        "topics",
        "followups",
        "judges",
        "funnel",
        "quality",
        "items",
        "lineage",
    ]
    page.get_by_role("combobox", name="Kind").select_option("number")
    assert page.inner_text("#found") == "3 of 15 items"
    wanted = items[items["kind"] == "number"].iloc[1]
    page.get_by_label("Search").fill(wanted["item_id"].upper())
    page.locator("#list summary").press("Enter")
    page.wait_for_selector("#list .answer")
    assert page.locator("#list .answer").count() == 3
    assert wanted["draft_question"] in page.inner_text("#list")


def test_hostile_text_stays_text_and_questions_can_be_left_out(tmp_path, endpoint, visit):
    def reply(call):
        if call.model == "ash" and not call.purpose:
            return f"{HOSTILE}\n{endpoint.players['ash'].reply(None, call.messages)}"

    endpoint.intercept = reply
    models = {HOSTILE if name == "ash" else name: entry(endpoint, name) for name in endpoint.players}
    (tmp_path / "own.csv").write_text(
        pd.DataFrame({"question": [HOSTILE], "label": ["x"], "topic": [HOSTILE]}).to_csv(index=False)
    )
    project = Project.bare(tmp_path, endpoint, subject=HOSTILE, models=models, sources={"items": "own.csv"})
    # Playwright runs an event loop in this thread.
    apart = ThreadPoolExecutor(1)
    apart.submit(project.build).result()
    page = visit(tmp_path / "data/report/index.html")
    page.get_by_role("combobox", name="Generator").select_option("(your own)")
    page.click("#list summary")
    page.wait_for_selector("#list .answer")
    assert page.inner_text("#list").count(HOSTILE) == 4
    assert (page.text_content("h1"), page.locator("img").count()) == (HOSTILE, 0)
    project.set(report={"questions": False})
    assert "specimen" in project.report
    assert "specimen" not in apart.submit(project.build, since="report").result().report
    assert "items" not in sections(visit(tmp_path / "data/report/index.html"))


def test_twenty_models_and_five_thousand_items(finished, tmp_path, visit):
    folder, random = finished.folder, np.random.default_rng(0)
    record = record_of(
        Run(STAGES["report"], folder.joinpath, load_settings(folder), lambda name: parquet.read(TABLES[name], folder))
    )
    items = (
        record.tables["labels/items"]
        .sample(5000, replace=True, random_state=0)
        .assign(item_id=[f"id{n:04}" for n in range(5000)])
    )
    words = np.array(["".join(random.choice(list("etaoinshrdlu"), 6)) for _ in range(3000)])
    scores = items[["item_id", "generator", "topic"]].merge(
        pd.DataFrame({"model": [f"model {n}" for n in range(20)]}), how="cross"
    )
    scores = scores.assign(
        score=(random.random(100_000) < np.tile(np.linspace(0.3, 0.9, 20), 5000)) * 1.0, judge=None, status="graded"
    )
    replies = [" ".join(row) for row in random.choice(words, (100_000, 90)).tolist()]
    ranking = rank(scores, {})
    board = ranking.leaderboard.reindex(columns=record.tables["ensemble/leaderboard"].columns)
    large = {
        "labels/items": items,
        "scores/scores": scores,
        "answers/answers": scores.assign(reply=replies),
        "ensemble/leaderboard": board,
    }
    large |= {f"ensemble/{name}": getattr(ranking, name) for name in ("pairs", "breakdown")}
    (path := tmp_path / "large.html").write_text(
        render_run(replace(record, tables=record.tables | large)), encoding="utf-8"
    )
    assert path.stat().st_size < 25e6
    page = visit(path)
    page.get_by_label("Search").fill("id499")
    assert page.inner_text("#found") == "10 of 5,000 items"


@pytest.mark.parametrize(
    "results", [judged().eval("score = 1 + 4 * score"), contests({"a": 1, "b": 0, "c": -1}, list("abc"))]
)
def test_rank_writes_the_sections_that_it_has_data_for(tmp_path, visit, results):
    results.to_csv(tmp_path / "results.csv", index=False)
    assert examboard("rank", tmp_path / "results.csv", "--report", tmp_path / "report.html") == 0
    assert sections(visit(tmp_path / "report.html")) == [
        "leaderboard",
        "bias",
        "pairs",
        *["judges"] * ("winner" in results),
    ]


def test_the_demo(tmp_path, visit):
    assert examboard("demo", "--out", tmp_path / "demo.html") == 0
    assert "reference" in sections(visit(tmp_path / "demo.html"))
