"""The tables of results."""

from examboard.tables import rules
from examboard.tables.common import ITEM, ITEM_ID, amount, count, difference, rejects, share
from examboard.tables.spec import FLAG, INTEGER, Column, Table
from examboard.vocabulary import Role

RESULTS = (
    rejects("ensemble", "labels/items"),
    Table(
        "ensemble/benchmark",
        "item drawn",
        (ITEM_ID, *ITEM),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES,),
        row_count=lambda _, related: len(related["labels/items"]) - len(related["ensemble/rejects"]),
        reads=("ensemble/rejects",),
        empty_means="no item was drawn",
    ),
    Table(
        "ensemble/leaderboard",
        "candidate, best first",
        (
            Column("model", refers_to="scores/scores"),
            *(share(name) for name in ("score", "low", "high")),
            Column("rank", INTEGER, between=(1, None)),
            Column("family"),
            Column("method", among=("corrected", "silencer", "uniform")),
            share("uniform"),
            share("silencer"),
            *(share(name, optional=True) for name in ("by_rule", "by_judges", "win_rate")),
            *(share(name, optional=True) for name in ("first_round", "followup_given_first", "both_rounds")),
            *(count(name) for name in ("items", "forfeited", "missing")),
            *(amount(name) for name in ("cost", "latency")),
        ),
        key=("model",),
        rules=(rules.INTERVAL_ORDERED,),
        empty_means="no answer has a score",
    ),
    Table(
        "ensemble/pairs",
        "pair, better first",
        (
            Column("a"),
            Column("b"),
            *map(difference, ("difference", "low", "high")),
            Column("separated", FLAG),
        ),
        key=("a", "b"),
        rules=(rules.INTERVAL_ORDERED,),
    ),
    Table(
        "ensemble/bias",
        "generator and judge",
        (
            Column("model"),
            Column("role", among=(Role.GENERATOR, Role.JUDGE)),
            *(difference(name, optional=True) for name in ("estimate", "low", "high")),
            Column("found", FLAG),
        ),
        key=("model", "role"),
        rules=(rules.INTERVAL_ORDERED,),
    ),
    Table(
        "ensemble/weights",
        "bank",
        (Column("generator"), share("weight"), share("silencer"), count("items"), count("drawn")),
        key=("generator",),
        empty_means="there is no bank",
    ),
    Table("ensemble/warnings", "caveat", (Column("warning"),), key=("warning",)),
)
