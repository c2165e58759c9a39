"""AutoCalibrate against a judge with a hidden standard, and against one that ignores criteria. Simulated.

python experiments/calibration.py [SEEDS]
"""

import asyncio
import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from examboard.gateway.calls import Reply
from examboard.graders.judges.autocalibrate import Rated, calibrate_rubric, gold_set
from examboard.graders.judges.rubric import Aspect
from examboard.vocabulary import Status
from support import standard

RATINGS = 100


class Direct:
    """Stands where the gateway would, without HTTP."""

    calls_made = calls_recalled = 0

    def __init__(self, heeds):
        self.heeds = heeds

    async def ask(self, _, request):
        self.calls_made += 1
        call = SimpleNamespace(
            purpose=request.purpose, messages=request.messages, prompt=request.messages[-1]["content"]
        )
        return Reply(Status.ANSWERED, standard.judge(call, self.heeds))

    def map(self, _, job, inputs):
        async def in_turn():
            return [await job(each) for each in inputs]

        return asyncio.run(in_turn())


def trial(heeds, seed, drafts):
    gold = gold_set(
        Rated(str(row.group), row.source, row.output, row.overall)
        for row in standard.ratings(RATINGS, seed).itertuples()
    )
    with redirect_stderr(StringIO()):
        _, [found] = calibrate_rubric(
            Direct(heeds), "judge", [Aspect("overall", 1, 5, "Quality.")], {"overall": gold}, drafts=drafts, brief=False
        )
    kept = found.after if found.adopted else found.before
    return {
        "adopted": found.adopted,
        "before": found.before,
        "after": kept,
        "share of all calls": found.calls / (found.drafts * RATINGS),
    }


if __name__ == "__main__":
    seeds = int([*sys.argv, 200][1])
    cases = {"hidden standard": True, "ignores criteria": False}
    print(
        pd.DataFrame(
            {
                name: pd.DataFrame(trial(heeds, seed, 60) for seed in range(seeds)).mean()
                for name, heeds in cases.items()
            }
        ).T.round(3)
    )
