"""How fast a million-row results file loads beside pandas, and what refusing an oversized file costs.

    python experiments/read_speed.py

Each file is read by both in turn, five times; the best time of each counts. pandas is told the separator,
the decimal mark and the rows to skip, which examboard has to find out. Each refusal runs in a new process,
so that its peak memory is its own.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from examboard.readers.results import read_results

MODELS, ITEMS, REPEATS = 50, 20_000, 5

REFUSE = """
import pathlib, re, sys, time
from examboard.errors import InputError
from examboard.kinds.files import read_items
start = time.perf_counter()
try:
    read_items(pathlib.Path(sys.argv[1]))
except InputError as error:
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]) / 1024
    print(f"{time.perf_counter() - start:5.2f} s {peak:4.0f} MB  {str(error).partition(': ')[2][:50]}")
else:
    sys.exit("The file was not refused.")
"""


def results_files(folder: Path) -> Iterator[tuple[Path, Callable[[], pd.DataFrame]]]:
    random = np.random.default_rng(0)
    flags = pd.DataFrame(
        {
            "item_id": np.repeat([f"item-{n:06d}" for n in range(ITEMS)], MODELS),
            "model": np.tile([f"model-{n:02d}" for n in range(MODELS)], ITEMS),
            "score": random.integers(0, 2, ITEMS * MODELS),
        }
    )
    scores = flags.assign(
        score=random.random(len(flags)).round(4),
        generator=np.repeat([f"model-{n % 7:02d}" for n in range(ITEMS)], MODELS),
        length=random.integers(10, 3000, len(flags)),
    )
    forms = [
        ("flags.csv", flags, {}, {}),
        ("flags.csv.gz", flags, {}, {}),
        ("number-ids.csv", flags.assign(item_id=np.repeat(range(ITEMS), MODELS)), {}, {}),
        ("true-false.csv", flags.astype({"score": bool}), {}, {}),
        ("scores.csv", scores, {}, {}),
        ("quoted.csv", scores, {"quoting": 1}, {}),
        (
            "german-excel.csv",
            scores,
            {"lineterminator": "\r\n"},
            {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"},
        ),
    ]
    for name, frame, writing, dialect in forms:
        frame.to_csv(folder / name, index=False, **writing, **dialect)
        yield folder / name, partial(pd.read_csv, folder / name, **dialect)
    untidy = folder / "title-and-footer.csv"
    untidy.write_text(f"Results\n\n{(folder / 'scores.csv').read_text()}  \nTotal\n")
    yield untidy, partial(pd.read_csv, untidy, skiprows=2)


def oversized_files(folder: Path) -> Iterator[Path]:
    (path := folder / "2-million-items.csv").write_bytes(b"question,label\n" + b"What is it?,4\n" * 2_000_000)
    yield path
    (path := folder / "2-million-items.jsonl").write_bytes(b'{"question": "Why?"}\n' * 2_000_000)
    yield path
    (path := folder / "200-mb-cell.csv").write_bytes(b"question,label\n" + b"x" * 200_000_000 + b",4\n")
    yield path
    # Gzip declares its size only for the last part of a joined file, so the second has to be counted.
    rows = (b"x" * 9_997 + b",4\n") * 10_000
    with gzip.open(path := folder / "2.1-gb.csv.gz", "wb", compresslevel=1) as packed:
        packed.writelines([b"question,label\n", *[rows] * 21])
    yield path
    (joined := folder / "2.1-gb-joined.csv.gz").write_bytes(path.read_bytes() + gzip.compress(b"x,4\n"))
    yield joined


def seconds(read: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    read()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'file':22} {'examboard':>10} {'pandas':>8} {'wall ratio':>11} {'CPU ratio':>10}")
        for path, peer in results_files(Path(folder)):
            assert np.isclose(read_results(path).frame["score"].sum(), peer()["score"].sum())
            runs = [(seconds(partial(read_results, path)), seconds(peer)) for _ in range(REPEATS)]
            ours, theirs = np.min(runs, axis=0)
            wall, cpu = ours / theirs
            print(f"{path.name:22} {ours[0]:8.2f} s {theirs[0]:6.2f} s {wall:11.2f} {cpu:10.2f}", flush=True)
        if sys.platform == "linux":
            print("\nRefusals: time, and peak memory with the libraries loaded")
            for path in oversized_files(Path(folder)):
                print(f"{path.name:22}", end=" ", flush=True)
                subprocess.run([sys.executable, "-c", REFUSE, path], check=True)


if __name__ == "__main__":
    main()
