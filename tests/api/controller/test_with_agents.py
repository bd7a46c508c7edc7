"""The controller and a real agent together."""

import json
import sqlite3
from contextlib import closing

import pytest

from lab.checkout import SAMPLES
from lab.cluster.stand_in_kubelet import pod_path
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, POLICIES
from lab.objects.rollouts import place_of, pod_names
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.agent.rig import MIB, container, lent, memory_limit
from tests.api.controller.rig import ASKS, steps
from tests.harm import metrics_server
from tests.host.rig import burst

ANY_LOAD = {"cpuFormula": "request"}  # So that this machine's own load does not count.
BURST = {"cpu": {"burst": {"mode": "kernel"}}}


@pytest.fixture
def node(fleet, rig):
    rig.extra_flags = ["--heartbeat=5s"]
    rig.boot()
    return rig


def burst_of(pod):
    return burst(pod.containers["main"])


def test_an_unedited_job_runs_as_batch_on_lent_resources(fleet, node, cluster):
    fleet.start()
    space = fleet.namespace()
    node.lend(lending=ANY_LOAD)
    fleet.apply("jobs", namespaces=[space], admission={"onboard": "always"})
    fleet.admitted(space)
    template = {"spec": {"restartPolicy": "Never", "containers": [container(resources=ASKS)]}}
    cluster.create(
        f"/apis/batch/v1/namespaces/{space}/jobs", {"metadata": {"name": "etl"}, "spec": {"template": template}}
    )

    def bound():
        return [pod for pod in cluster.get(f"/api/v1/namespaces/{space}/pods")["items"] if "nodeName" in pod["spec"]]

    (pod,) = wait_for("the Job's pod to be scheduled", bound)
    assert pod["spec"]["containers"][0]["resources"] == {
        "requests": {BATCH_CPU: "250", BATCH_MEMORY: "64Mi"},
        "limits": {BATCH_CPU: "1k", BATCH_MEMORY: "128Mi"},
    }
    running = node.kubelet.start(pod, {"main": ["sleep", "600"]})
    wait_for("its limit", lambda: memory_limit(running.group) == 128 * MIB)
    assert [each["class"] for each in node.status()["pods"] if each["pod"].startswith(space)] == ["batch"]
    totals = ("status", "--cluster", "-o", "json")
    wait_for("the fleet view", lambda: fleet.sublet(*totals)["cpuMilli"]["requested"] == 250)


def test_the_guard_needs_no_controller_and_outlasts_a_restart(fleet, node, cluster):
    controller = fleet.start()
    fleet.apply()
    trial = cluster.get(f"{POLICIES}/default")["metadata"]["uid"][:8] + "-2"
    canary, control = (
        node.limited(pod_names(stem, 1, [trial], 50, drawn)[0]) for stem, drawn in (("new", True), ("old", False))
    )
    assert fleet.apply(**BURST, rollout=steps(50, hold="20s"))["canary"]["id"] == trial
    controller.kill()
    wait_for("both to be watched", lambda: any("control" in each for each in node.report()["rollouts"]))
    assert (burst_of(canary), burst_of(control)) == (50_000, 0)
    assert "revision 2 of policy default" in json.dumps(list(node.explain(canary.path.rpartition("/")[2]).values()))

    killed = {"terminated": {"exitCode": 137, "reason": "OOMKilled", "finishedAt": "2026-01-01T00:00:00Z"}}
    canary.statuses["containerStatuses"]["main"] |= {"restartCount": 1, "lastState": killed}
    node.kubelet.report(canary)
    wait_for("the old value", lambda: burst_of(canary) == 0)
    wait_for("the event", lambda: "was killed for memory" in node.events(node.node).get("RolloutWithdrawn", ""))
    node.restart()
    node.await_view()
    assert burst_of(canary) == 0 and node.offer()
    wait_for("the fleet view", lambda: "was killed for memory" in fleet.sublet("status", "--cluster"))

    fleet.sublet("rollout", "promote", "default")
    wait_for("the promotion", lambda: (burst_of(canary), burst_of(control)) == (50_000, 50_000))


def test_a_canary_that_misses_its_latency_objective_is_rolled_back(fleet, node, cluster):
    fleet.start()
    fleet.apply()
    trial = cluster.get(f"{POLICIES}/default")["metadata"]["uid"][:8] + "-2"
    with metrics_server() as of_canary, metrics_server() as of_control:
        pods = []
        for stem, drawn, metrics in (("new", True, of_canary), ("old", False, of_control)):
            for name in pod_names(stem, 5, [trial], 50, drawn):
                pods.append(pod := node.limited(name))
                cluster.patch(pod.path, {"metadata": {"labels": {"app": stem}}})
                cluster.patch(f"{pod.path}/status", {"status": {"podIP": LOOPBACK, "podIPs": [{"ip": LOOPBACK}]}})
            fleet.apply(stem, podSelector={"matchLabels": {"app": stem}}, latency=metrics.objective())
        wait_for("all to be measured", lambda: node.metrics().get('sublet_latency_objectives{state="met"}') == 10)
        of_canary.is_slow = lambda: burst_of(pods[0]) > 0
        fleet.apply(**BURST, rollout=steps(50, hold="20s"))
        fleet.await_status(phase="RolledBack", says="latency")


def test_a_withdrawal_of_format_1_holds(fleet, rig, cluster):
    sample = json.loads((SAMPLES / "policy-status-1.json").read_text())
    rig.apply(**sample["spec"])
    cluster.patch(f"{POLICIES}/default/status", {"status": sample["status"]})
    rig.state_dir.mkdir(mode=0o700)
    with closing(sqlite3.connect(rig.state_dir / "rollouts.db")) as store:
        store.executescript((SAMPLES / "rollouts-1.sql").read_text())
        stored = json.loads(store.execute("SELECT json FROM objects").fetchone()[0])
    rig.boot()
    pod = rig.limited(pod_names("web", 1, [stored["id"]], 10, drawn=True)[0])
    rig.await_view()
    (shown,) = wait_for("the report", lambda: rig.report().get("rollouts"))
    assert ({**shown, "seconds": 40}, burst_of(pod)) == (stored, 0)


def test_a_node_takes_a_new_lending_margin_at_the_step_that_draws_it(fleet, node, cluster):
    fleet.start()
    fleet.apply()
    wait_for("an offer", lambda: node.offer() and node.offered_mib() > 500)
    trial = cluster.get(f"{POLICIES}/default")["metadata"]["uid"][:8] + "-2"
    place = place_of(trial, node.node)
    shares = [share / 100 for share in (place, place + 1) if share > 0]
    fleet.apply(lending={"memoryMargin": "90%"}, rollout=steps(*shares, hold="1h"))
    if place > 0:
        wait_for("its report", lambda: node.report()["rollouts"])
        assert node.status()["memoryBytes"]["lendable"] > 500 * MIB
        fleet.sublet("rollout", "promote", "default")
    wait_for("the lower offer", lambda: node.offered_mib() <= 100)
    fleet.sublet("rollout", "abort", "default")
    wait_for("the old margin", lambda: node.status()["memoryBytes"]["lendable"] > 500 * MIB)


def test_a_silent_agents_node_takes_no_new_batch_until_it_is_back(fleet, node, cluster):
    controller = fleet.start()
    node.lend(lending=ANY_LOAD)
    held = node.launch("held", lent(cpu=100, memory="64Mi"), ["sh", "-c", "echo; exec sleep 600"])
    node.kill()
    wait_for("the offer to close", lambda: node.offer() == {BATCH_CPU: "100", BATCH_MEMORY: str(64 * MIB)})
    assert controller.metrics()['sublet_controller_nodes{agent="silent"}'] == 1
    assert f"Stale  {node.node}" in fleet.sublet("status", "--cluster")
    assert [each["free"] for each in node.report()["summary"].values()] == ["0", "0B"]
    late = node.create("late", container(resources=lent(cpu=100, memory="64Mi")), bound=False)
    assert "Insufficient kubernetes.io/batch" in wait_for("the scheduler", lambda: node.placement(late))
    assert held.processes["main"].poll() is None and not node.is_deleting(held)

    # The scheduler would give the room that a pod leaves to the next.
    binding = {"metadata": {"name": "late"}, "target": {"name": node.node}}
    refusal = ("POST", f"{pod_path(late)}/binding?dryRun=All", binding)
    wait_for("bindings to be refused", lambda: "gone silent" in cluster.request(*refusal)[1].get("message", ""))
    service = node.create("web", container(resources=ASKS), bound=False)
    assert wait_for("the scheduler", lambda: node.placement(service)) == node.node

    node.start()
    wait_for("the batch pod to be placed", lambda: node.placement(late) == node.node)
    assert "missed" not in node.report()["heartbeat"]
    asked = [each["requestURI"] for each in cluster.audit() if each["verb"] == "list"]
    counts = [uri for uri in asked if "status.phase" in uri and node.node in uri]
    assert counts and all("resourceVersion=0" in uri for uri in counts), "etcd would read every pod of the cluster"
