"""An agent's half of a rollout of memory QoS, judged by what the kernel does to the services. Only for the guest.

The tests write the policy's status as a controller would. tests/api/controller has the controller's half.
"""

import subprocess

import pytest

from lab.host.cgroups import MIB
from lab.objects.api import POLICIES
from lab.objects.rollouts import pod_names
from lab.waiting import wait_for
from tests.api.agent.conftest import cluster, node, rig  # noqa: F401
from tests.api.controller.rig import steps
from tests.host.rig import grow

FILES = ("memory.min", "memory.low", "memory.high")
TRIAL = "0a1b2c3d-2"


@pytest.fixture
def agent(node):  # noqa: F811
    # As the chart's is.
    own_pod = "/api/v1/namespaces/{}/pods/{}".format(*node.own_pod.split("/"))
    node.cluster.patch(own_pod, {"metadata": {"labels": {"sublet.io/class": "system"}}})
    return node


def begin(agent, qos):
    """Gives two services that the first step draws and three that it does not, and their values before it."""
    canary, control = (
        [agent.limited(name, 2000, 4, 68) for name in pod_names("web", count, [TRIAL], 25, drawn)]
        for count, drawn in ((2, True), (3, False))
    )
    for pod in canary + control:
        pod.containers["main"].start(["sleep", "3600"])
    before = values(canary), values(control)
    settings = {"memory": {"qos": {"enabled": True, **qos}}}
    agent.apply(**settings, rollout=steps(25, 100, hold="20s"))
    trial = {"id": TRIAL, "by": "pods", "basisPoints": 2500, "holdMilliseconds": 20_000, "step": 1, "steps": 2}
    revisions = {"stable": {"revision": 1, "settings": {}}, "canary": {"revision": 2, "settings": settings, **trial}}
    status = {"version": 1, "observedGeneration": 1, "phase": "Progressing", **revisions}
    agent.cluster.patch(f"{POLICIES}/default/status", {"status": status})
    return canary, control, before


def evidence(agent):
    return next(iter(agent.report().get("rollouts", [])), {})


def await_samples_of(agent, **counts):
    """Until the report holds that many services' memory stalls in each group."""

    def count(seen, group):
        return sum(sums[0] for sums in seen.get(group, {}).get("memoryStall", {}).values())

    def probe():
        seen = evidence(agent)
        return all(count(seen, group) == wanted for group, wanted in counts.items()) and seen

    return wait_for(f"samples of {counts}", probe)


def values(pods):
    return [group.read(file) for pod in pods for group in (pod.group, pod.containers["main"]) for file in FILES]


def read_all(pods, file):
    return {pod.containers["main"].read(file) for pod in pods}


def stalled_seconds(pod):
    return int(pod.group.read("memory.pressure").split("total=")[1].split()[0]) / 1e6


def anonymous_bytes(pod):
    return pod.containers["main"].counter("memory.stat", "anon")


def start_growing(pods):
    return [pod.containers["main"].start(grow(16), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for pod in pods]


def test_a_revision_that_stalls_the_canary_is_withdrawn_from(agent):
    canary, control, before = begin(agent, {"services": {"high": "6.25%"}})
    wait_for("the canary's memory.high", lambda: read_all(canary, "memory.high") == {str(8 * MIB)})
    assert values(control) == before[1]
    await_samples_of(agent, canary=2, control=3)

    # The agent lifts memory.high once a pod reaches it. It is held, so that the stall is a long one.
    with agent.paused():
        growers = start_growing(canary + control)
        wait_for("the canary to stall", lambda: min(map(stalled_seconds, canary)) > 1)
        wait_for("the canary to fill its memory.high", lambda: min(map(anonymous_bytes, canary)) > 7.5 * MIB)
    assert wait_for("the withdrawal", lambda: evidence(agent).get("withdrawn")).startswith("memoryStall of default/web")
    assert evidence(agent)["canary"]["plainHarm"] > 0 == evidence(agent)["control"]["plainHarm"]
    wait_for("the old values", lambda: (values(canary), values(control)) == before)
    assert all(grower.stdout.readline() for grower in growers)


def test_a_harmless_revision_is_kept_and_only_services_are_measured(agent):
    agent.launch("job", {}, labels={"sublet.io/class": "batch"})
    canary, control, before = begin(agent, {})
    wait_for("the canary to be protected", lambda: read_all(canary, "memory.low") == {str(4 * MIB)})
    assert all(grower.stdout.readline() for grower in start_growing(canary + control))
    grown_at = evidence(agent).get("seconds", 0)
    wait_for("a later sample", lambda: evidence(agent).get("seconds", 0) > grown_at + 5)

    seen = await_samples_of(agent, canary=2, control=3)
    assert "withdrawn" not in seen and read_all(canary, "memory.low") == {str(4 * MIB)}
    assert [seen[group]["members"] - seen[group].get("notServices", 0) for group in ("canary", "control")] == [2, 3]
    assert values(control) == before[1]
