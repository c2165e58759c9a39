"""A seeded slice of `experiments/fuzz.py`."""

import pytest

from support.fuzzing import try_seed


@pytest.mark.parametrize(
    ("parser", "seeds"), [("answers", 300), ("verdicts", 1000), ("expressions", 1000), ("tables", 100)]
)
def test_no_parser_crashes_on_mutated_input(parser, seeds, tmp_path):
    for seed in range(seeds):
        try_seed(parser, seed, tmp_path)
