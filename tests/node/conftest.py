import os
from pathlib import Path

import pytest

from lab.node.keeper import kept_driver, kept_node
from lab.node.machine import running_node
from lab.node.recipe import DRIVERS
from tests.node.pods import Pods
from tests.node.release import Release, import_agent_image

KEPT = os.environ.get("SUBLET_NODE")  # see lab/node/keeper.py
WITH_IMAGE = []


@pytest.fixture(scope="session", params=[kept_driver(Path(KEPT))] if KEPT else DRIVERS)
def node(request):
    """One boot for each cgroup driver."""
    if KEPT:
        yield kept_node(Path(KEPT))
    else:
        with running_node(request.param) as booted:
            yield booted


@pytest.fixture(scope="module")
def node_with_image(node, tmp_path_factory):
    """A module may boot a node of its own."""
    if node not in WITH_IMAGE:
        import_agent_image(node, tmp_path_factory.mktemp("image"))
        WITH_IMAGE.append(node)
    return node


@pytest.fixture(scope="module")
def pods(node):
    """Starts a module with no test pods. They are not removed afterwards, so that a kept node shows a failure."""
    pods = Pods(node)
    pods.remove_all()
    return pods


@pytest.fixture(scope="module")
def release(node_with_image, pods):
    """The chart, not installed yet."""
    release = Release(node_with_image)
    release.remove_leftovers()
    return release


@pytest.fixture(autouse=True)
def evidence(node):
    """Output that pytest shows if the test fails."""
    yield
    print(node.cluster.kubectl("get", "pods,events", "--all-namespaces").stdout[-8000:])
    print(Release(node).log()[-8000:])
    print(node.journal("kubelet", lines=20))
