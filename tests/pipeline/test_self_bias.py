"""The whole pipeline against simulated models whose self-bias is known."""

from dataclasses import replace

import pytest

from support.endpoint import Endpoint
from support.players import Player
from support.project import Project

FAIR = {
    "ash": Player("ash", 0.6),
    "birch": Player("birch", 0.0, leniency=0.5),
    "cedar": Player("cedar", -0.2, leniency=-0.5),
    "douglas": Player("douglas", -0.8),
}


def sit(folder, players, **settings):
    with Endpoint(players) as endpoint:
        project = Project.bare(folder, endpoint, size=250, followups=False, comparisons=False, **settings)
        return project.build()


def by_model(project, column="score"):
    return project.table("ensemble/leaderboard").set_index("model")[column]


def found(project):
    return project.table("ensemble/bias").query("found")[["model", "role"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    return sit(tmp_path_factory.mktemp("fair"), FAIR)


def test_no_bias_is_reported_when_none_is_planted(fair):
    assert found(fair) == []
    assert fair.table("ensemble/bias")["estimate"].notna().sum() == 8
    assert "favours its family" not in fair.report
    assert by_model(fair, "rank")["ash"] == 1 < by_model(fair, "rank")["douglas"]


def test_planted_bias_is_found_and_removed(fair, tmp_path):
    planted = {
        "douglas": replace(FAIR["douglas"], home_advantage=3),
        "cedar": replace(FAIR["cedar"], self_preference=1.5),
    }
    biased = sit(tmp_path, FAIR | planted)
    assert found(biased) == [["douglas", "generator"], ["cedar", "judge"]]
    assert "favours its family" in biased.report
    assert (by_model(biased, "uniform") - by_model(fair, "uniform"))["douglas"] > 0.1
    assert (by_model(biased) - by_model(fair)).abs().max() < 0.01
    assert (by_model(biased) - by_model(fair, "uniform")).abs().max() < 0.04
