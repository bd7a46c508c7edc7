from collections.abc import Iterator

import pytest

from lab.cluster import Cluster


@pytest.fixture(scope="session")
def cluster() -> Iterator[Cluster]:
    """One control plane for the whole suite, so each test must remove what it makes and leave the server running."""
    with Cluster(scheduler=True) as shared:
        yield shared
