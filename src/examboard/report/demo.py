"""The real study that ships with examboard. `experiments/study.py` writes its files."""

import json
from pathlib import Path

import pandas as pd

from examboard.report.record import RunRecord

FOLDER = Path(__file__).parent / "study"


def recorded_study() -> RunRecord:
    about = json.loads((FOLDER / "about.json").read_bytes())
    tables = {path.stem.replace(".", "/"): pd.read_parquet(path) for path in FOLDER.glob("*.parquet")}
    return RunRecord(about["subject"], about["models"], tables)
