from functools import partial

import pytest

from stats.tables import Ranked


@pytest.fixture
def rank(tmp_path):
    return partial(Ranked, tmp_path)
