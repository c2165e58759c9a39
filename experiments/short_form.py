"""How well a short form places a model whose family it never saw, beside a random sample. Replayed, from MMLU-Pro.

EXAMBOARD_DATA=FOLDER python experiments/short_form.py
"""

import numpy as np
import pandas as pd
from panels import long, mmlu_pro

from examboard.analysis.short_form import ShortForm

WIDE, SUBJECTS, FAMILIES = mmlu_pro()


def placed(size: int, most_models: int):
    random = np.random.default_rng(0)
    for family in sorted(set(FAMILIES.values())):
        others = random.permutation([model for model in WIDE if FAMILIES[model] != family])[:most_models]
        form = ShortForm(long(WIDE[others], SUBJECTS), size)
        for model in (model for model in WIDE if FAMILIES[model] == family):
            scores, truth = WIDE[model], WIDE[model].mean()
            found = form.place(scores[form.items])
            yield {
                "error": abs(found.score - truth),
                "covered": found.low <= truth <= found.high,
                "half width": (found.high - found.low) / 2,
                "random items": np.abs(random.choice(scores, (500, size)).mean(axis=1) - truth).mean(),
            }


if __name__ == "__main__":
    cases = ((100, 28), (50, 28), (200, 28), (100, 12), (100, 5))
    table = {case: pd.DataFrame(placed(*case), dtype=float).mean() for case in cases}
    print((100 * pd.DataFrame(table).T).round(1).rename_axis(["items", "most models"]).to_string())
