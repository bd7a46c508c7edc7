"""The agent shares its files with the kubelet, the runtime and systemd, and harms none of them."""

import json
from contextlib import contextmanager

import pytest

from lab.host.cgroups import MIB
from lab.node.machine import eventually
from lab.objects.api import BATCH_CPU
from tests.node.cgroup_files import assert_becomes, assert_files_become, await_kubelet_update, recording, settings
from tests.node.pods import container, lent, manifest

# An emulated service waits for its CPUs, and the cap would then move the very values that are watched.
# The node has little CPU to spare, too, so none is kept as a margin.
POLICY = {"cpu": {"cap": {"enabled": False}}, "lending": {"cpuMargin": "0%"}}
# Millicores and MiB, by pod and container. A sidecar adds to its pod's total.
# The runtime starts a container under its pod's CPU limit, which takes minutes under emulation if that is low.
LIMITS = {
    ("batch", None): (1500, 96),
    ("batch", "main"): (800, 64),
    ("batch", "sidecar"): (700, 32),
    ("burstable-batch", None): (900, 48),
    ("burstable-batch", "main"): (900, 48),
}
REQUESTED_CPU = "60"


class Scene:
    """A lending node with a pod of each shape."""

    def __init__(self, node, pods, release):
        self.node, self.pods = node, pods
        service = {"requests": {"cpu": "100m", "memory": "32Mi"}, "limits": {"cpu": "500m", "memory": "64Mi"}}
        pods.create(manifest("service", container(resources=service)), manifest("bystander"))
        self.static = pods.create_static(manifest("static"))
        self.others_before = {name: self.settings_of(name) for name in ("service", "bystander", self.static)}
        release.install()
        release.apply_policy(POLICY)

        main = container(resources=lent(cpu_request=30, cpu_limit=800, mebibytes=64))
        sidecar = container(
            "sidecar", restartPolicy="Always", resources=lent(cpu_request=10, cpu_limit=700, mebibytes=32)
        )
        mixed = lent(cpu_request=20, cpu_limit=900, mebibytes=48)
        mixed["requests"]["cpu"] = "100m"
        pods.create(
            manifest("batch", main, initContainers=[sidecar]), manifest("burstable-batch", container(resources=mixed))
        )
        self.batch = ("batch", "burstable-batch")
        for name in self.batch:
            pods.admitted(name)
        self.everyone = (*self.batch, *self.others_before)
        self.group_bound = f"{node.class_cgroup('BestEffort')}/memory.max"

    def settings_of(self, name):
        return settings(self.node, self.node.pod_cgroup(self.pods.running(name)))

    def limits(self):
        wanted = {}
        for (name, member), (millicores, mebibytes) in LIMITS.items():
            pod = self.pods.running(name)
            cgroup = self.node.container_cgroup(pod, member) if member else self.node.pod_cgroup(pod)
            wanted[f"{cgroup}/cpu.max"] = f"{millicores * 100} 100000"
            wanted[f"{cgroup}/memory.max"] = str(mebibytes * MIB)
        return wanted

    def idle(self):
        return {f"{self.node.pod_cgroup(self.pods.running(name))}/cpu.idle": "1" for name in self.batch}

    def assert_settles(self):
        assert_files_become(self.node, self.limits() | self.idle())
        eventually("a bound on the BestEffort group", lambda: self.node.guest.read(self.group_bound) != "max\n")

    @contextmanager
    def undisturbed(self):
        """No pod may restart in the block, and no limit lapse. Idle priority may, if it comes back."""
        self.assert_settles()
        lives, limits = self.pods.lives(*self.everyone), self.limits()
        with recording(self.node, [*limits, self.group_bound]) as seen:
            yield
            self.assert_settles()
        assert "max" not in seen.pop(self.group_bound)
        assert seen == {path: {value} for path, value in limits.items()}
        assert self.pods.lives(*self.everyone) == lives


@pytest.fixture(scope="module")
def scene(node, pods, release):
    return Scene(node, pods, release)


def test_pods_containers_and_sidecars_get_their_values(scene, pods):
    assert pods.running("burstable-batch")["status"]["qosClass"] == "Burstable"
    scene.assert_settles()


def test_a_static_pod_is_found_and_measured(scene, node, pods, release):
    def measured():
        listed = {each["pod"]: each for each in release.status()["pods"]}[f"default/{scene.static}"]
        return listed["usage"]["memoryBytes"] and listed

    found = eventually("the static pod to be measured", measured)
    assert found["cgroups"]["memory"] == node.pod_cgroup(pods.running(scene.static))


def test_a_pod_with_pod_level_resources_is_found_and_reserves_them(scene, node, pods, release):
    amounts = {"cpu": "600m", "memory": "64Mi"}
    pods.create(manifest("whole", resources={"requests": amounts, "limits": amounts}))
    pod = pods.running("whole")
    assert pod["status"]["qosClass"] == "Guaranteed"

    def measured():
        listed = {each["pod"]: each for each in release.status()["pods"]}.get("default/whole")
        return listed and listed["usage"]["memoryBytes"] and listed

    found = eventually("the pod to be measured", measured)
    assert found["cgroups"]["memory"] == node.pod_cgroup(pod)
    assert found["reserved"] == {"cpuMilli": 600, "memoryBytes": 64 * MIB}
    node.cluster.kubectl("delete", "pod", "whole")


def test_pods_that_are_not_batch_are_left_alone_even_if_best_effort(scene, node):
    scene.assert_settles()
    assert {name: scene.settings_of(name) for name in scene.others_before} == scene.others_before
    shared = settings(node, node.class_cgroup("BestEffort"))[node.class_cgroup("BestEffort")]
    assert (shared["cpu.idle"], shared["cpu.max"], shared["memory.high"]) == ("0", "max 100000", "max")


def test_values_hold_through_the_kubelets_update(scene, node):
    with scene.undisturbed():
        await_kubelet_update(node)


def test_values_hold_through_a_daemon_reload(scene, node):
    with scene.undisturbed():
        node.guest.run("systemctl daemon-reload")


def test_values_hold_through_a_kubelet_restart(scene):
    with scene.undisturbed():
        scene.pods.restart_kubelet()


def test_a_service_is_resized_as_it_would_be_without_sublet(scene, node, pods):
    quota = f"{node.container_cgroup(pods.running('service'), 'main')}/cpu.max"
    with scene.undisturbed():
        for millicores in (200, 500):
            pods.resize("service", {"limits": {"cpu": f"{millicores}m"}})
            assert node.guest.read(quota) == f"{millicores * 100} 100000\n"


def test_a_resized_batch_pod_keeps_its_lent_limits(scene, pods):
    scene.assert_settles()
    lives = pods.lives(*scene.everyone)
    pods.resize("burstable-batch", {"requests": {"cpu": "200m"}})
    scene.assert_settles()
    assert pods.lives(*scene.everyone) == lives


def test_overwritten_values_are_repaired(scene, node):
    scene.assert_settles()
    for path in [*scene.limits(), scene.group_bound]:
        node.guest.write(path, "max")
    for path in scene.idle():
        node.guest.write(path, "0")
    scene.assert_settles()


def test_a_restarted_container_gets_its_limits_again(scene, node, pods):
    def cgroup():
        return node.container_cgroup(pods.running("batch"), "main")

    first = cgroup()
    pods.signal(pods.running("batch"), "KILL")
    eventually("a new container", lambda: cgroup() != first)
    scene.assert_settles()


def test_an_upgrade_replaces_the_agent_and_disturbs_no_pod(scene, node, release):
    old, since = release.agent()["metadata"]["uid"], len(node.cluster.audit())
    with scene.undisturbed():
        release.upgrade("--set", "podAnnotations.revision=second")
        eventually("a new agent", lambda: release.agent()["metadata"]["uid"] != old)
    assert release.evictions(since) == []
    assert BATCH_CPU in release.advertised()


def test_a_kubelet_restart_kills_no_batch_pod_while_nothing_is_lendable(scene, node, release):
    # The budget keeps batch on the node, however long the shortfall lasts.
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "everyone"},
        "spec": {"minAvailable": 99, "selector": {}},
    }
    node.cluster.kubectl("apply", "-f", "-", stdin=json.dumps(budget))
    try:
        with scene.undisturbed():
            release.apply_policy({**POLICY, "lending": {"cpuMargin": "100%"}})
            assert_becomes("allocatable", lambda: release.advertised().get(BATCH_CPU), REQUESTED_CPU)
            scene.pods.restart_kubelet()
    finally:
        release.apply_policy(POLICY)


def test_the_kubelet_restarts_while_the_agent_is_dead(scene, node, release):
    # A stopped agent, unlike a killed one, is not replaced before the kubelet has started.
    agent = node.container_cgroup(release.agent(), "agent")
    with scene.undisturbed():
        node.guest.run(f"kill -STOP $(cat {agent}/cgroup.procs)")
        try:
            node.restart_kubelet()
        finally:
            node.guest.run(f"kill -KILL $(cat {agent}/cgroup.procs)", check=False)
        eventually("a new agent", lambda: node.container_cgroup(release.agent(), "agent") != agent)
