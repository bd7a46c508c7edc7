import pytest

from lab.cluster.control_plane import Cluster
from tests.api.chart.rig import install


@pytest.fixture(scope="package")
def cluster():
    """Not the shared one, since these tests upgrade and remove the release. Each leaves it installed."""
    with Cluster() as own:
        install(own)
        for name in ("mine", "other"):
            own.add_node(name)
            own.patch(f"/api/v1/nodes/{name}", {"metadata": {"annotations": {"owner": "platform"}}})
        yield own
