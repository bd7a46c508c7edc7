import contextlib

import pytest

from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster
from tests.api.agent.conftest import rig  # noqa: F401
from tests.api.controller.rig import NO_PODS, Fleet


@pytest.fixture(scope="package")
def cluster():
    """With the controller manager, for Jobs and quotas."""
    with Cluster(scheduler=True, controller_manager=True) as own:
        install_chart(own, *NO_PODS)
        yield own


@pytest.fixture
def fleet(cluster):
    with contextlib.closing(Fleet(cluster)) as own:
        yield own
