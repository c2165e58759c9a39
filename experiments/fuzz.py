"""Fuzz each parser for a while, and print the seed of each distinct failure, to be kept in tests/test_fuzz.py.

python experiments/fuzz.py [SECONDS EACH] [FIRST SEED]
"""

import sys
import tempfile
import time
import traceback
from itertools import count, takewhile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.fuzzing import PARSERS, try_seed

SECONDS, FIRST = int([*sys.argv, 60][1]), int([*sys.argv, 0, 0][2])

if __name__ == "__main__":
    for name in PARSERS:
        deadline, places, slowest = time.process_time() + SECONDS, set(), (0.0, 0)
        with tempfile.TemporaryDirectory() as folder:
            for seed in takewhile(lambda _, end=deadline: time.process_time() < end, count(FIRST)):
                started = time.process_time()
                try:
                    try_seed(name, seed, Path(folder))
                except Exception as error:
                    frame = [
                        each
                        for each in traceback.extract_tb(error.__traceback__)
                        if "site-packages" not in each.filename
                    ][-1]
                    if (place := f"{Path(frame.filename).name}:{frame.lineno}") not in places:
                        print(f"{name}, seed {seed}, {place}: {error!r:.200}", flush=True)
                    places.add(place)
                slowest = max(slowest, (time.process_time() - started, seed))
        print(f"{name}: {seed - FIRST + 1:,} inputs, {len(places)} failures; slowest (s, seed): {slowest}")
