import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from lab.cluster.fault_proxy import FaultProxy
from lab.guest.cluster import cluster_with_chart
from lab.host.cgroups import scratch_cgroup
from lab.objects.api import PODS, POLICIES
from tests.api.agent.rig import NodeRig


@pytest.fixture(scope="package")
def cluster():
    """Not the shared one, since these tests restart it and need the chart."""
    with cluster_with_chart(scheduler=True) as own:
        yield own


def clear(cluster, node):
    cluster.start()
    for collection in (POLICIES, PODS, "/apis/policy/v1/namespaces/default/poddisruptionbudgets"):
        cluster.delete(collection, grace=0)
    cluster.delete(f"/api/v1/nodes/{node}")


@pytest.fixture
def rig(cluster, mounts, request):
    """A Node whose agent has not been started yet. Any death that the test does not cause fails it."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp"))
        scratch = stack.enter_context(scratch_cgroup(**getattr(request, "param", {})))
        rig = NodeRig(cluster, scratch, Path(folder), stack.enter_context(FaultProxy(cluster.port)))
        stack.callback(clear, cluster, rig.node)
        stack.enter_context(closing(rig))
        rig.wrapper = mounts.wrapper
        yield rig
        print(rig.log())


@pytest.fixture
def node(rig):
    """A Node with a ready agent and no policy."""
    rig.boot()
    return rig
