"""A service grows past the kubelet's hard threshold beside batch that ignores SIGTERM. SUBLET_TRIALS says how often."""

import os
import time

import pytest

from lab.host.cgroups import MIB
from lab.node.machine import NODE_PATH, eventually
from tests.node.cgroup_files import kernel_kills
from tests.node.pods import container, manifest

TRIALS = int(os.environ.get("SUBLET_TRIALS", "1"))
STEADY_MIB = 650
JOB_MIB = 140
KUBELETS_PERIOD_SECONDS = 10


def stubborn_job(name):
    """At the service's priority, so that only sublet tells the two apart."""
    main = {**container(), "command": ["sublet-grow", "--to", str(JOB_MIB), "--ignore-term"]}
    labels = {"sublet.io/class": "batch"}
    return manifest(name, main, labels=labels, restartPolicy="Never", terminationGracePeriodSeconds=30)


def memory_pressure(node):
    condition = next(
        each for each in node.cluster.get(NODE_PATH)["status"]["conditions"] if each["type"] == "MemoryPressure"
    )
    return condition["status"], condition["lastTransitionTime"]


def kubelets_attempts(node):
    search = "journalctl --quiet --output cat --unit kubelet --grep 'Eviction manager: attempting to reclaim'"
    return node.guest.run(search, check=False).stdout


@pytest.fixture(scope="module")
def lending(node, release):
    release.install()
    release.apply_policy({})
    yield
    node.reconfigure_kubelet()


@pytest.mark.parametrize("threshold", ["100Mi", "5%", "10%"])
def test_the_kubelet_evicts_nothing_and_reports_no_pressure(node, pods, release, lending, threshold):
    pods.remove_all()
    node.reconfigure_kubelet(evictionHard={"memory.available": threshold})
    limit = int(node.guest.read(f"{node.class_cgroup('Guaranteed')}/memory.max"))
    capacity = int(node.cluster.get(NODE_PATH)["status"]["capacity"]["memory"].removesuffix("Ki")) << 10
    wanted = 100 * MIB if threshold == "100Mi" else capacity * int(threshold[:-1]) // 100
    eventually(
        "the agent to work out the threshold",
        lambda: abs(release.status()["machine"]["memoryLimits"][-1]["kubeletThresholdBytes"] - wanted) < MIB,
    )
    # The service alone stays well short of the threshold. With all the jobs it would pass it by far.
    surge_mib = (limit - wanted) // MIB - STEADY_MIB - 230
    main = container(
        command=f"sublet-grow --to {STEADY_MIB}",
        on_usr1=f"sublet-grow --to {surge_mib} --rate 30 --steady",
        resources={"requests": {"cpu": "200m", "memory": "512Mi"}},
    )
    pods.create(manifest("service", main))
    service = pods.await_output("service", "holding")
    before = pods.lives("service"), kernel_kills(node), memory_pressure(node), kubelets_attempts(node)
    assert memory_pressure(node)[0] == "False"
    for trial in range(TRIALS):
        names = [f"job-{trial}-{index}" for index in range(3)]
        pods.create(*map(stubborn_job, names))
        for name in names:
            pods.await_output(name, "holding")
        since = len(node.cluster.audit())
        pods.signal(service, "USR1")
        eventually("the service to grow", lambda: node.logs(service).count(f"holding {surge_mib}") > trial)  # noqa: B023
        time.sleep(KUBELETS_PERIOD_SECONDS + 1)
        assert (pods.lives("service"), kernel_kills(node), memory_pressure(node), kubelets_attempts(node)) == before
        assert set() < set(release.evictions(since)) <= set(names)
        print(f"{threshold}, trial {trial + 1}: sublet evicted {len(set(release.evictions(since)))} of 3")
        cgroup = node.container_cgroup(service, "main")
        node.guest.run(
            f"pkill --cgroup {cgroup.removeprefix('/sys/fs/cgroup')} --full '^sublet-grow --to {surge_mib} '"
        )
        node.cluster.kubectl("delete", "pods", "--selector", "sublet.io/class=batch", "--grace-period=1")
