"""`sublet uninstall` with only the rights that the chart gives it. The tests play the agents."""

import json

import pytest

from lab.checkout import CHART, built
from lab.cluster.control_plane import Cluster
from lab.cluster.fault_proxy import FaultProxy
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, OWNER, PODS, POLICIES, REPORTS, node_report
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.probe.driver import Probe, plain_kubeconfig
from tests.probe.fake_server import FakeServer, status

NODES = "/api/v1/nodes"
DRAIN = f"{POLICIES}/sublet-uninstall"
DAEMON_SETS = "/apis/apps/v1/namespaces/sublet/daemonsets"
AGENTS = f"{DAEMON_SETS}/sublet-agent"


@pytest.fixture(scope="module")
def own_cluster():
    """Not the shared one, since uninstalling acts on every node and report."""
    with Cluster() as cluster:
        cluster.create("/api/v1/namespaces", {"metadata": {"name": "sublet"}})
        names = ("crd-nodereport", "crd-qospolicy", "uninstall-rbac", "admission-pods")
        parts = [f"--show-only=templates/{name}.yaml" for name in names]
        rendered = cluster.helm("template", "sublet", CHART, "--namespace=sublet", "--kube-version=1.34.0", *parts)
        cluster.kubectl("create", "-f", "-", stdin=rendered.stdout)
        wait_for("the CRDs", lambda: cluster.exists(POLICIES) and cluster.exists(REPORTS))
        yield cluster


@pytest.fixture
def cluster(own_cluster):
    labels = {"app": "agent"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "agent", "image": "none"}]}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    own_cluster.create(DAEMON_SETS, {"metadata": {"name": "sublet-agent"}, "spec": spec})
    yield own_cluster
    own_cluster.request("PATCH", AGENTS, {"metadata": {"finalizers": None}})
    for path in (DAEMON_SETS, POLICIES, REPORTS, PODS, NODES):
        own_cluster.delete(path, grace=0)


@pytest.fixture
def uninstall(cluster, tmp_path):
    started = []

    def start(seconds=60, server=None, token=None):
        token = token or cluster.token("sublet", "sublet-uninstall")
        config = cluster.write_kubeconfig(tmp_path / "config", server=server, token=token)
        started.append(start_uninstall("sublet/sublet-agent", "--kubeconfig", config, f"--timeout={seconds}s"))
        return started[-1]

    yield start
    for run in started:
        run.process.kill()
        run.finish()


def start_uninstall(daemon_set, *flags):
    return Probe(command=[built("sublet"), "uninstall", "--daemon-set", daemon_set, *flags])


def await_line(run, text):
    wait_for(repr(text), lambda: any(text in line["text"] for line in run.lines))


def add_node(cluster, name, *, lending=False, state=None, changed=0):
    lent = {BATCH_CPU: "4000", BATCH_MEMORY: "8Gi"} if lending else {}
    metadata = {"name": name, "annotations": {"sublet.io/lending": "true"} if lending else {}}
    cluster.create(NODES, {"metadata": metadata, "status": {"capacity": {"cpu": "8", **lent}}})
    if state:
        add_report(cluster, name, {"state": state, "changedValues": changed})


def add_report(cluster, name, state):
    cluster.create(REPORTS, node_report(name, **state))


def add_pod(cluster, name, node, cpu, memory, phase="Running"):
    container = {"name": "main", "image": "none", "resources": {"limits": {BATCH_CPU: cpu, BATCH_MEMORY: memory}}}
    cluster.create(PODS, {"metadata": {"name": name}, "spec": {"nodeName": node, "containers": [container]}})
    cluster.patch(f"{PODS}/{name}/status", {"status": {"phase": phase}})


def offered(cluster, node):
    state = cluster.get(f"{NODES}/{node}")["status"]
    assert state["capacity"] == state["allocatable"]
    return state["capacity"]


def collect_garbage(cluster, run):
    """Does the garbage collector's part of a deletion in the foreground."""
    await_line(run, "waiting for the pods of the DaemonSet")
    assert cluster.get(AGENTS)["metadata"]["finalizers"] == ["foregroundDeletion"]
    assert cluster.exists(DRAIN), "an agent could start lending again"
    cluster.patch(AGENTS, {"metadata": {"finalizers": None}})


def test_it_waits_for_every_node_then_removes_the_agents_and_can_be_run_again(cluster, uninstall):
    add_node(cluster, "lending", lending=True, state="Active", changed=9)
    add_node(cluster, "restoring", state="Idle", changed=2)
    add_node(cluster, "unreported", lending=True)
    add_node(cluster, "watching", state="DryRun")
    add_node(cluster, "untouched")
    cluster.patch(
        f"{NODES}/untouched/status", {"status": {"conditions": [{"type": "BatchPressure", "status": "True"}]}}
    )
    add_report(cluster, "removed", {"state": "Active", "changedValues": 5})
    run = uninstall()
    await_line(run, "waiting for 3 nodes: lending, restoring, unreported")
    assert cluster.get(DRAIN)["spec"] == {"priority": 2**31 - 1, "drain": True}

    for name in ("lending", "restoring"):
        cluster.patch(f"{REPORTS}/{name}", {"status": {"state": "Idle", "changedValues": 0}})
    await_line(run, "waiting for 2 nodes: lending, unreported")
    assert "deletionTimestamp" not in cluster.get(AGENTS)["metadata"]
    for name in ("lending", "unreported"):
        cluster.patch(f"{NODES}/{name}", {"metadata": {"annotations": None}})
    collect_garbage(cluster, run)
    assert run.finish() == 0, run.log()
    assert cluster.get(POLICIES)["items"] == cluster.get(REPORTS)["items"] == []
    assert "conditions" not in cluster.get(f"{NODES}/untouched")["status"]

    again = uninstall()
    assert again.finish() == 0, again.log()
    assert not cluster.exists(DRAIN)


def test_it_deletes_the_onboarded_pods_that_still_wait_and_names_the_others(cluster, uninstall):
    notes = {"annotations": {"sublet.io/admitted-by": "ci", "sublet.io/overflow-after": "never"}}
    ours = {**notes, "ownerReferences": [{**OWNER, "apiVersion": "batch/v1", "kind": "Job"}]}
    tracked = {**ours, "finalizers": ["batch.kubernetes.io/job-tracking"]}
    lent = {"containers": [{"name": "main", "image": "none", "resources": {"requests": {BATCH_CPU: "100"}}}]}
    for name, metadata, spec in (
        ("of-a-job", tracked, lent),
        ("queued", ours, {**lent, "schedulingGates": [{"name": "sublet.io/queue"}]}),
        ("by-hand", {**ours, "annotations": {"sublet.io/admitted-by": "ci"}}, lent),
        ("bare", notes, lent),
        ("marked", ours, {"containers": [{"name": "main", "image": "none"}]}),
    ):
        cluster.create(PODS, {"metadata": {"name": name, **metadata}, "spec": spec})
    run = uninstall()
    await_line(run, "deleted 2 onboarded pods that waited")
    await_line(run, "2 pods will stay Pending until made again without batch resources: default/bare, default/by-hand")
    assert [each["metadata"]["name"] for each in cluster.get(PODS)["items"]] == ["bare", "by-hand", "marked"]


def test_at_the_timeout_it_lowers_what_stragglers_offer_and_says_what_to_do(cluster, uninstall):
    add_node(cluster, "down", lending=True, state="Draining", changed=7)
    add_pod(cluster, "a", "down", "500", "1Gi")
    add_pod(cluster, "b", "down", "250", "1Gi", phase="Pending")
    add_pod(cluster, "finished", "down", "1000", "1Gi", phase="Succeeded")
    add_pod(cluster, "terminating", "down", "1000", "1Gi")
    cluster.delete(f"{PODS}/terminating")
    add_node(cluster, "overfull", lending=True)
    add_pod(cluster, "large", "overfull", "9000", "1Gi")
    add_node(cluster, "silent")
    add_report(cluster, "silent", {"state": "Idle"})

    run = uninstall(seconds=0.2)
    assert run.finish() == 1
    assert offered(cluster, "down") == {"cpu": "8", BATCH_CPU: "750", BATCH_MEMORY: str(2 << 30)}
    assert offered(cluster, "overfull") == {"cpu": "8", BATCH_CPU: "4k", BATCH_MEMORY: str(1 << 30)}
    assert offered(cluster, "silent") == {"cpu": "8"}
    assert cluster.exists(DRAIN)
    assert "deletionTimestamp" not in cluster.get(AGENTS)["metadata"]
    for said in (
        "3 nodes not restored within 200ms",
        "node down: its agent last reported the state Draining and 7 changed values",
        "node overfull: it has the annotation sublet.io/lending",
        "node silent: its agent has not reported",
        "`sublet restore`",
        "`helm uninstall --no-hooks`",
    ):
        assert said in run.log()


def test_only_the_names_that_are_ours_are_lowered_and_our_condition_goes(cluster, uninstall):
    cpu, memory = (f"resource.katalyst.kubewharf.io/reclaimed_{name}" for name in ("millicpu", "memory"))
    claim = {"sublet.io/lending": '{"version": 2, "reclaimedBefore": {}}'}
    conditions = [{"type": name, "status": "True"} for name in ("BatchPressure", "Ready")]
    state = {"capacity": {BATCH_CPU: "900", cpu: "900", memory: "900"}, "conditions": conditions}
    cluster.create(NODES, {"metadata": {"name": "down", "annotations": claim}, "status": state})
    container = {"name": "main", "image": "none", "resources": {"limits": {BATCH_CPU: "100", cpu: "200"}}}
    cluster.create(PODS, {"metadata": {"name": "a"}, "spec": {"nodeName": "down", "containers": [container]}})

    assert uninstall(seconds=0.2).finish() == 1
    assert offered(cluster, "down") == {BATCH_CPU: "900", cpu: "200", memory: "0"}
    assert [each["type"] for each in cluster.get(f"{NODES}/down")["status"]["conditions"]] == ["Ready"]


def test_many_nodes_are_listed_in_pages_and_their_pods_at_once(cluster, uninstall):
    for index in range(260):
        add_node(cluster, f"n{index:03}", lending=index >= 230)
    add_pod(cluster, "a", "n259", "500", "1Gi")
    requests_before = len(cluster.audit())
    run = uninstall(seconds=0.2)
    assert run.finish() == 1
    assert run.log().count("it advertises no more than its batch pods request") == 30
    assert [offered(cluster, name)[BATCH_CPU] for name in ("n230", "n259")] == ["0", "500"]
    ours = [event["requestURI"] for event in cluster.audit()[requests_before:] if event.get("userAgent") == "sublet"]
    assert sum(uri.startswith("/api/v1/pods") for uri in ours) == 1
    assert any(uri.startswith(NODES) and "continue=" in uri for uri in ours)


def test_agents_that_do_not_end_leave_the_drain_policy_in_place(cluster, uninstall):
    run = uninstall(seconds=0.2)
    assert run.finish() == 1
    assert "gave up: waiting for the pods of the DaemonSet sublet/sublet-agent to end" in run.log()
    assert cluster.exists(DRAIN)


def test_it_outlasts_an_api_server_that_is_away(cluster, uninstall):
    with FaultProxy(cluster.port) as proxy:
        proxy.refuse()
        run = uninstall(server=f"https://{LOOPBACK}:{proxy.port}")
        await_line(run, "cannot create and patch qospolicies.sublet.io")
        proxy.heal()
        collect_garbage(cluster, run)
        assert run.finish() == 0, run.log()


def test_a_missing_permission_fails_at_once_and_is_named(cluster, uninstall):
    cluster.create("/api/v1/namespaces/sublet/serviceaccounts", {"metadata": {"name": "powerless"}})
    run = uninstall(seconds=600, token=cluster.token("sublet", "powerless"))
    assert run.finish() == 1
    assert "no permission to create and patch qospolicies.sublet.io" in run.log()


def test_a_node_that_changes_meanwhile_is_read_again_before_it_is_lowered(tmp_path):
    def answer(request):
        patched = any(earlier.path.endswith("/status") for earlier in server.requests)
        metadata = {"name": "n", "uid": "1", "resourceVersion": "7", "annotations": {"sublet.io/lending": ""}}
        node = {"metadata": metadata, "status": {"capacity": {BATCH_CPU: "0" if patched else "9"}}}
        if request.method == "GET":
            return 200, {"metadata": {"resourceVersion": "7"}, "items": [node] if request.path == NODES else []}
        return (409, status(409)) if patched else (200, {})

    with FakeServer(answer) as server:
        run = start_uninstall("a/b", "--kubeconfig", plain_kubeconfig(tmp_path, server.url), "--timeout=1ms")
        assert run.finish() == 1
    (patch,) = [request.body for request in server.requests if request.path.endswith("/status")]
    assert b'"resourceVersion":"7"' in patch
    assert "it advertises no more than its batch pods request" in run.log()


def test_without_the_crds_there_is_nothing_to_wait_for(tmp_path):
    none = (200, {"metadata": {"resourceVersion": "1"}, "items": []})
    with FakeServer(lambda request: none if request.path in (NODES, "/api/v1/pods") else (404, status(404))) as server:
        run = start_uninstall("a/b", "--kubeconfig", plain_kubeconfig(tmp_path, server.url), "-o", "json")
        assert run.finish() == 0, run.log()
    result = json.loads("".join(line["text"] for line in run.lines))
    assert (result["uninstalled"], result["error"]) == (True, None)
    assert "the QoSPolicy CRD is not installed" in result["steps"][0] and result["steps"][0] in run.log()


@pytest.mark.parametrize("name", ["sublet-agent", "a/b/c", "a/b?x"])
def test_a_daemon_set_needs_its_namespace(name):
    run = start_uninstall(name)
    assert run.finish() == 1
    assert "is not NAMESPACE/NAME" in run.log()
