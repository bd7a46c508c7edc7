"""A pod under Katalyst's resource names, which a kubelet takes for true extended resources."""

import pytest

from lab.node.machine import NODE_PATH, eventually
from lab.objects.api import RECLAIMED_CPU, RECLAIMED_MEMORY
from tests.node.cgroup_files import assert_becomes
from tests.node.pods import container, manifest

HELD = {RECLAIMED_CPU: "50", RECLAIMED_MEMORY: "32Mi"}


def listed(node):
    allocatable = node.cluster.get(NODE_PATH)["status"]["allocatable"]
    return {name: allocatable[name] for name in HELD if name in allocatable}


@pytest.fixture(scope="module")
def lives(node, pods, release):
    """The stock scheduler has placed a Katalyst pod, and then all that was lendable has gone."""
    release.install()
    release.apply_policy({"lending": {"resourceNames": ["reclaimed"]}})
    pod = manifest("reclaimed", container(resources={"limits": HELD}))
    pod["metadata"]["annotations"] = {"katalyst.kubewharf.io/qos_level": "reclaimed_cores"}
    pods.create(pod)
    pods.admitted("reclaimed")
    nothing = {"resourceNames": ["reclaimed"], "cpuMargin": "100%", "memoryMargin": "100%"}
    release.apply_policy({"lending": nothing, "eviction": {"reclaimedResources": {"enabled": False}}})
    assert_becomes("the offer", lambda: listed(node), HELD)
    assert release.status()["memoryBytes"]["lendable"] == 0
    return pods.lives("reclaimed")


def test_it_survives_a_kubelet_restart_with_nothing_lendable(node, pods, lives):
    pods.restart_kubelet()
    assert (pods.lives("reclaimed"), listed(node)) == (lives, HELD)


def test_it_survives_one_without_the_agent_and_an_uninstall_drains_it(node, pods, release, lives):
    release.upgrade("--set", "nodeSelector.pool=none")
    eventually("the agent to go", lambda: not release.agents())
    pods.restart_kubelet()
    assert (pods.lives("reclaimed"), listed(node)) == (lives, HELD)
    release.upgrade("--reset-values")
    release.uninstall()
    assert (pods.get("reclaimed"), release.is_marked_as_lending()) == (None, False)
    assert_becomes("the offer", lambda: listed(node), {})
