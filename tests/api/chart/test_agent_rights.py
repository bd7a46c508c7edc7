"""What the Helm chart's RBAC and admission policies let an agent do."""

import pytest

from lab.cluster.agent import DAEMON_SET, install_chart
from lab.cluster.api_client import APPLY_PATCH, STRATEGIC_PATCH
from lab.cluster.controller import running_controller
from lab.objects.api import NAMESPACE, REPORTS, node_report
from lab.waiting import wait_for
from tests.api.chart.rig import LEND, LENT, add_pod, assert_refused, evict, granted, patch_node, render

PRESSURE = {"type": "BatchPressure", "status": "True", "message": "memory-usage"}


def apply_report(cluster, token, name, status):
    node = cluster.get(f"/api/v1/nodes/{name}")
    owner = {"apiVersion": "v1", "kind": "Node", "name": name, "uid": node["metadata"]["uid"]}
    report = node_report(name, **status)
    report["metadata"]["ownerReferences"] = [owner]
    path = f"{REPORTS}/{name}?fieldManager=sublet&force=true&fieldValidation=Strict"
    return cluster.request("PATCH", path, report, content_type=APPLY_PATCH, token=token)


@pytest.fixture(scope="module")
def token(cluster):
    """That of the agent on the node `mine`, once the server has loaded the admission policies."""
    token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, "agent", "mine", "sublet-agent"))

    def denies(node, patch):
        reply = cluster.request("PATCH", f"/api/v1/nodes/{node}/status?dryRun=All", patch, token=token)[1]
        return "ValidatingAdmissionPolicy" in reply.get("message", "")

    wait_for("admission", lambda: denies("other", LEND) and denies("mine", {"status": {"phase": "Running"}}))
    return token


@pytest.fixture(scope="module")
def far(cluster, token):
    """A pod on the other node, once the server's cache has it."""
    add_pod(cluster, "far", "other")
    wait_for("the policy to see the pod", lambda: evict(cluster, token, "far", dry_run=True, by="agent")[0] == 403)
    return "far"


def try_event(cluster, token, node, kind, name, /, **changes):
    """As the agent on that node would send it."""
    event = {
        "metadata": {"name": "trial"},
        "eventTime": "2026-01-01T00:00:00.000000Z",
        "reportingController": "sublet.io/agent",
        "reportingInstance": node,
        "type": "Normal",
        "reason": "Tried",
        "action": "Try",
        "regarding": {"apiVersion": "v1", "kind": kind, "name": name, "namespace": "default" * (kind != "Node")},
    }
    path = "/apis/events.k8s.io/v1/namespaces/default/events?dryRun=All"
    return cluster.request("POST", path, event | changes, token=token)


@pytest.mark.parametrize("namespace", [NAMESPACE, "default"])
def test_rbac_grants_these_and_no_more(cluster, namespace):
    reads = {"list nodes", "watch nodes", "list pods", "watch pods"}
    assert granted(cluster, "sublet-agent", namespace) == {
        *([] if cluster.is_at_least(36) else reads),
        *(f"impersonate-on:associated-node:{each}" for each in reads),
        "impersonate:associated-node authentication.k8s.io nodes",
        "get apps daemonsets sublet-agent",
        f"get namespaces {NAMESPACE}",
        "patch nodes/status",
        "create pods/eviction",
        "create events.k8s.io events",
        "list sublet.io qospolicies",
        "watch sublet.io qospolicies",
        "create sublet.io nodereports",
        "patch sublet.io nodereports",
        *(f"{verb} configmaps sublet-shares" for verb in ("list", "watch") if namespace == NAMESPACE),
    }


def test_from_kubernetes_1_36_it_reads_only_its_own_node(cluster, token):
    def reads_as_node(*flags):
        rules = render(cluster, *flags)["ClusterRole", "sublet-agent"]["rules"]
        return not any("pods" in rule["resources"] and "list" in rule["verbs"] for rule in rules)

    live = "--api-versions=v1/Pod"
    assert reads_as_node("--kube-version=1.36.2-gke.1", live) and reads_as_node("--set=readOwnNodeOnly=true")
    assert not reads_as_node("--kube-version=1.35.9", live) and not reads_as_node("--kube-version=1.36.0")
    assert not reads_as_node("--kube-version=1.36.0", live, "--set=readOwnNodeOnly=false")

    def may_list(path, node=None):
        words = ["get", "--raw", f"/api/v1/{path}", *([f"--as=system:node:{node}"] if node else [])]
        kubeconfig = cluster.write_kubeconfig(cluster.folder / "agent.kubeconfig", token=token)
        return cluster.kubectl(*words, f"--kubeconfig={kubeconfig}", check=False).returncode == 0

    is_new = cluster.is_at_least(36)
    for path in ("pods?fieldSelector=spec.nodeName=", "nodes?fieldSelector=metadata.name="):
        assert (may_list(f"{path}mine", "mine"), may_list(f"{path}other")) == (is_new, not is_new)
        assert not may_list(f"{path}other", "mine") and not may_list(f"{path}other", "other")
    assert not may_list("pods", "mine") and not may_list("secrets", "mine")


def test_it_lends_lowers_and_withdraws_on_its_own_node(cluster, token):
    before = cluster.get("/api/v1/nodes/mine")
    for amounts, note in ((LENT, "{}"), (dict.fromkeys(LENT, "0"), "[]"), (dict.fromkeys(LENT), None)):
        patch = {
            "metadata": {"annotations": {"sublet.io/lending": note}},
            "status": {"capacity": amounts, "allocatable": amounts},
        }
        status, node = patch_node(cluster, token, "mine", patch)
        assert status == 200, node
        assert {name: node["status"]["allocatable"].get(name) for name in LENT} == amounts
        assert node["metadata"]["annotations"].get("sublet.io/lending") == note
    assert node["status"] == before["status"]


def test_it_lends_on_a_node_with_no_annotations_or_capacity(cluster, token):
    cluster.create("/api/v1/nodes", {"metadata": {"name": "bare"}})
    its_token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, "bare", "bare", "sublet-agent"))
    status, reply = patch_node(cluster, its_token, "bare", LEND)
    assert status == 200, reply


@pytest.mark.parametrize(
    ("patch", "why"),
    [
        ({"status": {"capacity": {"cpu": "64"}}}, "in a Node's capacity"),
        ({"status": {"capacity": {"example.com/gpu": "1"}}}, "in a Node's capacity"),
        ({"status": {"capacity": {**LENT, "memory": None}}}, "in a Node's capacity"),
        ({"status": {"allocatable": {**LENT, "pods": "0"}}}, "in a Node's allocatable"),
        ({"status": {"allocatable": {"cpu": None}}}, "in a Node's allocatable"),
        ({"status": {"conditions": [{"type": "Ready", "status": "False"}]}}, "no condition"),
        ({"status": {"conditions": [PRESSURE]}}, "no condition"),
        ({"status": {"conditions": None}}, "no condition"),
        ({"status": {"addresses": [{"type": "Hostname", "address": "a"}]}}, "nothing in a Node's status but"),
        ({"status": {"nodeInfo": {"kubeletVersion": "v0"}}}, "nothing in a Node's status but"),
        ({"metadata": {"annotations": {"added": "yes"}}}, "no annotation"),
        ({"metadata": {"annotations": {"owner": "sublet"}}}, "no annotation"),
        ({"metadata": {"annotations": None}}, "no annotation"),
        ({"metadata": {"labels": {"pool": "trusted"}}}, "labels, owners or finalizers"),
        ({"metadata": {"labels": None}}, "labels, owners or finalizers"),
        ({"metadata": {"finalizers": ["example.com/keep"]}}, "labels, owners or finalizers"),
        (
            {"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "gone", "uid": "1"}]}},
            "labels, owners or finalizers",
        ),
    ],
)
def test_it_changes_nothing_else_on_its_own_node(cluster, token, patch, why):
    assert_refused(patch_node(cluster, token, "mine", patch), why)


def test_it_sets_and_removes_its_own_condition_and_no_other(cluster, token):
    def merge(*conditions, token=token):
        patch = {"status": {"conditions": conditions}}
        return cluster.request("PATCH", "/api/v1/nodes/mine/status", patch, content_type=STRATEGIC_PATCH, token=token)

    before = merge({"type": "DiskPressure", "status": "False"}, token=None)[1]["status"]["conditions"]
    for message in ("memory-usage", "cpu-usage"):
        status, node = merge({**PRESSURE, "message": message})
        assert status == 200, node
        assert {each["type"]: each.get("message") for each in node["status"]["conditions"]}["BatchPressure"] == message
    assert_refused(merge(PRESSURE, {"type": "Ready", "status": "False"}), "no condition")
    assert_refused(merge({"type": "MemoryPressure", "status": "True"}), "no condition")
    assert_refused(merge({"type": "DiskPressure", "$patch": "delete"}), "no condition")
    assert merge({"type": "BatchPressure", "$patch": "delete"})[1]["status"]["conditions"] == before


def test_it_cannot_cordon_its_node(cluster, token):
    cordon = {"spec": {"unschedulable": True}}
    assert_refused(cluster.request("PATCH", "/api/v1/nodes/mine", cordon, token=token), "cannot patch")
    patch_node(cluster, token, "mine", cordon)
    assert cluster.get("/api/v1/nodes/mine")["spec"] == {}


def test_it_cannot_lend_on_another_node(cluster, token):
    assert_refused(patch_node(cluster, token, "other", LEND), "only its own Node")


def test_it_writes_its_own_report_and_no_other(cluster, token):
    assert apply_report(cluster, token, "mine", {"state": "Active"})[0] == 201
    assert apply_report(cluster, token, "mine", {"state": "Idle"})[0] == 200
    assert_refused(apply_report(cluster, token, "other", {"state": "Active"}), "only its own Node")
    assert apply_report(cluster, None, "other", {"state": "Active"})[0] == 201
    assert_refused(apply_report(cluster, token, "other", {"state": "Idle"}), "only its own Node")


def test_a_token_that_names_no_node_writes_nothing(cluster, token):
    unbound = cluster.token(NAMESPACE, "sublet-agent")
    add_pod(cluster, "spared", "mine")
    assert_refused(patch_node(cluster, unbound, "mine", LEND), "names no node")
    assert_refused(apply_report(cluster, unbound, "mine", {"state": "Draining"}), "names no node")
    assert_refused(evict(cluster, unbound, "spared"), "names no node")
    assert_refused(try_event(cluster, unbound, "mine", "Node", "mine"), "the node that its token names")


def test_with_no_controller_it_evicts_only_its_own_nodes_pods(cluster, token, far):
    assert_refused(evict(cluster, token, far, by="agent"), "only the pods of its own node")
    add_pod(cluster, "unscheduled", "")
    wait_for("a refusal", lambda: evict(cluster, token, "unscheduled", dry_run=True, by="agent")[0] == 403)
    add_pod(cluster, "near", "mine")
    assert evict(cluster, token, "near", by="agent")[0] == 201


@pytest.mark.parametrize("namespace", [NAMESPACE, "kube-public"], ids=["among others", "with no pods"])
def test_it_is_told_that_a_pod_has_gone(cluster, token, far, namespace):
    path = f"/api/v1/namespaces/{namespace}/pods/gone"
    status, reply = cluster.try_eviction(path, token=token, labels={"sublet.io/by": "agent"})
    assert (status, reply["details"]["kind"]) == (404, "pods")


def test_without_the_label_it_evicts_only_what_a_controller_has_checked(cluster, token, far):
    add_pod(cluster, "old-batch", "mine")
    for by in (None, "another"):
        status, reply = evict(cluster, token, far, by=by)
        assert status == 500 and "unlabelled-evictions.sublet.io" in reply["message"], reply
    with running_controller(cluster):
        wait_for("the webhook", lambda: evict(cluster, token, far, dry_run=True)[0] == 403)
        assert_refused(evict(cluster, token, far), "only the pods of its own node")
        assert evict(cluster, token, "old-batch")[0] == 201
        # The controller takes the label off, so the costly policy does not run.
        wait_for("the webhook", lambda: "unlabelled-" in evict(cluster, token, far, by="agent")[1]["message"])
        assert evict(cluster, token, add_pod(cluster, "batch", "mine")["metadata"]["name"], by="agent")[0] == 201


def test_with_the_controller_turned_off_it_must_label_its_evictions(cluster, token, far):
    add_pod(cluster, "new-batch", "mine")
    install_chart(cluster, "--set", "controller.enabled=false,controller.evictionFailurePolicy=Fail")
    try:
        wait_for("the policy", lambda: evict(cluster, token, far, dry_run=True)[0] == 403)
        for by in (None, "another"):
            assert_refused(evict(cluster, token, far, by=by), "must have the label sublet.io/by=agent")
        assert_refused(evict(cluster, token, far, by="agent"), "only the pods of its own node")
        assert evict(cluster, token, "new-batch", by="agent")[0] == evict(cluster, None, far, dry_run=True)[0] == 201
    finally:
        install_chart(cluster, "--reset-values")


def test_a_webhook_that_fails_closed_takes_the_place_of_the_policy_on_pods(cluster):
    objects = render(cluster, "--set", "controller.evictionFailurePolicy=Fail")
    webhooks = objects["ValidatingWebhookConfiguration", "sublet-controller"]["webhooks"]
    assert [each["failurePolicy"] for each in webhooks if "evictions" in each["name"]] == ["Fail", "Fail"]
    assert "sublet-own-pods" not in [name for _, name in objects]


@pytest.mark.parametrize("node", ["n" * 128, "n" * 129], ids=["whole", "cut short"])
def test_it_makes_events_about_its_node_and_pods_whatever_the_nodes_name(cluster, token, node):
    its_token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, node, node, "sublet-agent"))
    instance = node if len(node) <= 128 else f"{node[:125]}..."
    for kind, name in (("Node", node), ("Pod", "batch")):
        status, reply = try_event(cluster, its_token, instance, kind, name)
        assert status == 201, reply


@pytest.mark.parametrize(
    ("subject", "changes", "why"),
    [
        (("Node", "other"), {}, "about its own Node"),
        (("Node", "other"), {"reportingInstance": "other"}, "the node that its token names"),
        (("Pod", "batch"), {"reportingInstance": "other"}, "the node that its token names"),
        (("Pod", "batch"), {"reportingController": "kubelet"}, "reported by sublet.io/agent"),
        (("Pod", "batch"), {"related": {"kind": "Node", "name": "other"}}, "about its own Node"),
        (("Pod", "batch"), {"regarding": {}}, "about its own Node"),
        (("Service", "shop"), {}, "about its own Node"),
    ],
)
def test_it_makes_no_other_event(cluster, token, subject, changes, why):
    assert_refused(try_event(cluster, token, "mine", *subject, **changes), why)


def test_other_users_are_not_confined(cluster, token, far):
    assert patch_node(cluster, None, "other", {"status": {"capacity": {"cpu": "8"}}})[0] == 200
    assert [evict(cluster, None, far, dry_run=True, by=by)[0] for by in (None, "agent")] == [201, 201]
    assert try_event(cluster, None, "other", "Service", "shop")[0] == 201


def test_reading_other_products_grants_only_their_configuration(cluster):
    cluster.create("/api/v1/namespaces", {"metadata": {"name": "koord"}})
    usual = granted(cluster, "sublet-agent", "koord")
    install_chart(cluster, "--set", "read.koordinator=true,read.koordinatorNamespace=koord,read.katalyst=true")
    try:
        arguments = cluster.get(DAEMON_SET)["spec"]["template"]["spec"]["containers"][0]["args"]
        assert {"--read=koordinator", "--koordinator-namespace=koord", "--read=katalyst"} < set(arguments)
        kinds = (
            "slo.koordinator.sh nodeslos",
            "config.katalyst.kubewharf.io adminqosconfigurations",
            "node.katalyst.kubewharf.io customnoderesources",
        )
        anywhere = usual | {f"{verb} {kind}" for verb in ("list", "watch") for kind in kinds}
        there = anywhere | {f"{verb} configmaps slo-controller-config" for verb in ("list", "watch")}
        wait_for("the new rights", lambda: granted(cluster, "sublet-agent", "koord") == there)
        assert granted(cluster, "sublet-agent", "default") == anywhere
    finally:
        install_chart(cluster, "--reset-values")
