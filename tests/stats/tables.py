"""Tables of results made by hand, and `examboard rank` on them."""

import io
import json
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
from scipy.special import expit

from support.project import examboard


def exactly(accuracy, items=100):
    """`accuracy[bank][model]`."""
    rows = [
        (f"{bank}{item:03}", model, bank, float(item < round(share * items)))
        for bank, shares in accuracy.items()
        for model, share in shares.items()
        for item in range(items)
    ]
    return pd.DataFrame(rows, columns=["item_id", "model", "generator", "score"])


def judged(names="abc", items=20, seed=0):
    """Everyone writes, sits and judges."""
    random = np.random.default_rng(seed)
    rows = pd.MultiIndex.from_product([list(names), range(items), list(names), list(names)]).to_frame(index=False)
    rows.columns = ["generator", "item_id", "model", "judge"]
    chance = expit(rows["model"].map(dict(zip(names, np.linspace(1, -1, len(names)), strict=True))))
    return rows.assign(item_id=rows["generator"] + rows["item_id"].astype(str), score=random.binomial(4, chance) / 4)


def contests(strength, judges=("x",), items=60, seed=0, edge=lambda rows: 0):
    """Every ordered pair on every item. `edge` adds to the first side's log-odds."""
    rows = pd.MultiIndex.from_product([range(items), judges, strength, strength]).to_frame(index=False)
    rows.columns = ["item_id", "judge", "model_a", "model_b"]
    rows = rows[rows["model_a"] != rows["model_b"]].reset_index(drop=True)
    odds = rows["model_a"].map(strength) - rows["model_b"].map(strength) + edge(rows)
    return rows.assign(winner=np.where(np.random.default_rng(seed).random(len(rows)) < expit(odds), "a", "b"))


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as out:
        assert examboard(*arguments) == 0
    return out.getvalue()


def as_json(*arguments):
    return json.loads(printed(*arguments, "--json"), parse_constant=lambda name: 1 / 0)


class Ranked:
    """What `rank --json` gives. Its text must not hold NaN either."""

    def __init__(self, folder, table, *options, families=None):
        path = table
        if isinstance(table, pd.DataFrame):
            table.to_csv(path := folder / "results.csv", index=False)
        if families:
            pd.DataFrame(families.items(), columns=["model", "family"]).to_csv(folder / "families.csv", index=False)
            options = (*options, "--families", folder / "families.csv")
        self.json, self.text = as_json("rank", path, *options), printed("rank", path, *options)
        assert "nan" not in self.text.lower().split()
        self.models = pd.DataFrame(self.json["models"]).set_index("model")
        self.score, self.weights = self.models["score"].to_dict(), self.json["weights"]
        self.bias = {(row["model"], row["role"]): row for row in self.json["self_bias"]}
        self.found = [key for key, row in self.bias.items() if row["found"]]
        self.warnings = " ".join(self.json["warnings"])
