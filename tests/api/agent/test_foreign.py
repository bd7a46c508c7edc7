"""An agent that follows Koordinator's and Katalyst's configuration, and takes over from their agents."""

import sqlite3
from contextlib import closing

import pytest

from lab.checkout import SAMPLES
from lab.cluster.agent import install_chart
from lab.cluster.stand_in_kubelet import StandInKubelet, pod_path
from lab.host.cgroups import MIB
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, RECLAIMED_CPU, RECLAIMED_MEMORY
from lab.waiting import wait_for
from tests.api.agent.foreign import (
    ADMIN_QOS,
    CONFIG_MAPS,
    KOORDINATOR,
    NODE_RESOURCE,
    NODE_SLO,
    add_katalyst_agent,
    add_koordlet,
    apply_admin_qos,
    apply_config_map,
    colocation,
)
from tests.api.agent.rig import container, lent, without_rights_to
from tests.api.agent.test_resource_names import annotation, reclaimed
from tests.api.agent.workstation import Workstation
from tests.host.rig import knobs, memory_limit, quota

RECLAIMED_CORES = {"katalyst.kubewharf.io/qos_level": "reclaimed_cores"}
REFUSALS = 'sublet_api_requests_total{method="GET",code="403"}'
BEST_EFFORT = {"koordinator.sh/qosClass": "BE"}


@pytest.fixture(scope="module", autouse=True)
def rights(cluster):
    """Forced, because tests patch the role."""
    cluster.create("/api/v1/namespaces", {"metadata": {"name": KOORDINATOR}})
    install_chart(cluster, "--force-conflicts", "--set", "read.koordinator=true,read.katalyst=true")
    yield
    install_chart(cluster, "--force-conflicts", "--reset-values")


@pytest.fixture(autouse=True)
def no_leftovers(cluster):
    yield
    cluster.delete(CONFIG_MAPS)
    for kind in (ADMIN_QOS, NODE_RESOURCE, NODE_SLO):
        kind.remove(cluster)


def read(rig, products, delay="0s"):
    rig.extra_flags = ["--read", products, "--takeover-delay", delay]


def policies(rig):
    return rig.status()["policy"]["name"]


def await_lendable(rig, mib):
    """Less the kernel's own use."""
    wait_for(f"{mib} MiB to be lendable", lambda: mib - 20 < rig.status()["memoryBytes"]["lendable"] / MIB <= mib)


def requests_for(rig, resource):
    ours = (each for each in rig.cluster.audit() if rig.node in str(each["user"].get("extra")))
    return [each["responseStatus"]["code"] for each in ours if f"/{resource}" in each["requestURI"]]


def test_without_the_flag_nothing_foreign_is_read(rig):
    apply_config_map(rig.cluster, {"colocation-config": colocation(50)})
    add_koordlet(rig)
    rig.boot()
    rig.lend()
    assert (policies(rig), rig.status()["dryRun"]) == ("default", False)
    assert requests_for(rig, "configmaps") == requests_for(rig, ADMIN_QOS.plural) == []


def test_an_admin_qos_configuration_places_a_pod_and_its_changes_evict_it(rig):
    ADMIN_QOS.install(rig.cluster)
    apply_admin_qos(rig.cluster, softEvictionThreshold={RECLAIMED_MEMORY: 0.1})
    read(rig, "katalyst")
    rig.boot()
    job = rig.create("job", container(resources=reclaimed(400)), bound=False, annotations=RECLAIMED_CORES)
    wait_for("the pod to be placed", lambda: rig.placement(job) == rig.node)
    pod = rig.kubelet.start(rig.cluster.get(pod_path(job)))
    wait_for("its limit", lambda: memory_limit(pod.group) == 400 * MIB)
    rig.await_setting("Unsupported", "softEvictionThreshold")
    assert (rig.offer().keys(), rig.status()["pressures"]) == ({RECLAIMED_CPU, RECLAIMED_MEMORY}, [])

    exceeded = {"evictionThreshold": {RECLAIMED_MEMORY: 0.25}, "softEvictionThreshold": {RECLAIMED_MEMORY: 0.1}}
    apply_admin_qos(rig.cluster, **exceeded, thresholdMetToleranceDuration=3600)
    wait_for("the threshold to be met", lambda: rig.status()["pressures"])
    rig.await_view()
    assert (rig.status()["evictions"], rig.is_deleting(pod)) == ([], False)

    apply_admin_qos(rig.cluster, **exceeded, thresholdMetToleranceDuration=0, gracePeriod=47)
    wait_for("the eviction", lambda: rig.is_deleting(pod))
    assert rig.cluster.get(pod.path)["metadata"]["deletionGracePeriodSeconds"] == 47
    assert rig.log().count("softEvictionThreshold") == 1


def test_a_configuration_that_was_never_good_still_hides_the_weaker_one(rig):
    ADMIN_QOS.install(rig.cluster)
    apply_admin_qos(rig.cluster, evictionThreshold={RECLAIMED_MEMORY: 0.01})
    bad = {"evictionConfig": {"reclaimedResourcesEvictionConfig": {"gracePeriod": -5}}}
    ADMIN_QOS.apply(rig.cluster, "pool", spec={"nodeLabelSelector": "!spot", "config": bad})
    read(rig, "katalyst")
    rig.boot()
    pod = rig.launch("job", reclaimed(100), annotations=RECLAIMED_CORES)
    wait_for("its limit", lambda: memory_limit(pod.group) == 100 * MIB)
    assert (rig.status()["pressures"], rig.offer(), rig.is_deleting(pod)) == ([], {}, False)
    assert "gracePeriod" in rig.status()["policy"]["error"]

    rig.cluster.delete(f"{ADMIN_QOS.path}/pool")
    wait_for("the weaker one to evict", lambda: rig.is_deleting(pod))


def test_crds_may_be_absent_appear_and_be_deleted(rig):
    rig.environment.append("SUBLET_WATCH_SECONDS=2")
    read(rig, "koordinator,katalyst")
    rig.boot()
    wait_for("it to ask again", lambda: requests_for(rig, ADMIN_QOS.plural).count(404) >= 2)
    assert " warning " not in rig.log()

    ADMIN_QOS.install(rig.cluster)
    apply_admin_qos(rig.cluster)
    wait_for("the offer", lambda: RECLAIMED_MEMORY in rig.offer())
    ADMIN_QOS.install(rig.cluster, served=False)
    wait_for("a 404 that lasts to end the policy", lambda: rig.offer() == {})
    ADMIN_QOS.install(rig.cluster)
    wait_for("the offer", lambda: RECLAIMED_MEMORY in rig.offer())
    ADMIN_QOS.remove(rig.cluster)
    wait_for("the withdrawal", lambda: rig.offer() == {})
    rig.await_ready()


def test_neither_a_passing_404_nor_a_refusal_undoes_the_node(rig):
    ADMIN_QOS.install(rig.cluster)
    apply_admin_qos(rig.cluster)
    read(rig, "katalyst")
    rig.boot()
    pod = rig.launch("job", reclaimed(100), annotations=RECLAIMED_CORES)
    wait_for("its limit", lambda: memory_limit(pod.group) == 100 * MIB)

    ADMIN_QOS.install(rig.cluster, served=False)
    rig.proxy.cut()
    wait_for("the 404", lambda: requests_for(rig, ADMIN_QOS.plural).count(404) >= 2)
    rig.restart()
    rig.await_ready()
    assert policies(rig) == "katalyst-default"

    ADMIN_QOS.install(rig.cluster)
    with without_rights_to(rig.cluster, ADMIN_QOS.plural):
        rig.restart()
        wait_for("readiness to name it", lambda: f"to list {ADMIN_QOS.plural}" in rig.page("/readyz")[1])
        wait_for("the stored policy", lambda: policies(rig) == "katalyst-default")
        rig.stop()
        for file in rig.state_dir.glob("foreign.db*"):
            file.unlink()
        rig.start()
        wait_for("more refusals", lambda: rig.metrics().get(REFUSALS, 0) >= 3)
        assert "sublet_rounds_total" not in rig.metrics(), "with nothing stored, it waits"
    assert (memory_limit(pod.group), rig.is_deleting(pod)) == (100 * MIB, False)
    assert "restore" not in [each["action"] for each in rig.status()["recent"]]


def test_the_config_map_and_the_nodes_overrides_are_followed_and_a_broken_key_keeps_its_last_good_value(rig):
    read(rig, "koordinator")
    rig.boot()
    apply_config_map(rig.cluster, {"colocation-config": colocation(60), "host-application-config": "{}"})
    await_lendable(rig, 600)
    wait_for("the offer", lambda: BATCH_MEMORY in rig.offer())
    rig.await_setting("Unsupported", "host-application-config")

    path = f"/api/v1/nodes/{rig.node}"
    strategy = "node.koordinator.sh/colocation-strategy"
    ratio = "node.koordinator.sh/memory-reclaim-ratio"
    rig.cluster.patch(path, {"metadata": {"annotations": {strategy: '{"memoryReclaimThresholdPercent": 40}'}}})
    await_lendable(rig, 400)
    rig.cluster.patch(path, {"metadata": {"labels": {ratio: "0.3"}}})
    await_lendable(rig, 300)
    rig.cluster.patch(path, {"metadata": {"labels": {ratio: None}, "annotations": {strategy: None}}})
    await_lendable(rig, 600)

    thresholds = '{"clusterStrategy": {"cpuEvictPolicy": "evictByRealLimit", "madeUp": 1}}'
    apply_config_map(rig.cluster, {"colocation-config": colocation(20)[:-1], "resource-threshold-config": thresholds})
    wait_for("the good key", lambda: "madeUp" in rig.log())
    rig.restart()
    rig.await_ready()
    (error,) = wait_for("the report", lambda: rig.report()["policyErrors"])
    assert "colocation-config" in error and rig.status()["policy"]["error"] == error
    await_lendable(rig, 600)
    with closing(sqlite3.connect(rig.state_dir / "cluster.db")) as store:
        kinds = {kind for (kind,) in store.execute("SELECT resource FROM objects")}
    assert kinds == {"nodes", "pods"}

    rig.apply("mine", lending={"memoryMargin": "50%"})
    await_lendable(rig, 500)
    apply_config_map(rig.cluster, {})
    wait_for("lending to end", lambda: (rig.offer(), rig.status()["policy"]["error"]) == ({}, None))


def test_a_viewers_snapshot_holds_the_configuration_that_is_followed(rig):
    apply_config_map(rig.cluster, {"colocation-config": colocation(50)})
    ADMIN_QOS.install(rig.cluster)
    apply_admin_qos(rig.cluster)
    read(rig, "koordinator,katalyst")
    rig.boot()
    rig.publish_views()
    desk = Workstation(rig)
    desk.become_nobody()
    desk.bind("clusterrolebinding", "--clusterrole")
    desk.bind("rolebinding", "--role")
    wait_for("the roles", lambda: desk.run("status", "--node", rig.node).returncode == 0)
    kinds = {each["kind"] for each in desk.ask("snapshot", "--node", rig.node)["items"]}
    assert kinds >= {"ConfigMap", "AdminQoSConfiguration"}


def test_stored_configuration_of_format_1_is_taken_up(rig):
    rig.proxy.refuse()
    rig.state_dir.mkdir(mode=0o700)
    for name in ("cluster", "foreign"):
        sample = (SAMPLES / f"{name}-1.sql").read_text()
        with closing(sqlite3.connect(rig.state_dir / f"{name}.db")) as store:
            store.executescript(sample.replace("worker-1", rig.node))
    StandInKubelet(rig.cluster, rig.scratch).limit_memory(1000 * MIB)
    read(rig, "koordinator")
    rig.start()
    await_lendable(rig, 500)
    assert rig.status()["dryRun"], "without the server, it cannot know that koordlet has gone"


def test_it_takes_over_from_koordlet_and_stands_down_when_that_returns(rig):
    NODE_SLO.install(rig.cluster)
    NODE_SLO.apply(rig.cluster, rig.node, spec={"resourceUsedThresholdWithBE": {"enable": False}})
    apply_config_map(rig.cluster, {"colocation-config": colocation(60)})
    koordlet = add_koordlet(rig)
    read(rig, "koordinator", delay="1h")
    rig.boot()
    pod = rig.launch("job", lent(cpu=500, memory="100Mi"), labels=BEST_EFFORT)
    before = knobs(pod.group)
    wait_for("the verdict", lambda: "would write pod/default/job" in rig.log())
    rig.await_setting("Replaced", "koordlet runs here as default/koordlet")
    assert rig.metrics()["sublet_dry_run"] == 1
    assert (rig.report()["state"], rig.metrics()['sublet_foreign_agent_running{product="koordinator"}']) == (
        "DryRun",
        1,
    )
    assert f"koordinator-slo-{rig.node}" in policies(rig)

    # Between two of its pods, even with a restart of ours.
    rig.cluster.delete(pod_path(koordlet), grace=0)
    wait_for("the gap", lambda: "koordlet has just gone" in rig.log())
    rig.restart()
    rig.await_ready()
    assert (rig.status()["dryRun"], rig.offer(), knobs(pod.group)) == (True, {}, before)

    koordlet = add_koordlet(rig)
    add_koordlet(rig, "impostor", host_path="/var/log")
    read(rig, "koordinator", delay="200ms")
    rig.restart()
    rig.await_ready()
    rig.cluster.delete(pod_path(koordlet), grace=0)
    wait_for("the takeover", lambda: quota(pod.group) == 50_000 and rig.offer() and rig.report()["state"] == "Active")
    assert (policies(rig), rig.metrics()['sublet_foreign_agent_running{product="koordinator"}']) == ("koordinator", 0)

    add_koordlet(rig)
    wait_for("it to stand down", lambda: knobs(pod.group) == before and annotation(rig) is None)
    assert (rig.offer(), rig.is_deleting(pod)) == ({BATCH_CPU: "500", BATCH_MEMORY: "100Mi"}, False)
    rig.await_ready()


def test_a_custom_node_resource_counts_only_while_katalysts_agent_runs(rig):
    for kind in (ADMIN_QOS, NODE_RESOURCE):
        kind.install(rig.cluster)
    apply_admin_qos(rig.cluster)
    allocatable = {RECLAIMED_CPU: "1000", RECLAIMED_MEMORY: "10Mi"}
    NODE_RESOURCE.apply(rig.cluster, rig.node, status={"resources": {"allocatable": allocatable}})
    theirs = add_katalyst_agent(rig)
    read(rig, "katalyst")
    rig.boot()
    pod = rig.launch("job", reclaimed(100), annotations=RECLAIMED_CORES)
    wait_for("the verdict", lambda: "would evict default/job" in rig.log())
    assert (rig.status()["memoryBytes"]["lendable"], rig.offer()) == (10 * MIB, {})

    rig.cluster.delete(pod_path(theirs), grace=0)
    wait_for("the takeover", lambda: rig.offer() and memory_limit(pod.group) == 100 * MIB)
    assert rig.status()["memoryBytes"]["lendable"] > 500 * MIB

    add_katalyst_agent(rig)
    wait_for("it to stand down", lambda: (rig.offer(), memory_limit(pod.group)) == ({}, None))
    assert not rig.is_deleting(pod)
