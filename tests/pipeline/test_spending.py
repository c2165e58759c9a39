"""`examboard check`, prices and the budget."""

import re
import shutil
from contextlib import chdir

import pytest

from examboard.gateway.calls import Reply
from examboard.gateway.prices import PriceList
from examboard.pipeline.declarations import STAGES
from examboard.settings.model import Model
from examboard.vocabulary import Status
from support.endpoint import RESET, completion, error
from support.project import PANEL, examboard

PRICE = {"input": 20, "output": 100}


def priced(project, **settings):
    for slug in PANEL:
        project.set_model(slug, price=PRICE, max_tokens=200)
    project.set(**settings)
    return project


def billed(endpoint):
    return (
        sum(u["prompt_tokens"] * PRICE["input"] + u["completion_tokens"] * PRICE["output"] for u in endpoint.usage)
        / 1e6
    )


def check(project, capsys, *options, exit_code=0):
    capsys.readouterr()
    with chdir(project.folder):
        assert examboard("check", *options) == exit_code
    return "".join(capsys.readouterr())


def total(printed):
    calls, price = re.search(r"^all +([\d,]+) +[\d,]+ +\$?(\S+)", printed, re.MULTILINE).groups()
    return int(calls.replace(",", "")), price


def stops_at(project):
    return next((name for name in STAGES if project.stage(name)), None)


def test_check_names_the_panel_probes_it_and_never_calls_an_unknown_price_zero(project, endpoint, capsys):
    project.set_model("ash", price=PRICE)
    printed = check(project, capsys)
    assert sorted(call.model for call in endpoint.calls) == sorted(PANEL)
    assert re.search(r"birch +birch +generator, candidate, judge +127.0.0.1", printed)
    assert "will receive your subject" in printed
    assert re.search(r"answers +ash +15 +[\d,]+ +\$0\.\d+", printed)
    assert total(printed)[1] == "unknown"
    assert not (project.folder / "data").exists()


def test_check_tells_every_models_problem_at_once(project, capsys):
    project.set_model("ash", api_key_env="ASH_KEY")
    project.set_model("birch", model="brich")
    printed = check(project, capsys, "--pilot", 3, exit_code=2)
    assert "ASH_KEY is not set" in printed
    assert "brich does not exist" in printed


@pytest.mark.parametrize(("seed", "size"), [(0, 100), (1, 60)])
def test_a_pilot_prices_the_run_within_a_fifth_and_its_calls_are_reused(project, endpoint, capsys, seed, size):
    printed = check(priced(project, size=size, seed=seed, budget=50), capsys, "--pilot", 12)
    assert len(re.findall(r"^\d+\. \[", printed, re.MULTILINE)) == 12
    assert re.search(
        r"largest size within the budget is [\d,]+, which could detect a gap of about \d+", " ".join(printed.split())
    )
    in_pilot = len(endpoint.calls) - len(PANEL)
    endpoint.calls.clear()
    endpoint.usage.clear()
    project.build("audit")
    calls, price = total(printed)
    assert float(price) == pytest.approx(billed(endpoint), rel=0.2)
    assert calls == pytest.approx(len(endpoint.calls), rel=0.2)
    recorded = sum(project.table(f"{s.name}/calls")["call_id"].nunique() for s in STAGES.values() if s.calls)
    assert in_pilot + len(endpoint.calls) == recorded
    assert "Every call is cached" in check(project, capsys)


def test_the_estimate_for_a_new_candidate_leaves_out_what_is_cached(built, capsys):
    built.set_model("twin", **built.settings["models"]["ash"] | {"revision": "2", "roles": ["candidate"]})
    printed = check(built, capsys)
    assert re.findall(r"^answers +(\w+) +(\d+)", printed, re.MULTILINE) == [("twin", "15")]
    assert not re.search(r"^(topics|questions|paraphrase|labels) ", printed, re.MULTILINE)


def test_a_budget_holds_across_stages_restarts_and_a_lost_cache_and_raising_it_resumes(project, endpoint, capsys):
    assert stops_at(priced(project, budget=0.7)) not in ("topics", None)
    assert re.search(r"The budget of \$0.70 is reached.*\n.*About \$\S+ is left to pay", capsys.readouterr().err)
    assert 0.6 < billed(endpoint) <= 0.7
    (project.folder / ".examboard/replies.sqlite").write_bytes(b"damaged" * 99)
    assert stops_at(project)
    assert billed(endpoint) <= 0.7
    project.set(budget=10)
    board = project.build().table("ensemble/leaderboard").set_index("model")
    answers = project.table("answers/calls").query("model == 'ash'")
    assert board.at["ash", "cost"] == pytest.approx(
        (answers["prompt_tokens"] * 20 + answers["completion_tokens"] * 100).sum() / 1e6
    )
    assert board.at["ash", "latency"] == answers["latency"].median()


def test_a_clone_counts_the_recorded_calls_and_is_told_how_to_finish_without_the_extras(project, endpoint, capsys):
    priced(project).build("scores")
    shutil.rmtree(project.folder / ".examboard")
    project.set(budget=billed(endpoint) + 0.001)
    endpoint.calls.clear()
    assert stops_at(project) == "followups"
    assert "set `comparisons: false` and `followups: false`" in capsys.readouterr().err
    project.set(followups=False, comparisons=False)
    assert stops_at(project) is None
    assert not endpoint.calls


@pytest.mark.usefixtures("quick_retries")
@pytest.mark.parametrize(("fault", "counts"), [(RESET, True), (error(500, "Oops"), False)])
def test_a_reply_that_may_have_been_billed_counts_at_its_worst(project, endpoint, capsys, fault, counts):
    endpoint.intercept = lambda call: fault
    assert priced(project, budget=0.2).stage("topics") == 1
    assert ("budget of $0.20 is reached" in capsys.readouterr().err) == counts


def test_billing_beyond_the_caps_is_reported(project, endpoint, capsys):
    usage = {"prompt_tokens": 10, "completion_tokens": 5000}
    endpoint.intercept = lambda call: completion('{"topics": ["rocks"]}', usage=usage)
    assert priced(project, budget=0.2).stage("topics") == 1
    assert "beyond the caps" in capsys.readouterr().err
    assert len(endpoint.calls) == 3


@pytest.mark.parametrize("stage", ["stamp", "topics"])
def test_a_budget_with_an_unknown_price_is_refused(project, endpoint, capsys, stage):
    project.set(budget=5)
    project.set_model("ash", price=0)
    assert project.stage(stage) == 2
    assert "no price is known for birch, cedar" in capsys.readouterr().err
    assert not endpoint.calls


def test_a_change_that_rewrites_paid_items_says_so_with_the_price(built, capsys):
    priced(built, size=20).build("labels")
    assert "rewrites" not in capsys.readouterr().err
    built.set(subject="rocks")
    assert re.search(r"rewrites items: \d+ calls.*price of the new run: \$\d", check(built, capsys))
    assert built.stage("topics") == 0
    assert capsys.readouterr().err.startswith("This change rewrites items")


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        (None, None),
        ({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 150}, 100 * 2 + 50 * 10),
        (
            {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 60}},
            40 * 2 + 60 + 100,
        ),
        ({"prompt_tokens": 0, "completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 8}}, 100),
        ({"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.5}, 500_000),
    ],
)
def test_usage_is_priced_once_in_each_of_its_forms(built, endpoint, usage, cost):
    endpoint.intercept = lambda call: completion("Answer: 1", usage=usage)
    built.set_model("ash", revision="2", price={"input": 2, "output": 10, "cached_input": 1})
    assert built.stage("answers") == 0
    costs = built.table("answers/calls").query("model == 'ash'")["cost"] * 1e6
    assert costs.isna().all() if cost is None else list(costs) == pytest.approx([cost] * 15)


def test_listed_prices_hold_only_at_their_own_provider():
    reply = Reply(Status.ANSWERED, prompt_tokens=1000, completion_tokens=10)
    assert PriceList(Model(model="gpt-4o-mini")).of_reply(reply) == pytest.approx(1000 * 0.15e-6 + 10 * 0.6e-6)
    assert not PriceList(Model(model="gpt-4o-mini", base_url="https://proxy.invalid/v1")).known
    assert not PriceList(Model(model="unheard-of")).known
