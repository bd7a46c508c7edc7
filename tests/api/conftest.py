from collections.abc import Iterator

import pytest

from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster


@pytest.fixture(scope="session")
def cluster() -> Iterator[Cluster]:
    """One control plane for the whole suite, so each test must remove what it makes and leave the server running."""
    with Cluster(scheduler=True) as shared:
        yield shared


@pytest.fixture(scope="session")
def cluster_with_crds() -> Iterator[Cluster]:
    """The same with the chart installed, for tests that run no agent."""
    with Cluster() as shared:
        install_chart(shared)
        shared.kubectl("wait", "--for=condition=Established", "crds", "--all")
        yield shared
