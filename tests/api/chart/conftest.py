import pytest

from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster


@pytest.fixture(scope="package")
def cluster():
    """Not the shared one, since these tests upgrade and remove the release. Each leaves it installed."""
    with Cluster() as own:
        install_chart(own)
        for name in ("mine", "other"):
            own.add_node(name)
            own.patch(f"/api/v1/nodes/{name}", {"metadata": {"annotations": {"owner": "platform"}}})
        yield own
