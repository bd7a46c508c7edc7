"""The eviction manager's plugins and rules, on a real API server. About 800 MiB is lendable until a service starts."""

import time

from lab.objects.api import BATCH_MEMORY
from lab.waiting import wait_for
from tests.api.agent.rig import container, lent
from tests.api.agent.test_eviction import BUDGETS, protect
from tests.host.rig import grow

EVICTIONS = 'sublet_evictions_total{plugin="reclaimed-resources"}'


def lend(node, tolerance, manager=None, **plugin):
    rules = {"tolerance": tolerance, "memory": {"above": "100%"}, **plugin}
    node.lend(eviction={"conditionHold": "0s", "reclaimedResources": rules, **(manager or {})})


def borrowers(node, **mebibytes):
    return [node.launch(name, lent(memory=f"{size}Mi")) for name, size in mebibytes.items()]


def pressures(node):
    return {each["plugin"]: each for each in node.status()["pressures"]}


def await_pressure(node, plugin="reclaimed-resources"):
    return wait_for("the threshold to be met", lambda: pressures(node).get(plugin))


def eviction_requests(node):
    return sum(count for series, count in node.metrics().items() if series.startswith("sublet_eviction_requests_total"))


def conditions(node):
    return {each["type"]: each for each in node.cluster.get(f"/api/v1/nodes/{node.node}")["status"]["conditions"]}


def test_a_dip_shorter_than_the_tolerance_evicts_nothing_and_a_lasting_one_just_the_excess(node):
    lend(node, "1h")
    large, medium, small = borrowers(node, large=400, medium=200, small=100)
    spike = node.service("spike", 230)
    assert not await_pressure(node)["acts"]
    node.kubelet.finish(spike)
    wait_for("the dip to end", lambda: not pressures(node))
    lend(node, "2s", gracePeriod="7s")
    node.await_view()
    assert eviction_requests(node) == 0 and "BatchPressure" not in conditions(node)

    node.service("web", 230)
    wait_for("the eviction", lambda: node.is_deleting(medium))
    assert node.cluster.get(medium.path)["metadata"]["deletionGracePeriodSeconds"] == 7
    assert "over 100% of" in wait_for("an event", lambda: node.events("medium"))["Evicted"]
    wait_for("the pressure to end with the victim still there", lambda: not pressures(node))
    node.await_view()
    assert not node.is_deleting(large) and not node.is_deleting(small)
    assert node.metrics()[EVICTIONS] == eviction_requests(node) == 1


def test_protected_pods_that_alone_exceed_the_limit_cost_nobody_and_show_on_the_node(node):
    lend(node, "0s")
    node.apply("keep", podSelector={"matchLabels": {"keep": "yes"}}, eviction={"protected": True})
    wait_for("both policies", lambda: len(node.report()["policies"]) == 2)
    kept = node.launch("kept", lent(memory="900Mi"), labels={"keep": "yes"})
    borrowers(node, other=50)
    node.await_setting("Unsupported", "the pods that cannot be evicted request more memory")
    condition = wait_for("the condition", lambda: conditions(node).get("BatchPressure"))
    assert condition["status"] == "True" and condition["message"].endswith("reclaimed-resources")
    assert "Ready" in conditions(node)
    newcomer = node.create("newcomer", container(resources=lent(memory="10Mi")), bound=False)
    assert f"Insufficient {BATCH_MEMORY}" in wait_for("the scheduler's verdict", lambda: node.placement(newcomer))
    assert eviction_requests(node) == 0

    node.kubelet.finish(kept)
    wait_for("the condition to go", lambda: "BatchPressure" not in conditions(node))
    assert "Ready" in conditions(node) and eviction_requests(node) == 0


def test_an_old_list_of_pods_evicts_nobody(node):
    lend(node, "0s")
    gone, _ = borrowers(node, gone=400, stays=300)
    node.await_view()
    node.proxy.refuse()
    wait_for("the agent to notice", lambda: "pods" in node.page("/readyz")[1])
    node.kubelet.finish(gone)
    node.service("web", 230)
    wait_for("the shortfall", lambda: node.status()["memoryBytes"]["lendable"] < 600 << 20)
    node.await_rounds(1)
    assert not pressures(node)
    node.proxy.heal()
    node.await_ready()
    node.await_view()
    assert eviction_requests(node) == 0


def test_a_guess_lowers_the_offer_and_evicts_nobody(node):
    lend(node, "0s")
    borrowers(node, job=400)
    node.create("unstarted", container(resources={"requests": {"memory": "900Mi"}}))
    wait_for("nothing to be spare", lambda: node.offered_mib() == 400)
    node.restart()
    node.await_ready()
    node.await_view()
    assert node.status()["memoryBytes"]["lendable"] == 0
    assert not pressures(node) and eviction_requests(node) == 0


def test_a_plugin_in_dry_run_names_its_victim_until_it_is_let_loose(node):
    lend(node, "0s", dryRun=True)
    (job,) = borrowers(node, job=900)
    assert wait_for("the dry run", lambda: node.status()["dryRunEvictions"])[0]["pod"] == "default/job"
    assert node.metrics()['sublet_dry_run_victims{plugin="reclaimed-resources"}'] == 1
    node.await_view()
    assert eviction_requests(node) == 0 and "BatchPressure" not in conditions(node)
    lend(node, "0s")
    wait_for("the eviction", lambda: node.is_deleting(job))


def test_one_owners_pods_are_paced(node):
    lend(node, "1h")
    pods = borrowers(node, first=900, second=900, stranger=900)
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "job", "uid": "1234", "controller": True}
    for pod in pods[:2]:
        node.cluster.patch(pod.path, {"metadata": {"ownerReferences": [owner]}})
    node.await_view()
    lend(node, "0s", {"ownerInterval": "1h"})
    wait_for("two evictions", lambda: node.is_deleting(pods[0]) and node.is_deleting(pods[2]))
    assert any("a pod of its owner went" in skip["reason"] for skip in node.status()["skips"])
    assert not node.is_deleting(pods[1])
    lend(node, "0s", {"ownerInterval": "1s"})
    wait_for("the last", lambda: node.is_deleting(pods[1]))


def test_an_eviction_that_a_budget_holds_is_withdrawn_when_the_pressure_ends(node):
    lend(node, "0s")
    protect(node, "job")
    job = node.launch("job", lent(memory="700Mi"), labels={"app": "job"})
    web = node.service("web", 230)
    wait_for("the refusal", lambda: "EvictionBlocked" in node.events("job"))
    node.kubelet.finish(web)
    wait_for("the pressure to end", lambda: not pressures(node))
    node.cluster.delete(f"{BUDGETS}/job")
    time.sleep(11)  # A refused request would be repeated after 10 s.
    node.await_view()
    assert not node.is_deleting(job)


def test_starved_batch_is_thinned_out(node):
    starvation = {"enabled": True, "tolerance": "0s", "at": "1%", "busy": "0%"}
    node.lend(eviction={"cpuStarvation": starvation})
    spin = ["sh", "-c", "echo started; while :; do :; done"]
    modest = node.launch("modest", lent(cpu=1), spin)
    greedy = node.launch("greedy", lent(cpu=400_000_000))
    wait_for("the eviction", lambda: node.is_deleting(greedy))
    assert "CPU that it requests" in wait_for("an event", lambda: node.events("greedy"))["Evicted"]
    assert modest.processes["main"].poll() is None


def test_overuse_of_memory_costs_the_pod_that_overuses(node):
    node.lend(eviction={"rssOveruse": {"enabled": True, "tolerance": "0s", "victims": "shared"}})
    within = node.launch("within", {"requests": {"memory": "100Mi"}}, grow(50))
    over = node.launch("over", {"requests": {"memory": "20Mi"}}, grow(50))
    wait_for("the eviction", lambda: node.is_deleting(over))
    assert not node.is_deleting(within)
