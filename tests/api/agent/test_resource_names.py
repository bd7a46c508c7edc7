"""Lending under Katalyst's resource names, alone and beside the batch names."""

import json

from lab.cluster.stand_in_kubelet import pod_path
from lab.host.cgroups import MIB
from lab.objects.api import BATCH_MEMORY, RECLAIMED_CPU, RECLAIMED_MEMORY
from lab.waiting import wait_for
from tests.api.agent.rig import container, lent, mebibytes
from tests.host.rig import await_idle, memory_limit, quota


def reclaimed(mib, cpu=0):
    return {"limits": {RECLAIMED_CPU: str(cpu), RECLAIMED_MEMORY: f"{mib}Mi"}}


def annotation(node):
    metadata = node.cluster.get(f"/api/v1/nodes/{node.node}")["metadata"]
    return json.loads(metadata.get("annotations", {}).get("sublet.io/lending", "null"))


def set_listed(node, amounts):
    node.cluster.patch(f"/api/v1/nodes/{node.node}/status", {"status": {"capacity": amounts, "allocatable": amounts}})


def test_the_stock_scheduler_places_a_katalyst_pod_and_its_room_is_not_promised_again(node):
    job = node.create("job", container(resources=reclaimed(500)), bound=False)
    assert f"Insufficient {RECLAIMED_MEMORY}" in wait_for("the scheduler's verdict", lambda: node.placement(job))
    node.lend(lending={"resourceNames": ["batch", "reclaimed"]})
    wait_for("the pod to be placed", lambda: node.placement(job) == node.node)
    pod = node.kubelet.start(node.cluster.get(pod_path(job)))
    wait_for("its limit", lambda: memory_limit(pod.group) == 500 * MIB)
    await_idle(pod.group)

    wait_for("less under the other name", lambda: node.offered_mib() <= 300)
    offer = node.offer()
    assert mebibytes(offer[RECLAIMED_MEMORY]) - mebibytes(offer[BATCH_MEMORY]) == 500
    other = node.create("other", container(resources=lent(memory="500Mi")), bound=False)
    assert f"Insufficient {BATCH_MEMORY}" in wait_for("the scheduler's verdict", lambda: node.placement(other))


def test_a_name_that_leaves_covers_its_pods_and_then_gets_its_earlier_amounts_back(node):
    theirs = {RECLAIMED_CPU: "123", RECLAIMED_MEMORY: "45Mi"}
    set_listed(node, theirs)
    node.apply(lending={"resourceNames": ["reclaimed"]})
    claim = wait_for("our claim", lambda: annotation(node))
    assert claim == {"version": 2, "reclaimedBefore": {"cpuMilli": 123, "memoryBytes": 45 * MIB}}
    assert BATCH_MEMORY not in node.offer()
    job = node.launch("job", reclaimed(100, cpu=500))
    wait_for("its quota", lambda: quota(job.group) == 50_000)

    held = {RECLAIMED_CPU: "500", RECLAIMED_MEMORY: "100Mi"}
    node.apply(lending={"enabled": False})
    wait_for("only what is held", lambda: node.offer() == held)
    node.stop()
    set_listed(node, dict.fromkeys(held, "0"))  # As a kubelet does that takes its machine for a new one.
    node.apply(lending={"enabled": True})
    node.start()
    wait_for("the pod to be covered again", lambda: node.offer().items() > held.items())

    node.kubelet.finish(job)
    wait_for("theirs again", lambda: node.offer().items() > theirs.items())
    assert annotation(node)["version"] == 1


def test_a_drain_spares_a_pod_under_names_that_were_never_ours(node):
    node.lend()
    theirs = node.launch("theirs", reclaimed(10))
    ours = node.batch("ours", 10)
    node.apply("stop", drain=True)
    wait_for("the eviction", lambda: node.is_deleting(ours))
    node.kubelet.finish(ours)
    wait_for("the report", lambda: node.report()["state"] == "Idle")
    assert (node.offer(), node.is_deleting(theirs)) == ({}, False)
