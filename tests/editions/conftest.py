import pytest

from editions.kit import Lineage


@pytest.fixture(scope="session")
def lineage(tmp_path_factory, shared_endpoint):
    """Three editions from documents and corrections, to read but never to change."""
    return Lineage(tmp_path_factory.mktemp("lineage"), shared_endpoint)
