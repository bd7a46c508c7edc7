"""What the chart lets the controller do, and what the controller lets agents do."""

import json

import pytest

from lab.checkout import CHART
from lab.cluster.controller import LEASE, NAME
from lab.cluster.fault_proxy import FaultProxy
from lab.objects.api import NAMESPACE
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.chart.rig import add_pod, assert_refused, evict, granted, patch_node, render

HOOKS = "/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations/" + NAME


@pytest.fixture
def nodes(cluster):
    for name in ("mine", "other"):
        cluster.add_node(name)
    yield
    cluster.delete(f"/api/v1/namespaces/{NAMESPACE}/pods", grace=0)
    cluster.delete("/api/v1/nodes")


def test_rbac_grants_these_and_no_more(cluster):
    def each(verbs, *resources):
        return {f"{verb} {resource}" for verb in verbs.split() for resource in resources}

    hooks = (f"admissionregistration.k8s.io {kind}webhookconfigurations {NAME}" for kind in ("mutating", "validating"))
    anywhere = {
        *each("list watch", "sublet.io qospolicies", "sublet.io nodereports", "pods", "namespaces", "limitranges"),
        *each("list watch", "resourcequotas", "scheduling.k8s.io priorityclasses"),
        *each("list watch", "config.koordinator.sh clustercolocationprofiles"),
        *each("list watch patch", *hooks),
        *each("patch", "sublet.io qospolicies/status", "sublet.io nodereports", "nodes/status"),
        *each("get list watch", "nodes"),
        *each("get patch delete", "pods"),
        *each("list create update delete", "sublet.io batchusages"),
        "create events.k8s.io events",
    }
    lease = each("create get update", f"coordination.k8s.io leases {NAME}")
    own = lease | each("create list watch patch", f"secrets {NAME}") | {"patch configmaps sublet-shares"}
    assert granted(cluster, NAME, "default") == anywhere
    assert granted(cluster, NAME, NAMESPACE) == anywhere | own


def test_a_deleted_lease_is_made_again_and_no_other_can_be(fleet, cluster):
    controller = fleet.start()
    wait_for("a leader", controller.is_leading)
    before = cluster.get(LEASE)["metadata"]["uid"]
    cluster.delete(LEASE)
    wait_for("a new Lease", lambda: cluster.exists(LEASE))
    lease = cluster.get(LEASE)
    assert lease["metadata"]["uid"] != before and lease["spec"]["holderIdentity"]

    token = cluster.token(NAMESPACE, NAME)
    rival = {"metadata": {"name": NAME}, "spec": {"holderIdentity": "rival"}}
    assert cluster.request("PUT", LEASE, rival, token=token)[0] in (409, 422), "one who also found none must lose"
    assert cluster.request("PUT", f"{LEASE}-2", {"metadata": {"name": f"{NAME}-2"}}, token=token)[0] == 403
    assert cluster.request("POST", LEASE.rpartition("/")[0], {"metadata": {"name": "another"}}, token=token)[0] == 403


def test_it_cannot_widen_or_redirect_its_webhooks_or_relabel_a_node(cluster, nodes):
    token = cluster.token(NAMESPACE, NAME)
    trial = ("PATCH", f"{HOOKS.format('mutating')}?dryRun=All", {"metadata": {"annotations": {"a": "b"}}})
    wait_for("the admission policy", lambda: cluster.request(*trial, token=token)[0] == 403)
    secrets = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["secrets"]}]
    for kind in ("mutating", "validating"):
        # The last one is about pods, and so has a namespaceSelector.
        hooks = cluster.get(HOOKS.format(kind))["webhooks"]
        *others, hook = sorted(hooks, key=lambda each: each["name"] in ("onboarding.sublet.io", "caps.sublet.io"))
        service = {**hook["clientConfig"]["service"], "name": "another"}
        changes = (
            {"rules": secrets},
            {"rules": secrets, "name": "silent-nodes.sublet.io"},
            {"namespaceSelector": {}},
            {"failurePolicy": "Fail"},
            {"clientConfig": {"service": service}},
            {"clientConfig": {"url": "https://localhost/"}},
        )
        patches = [{"webhooks": [*others, hook | change]} for change in changes]
        for patch in (*patches, {"webhooks": others}, {"metadata": {"annotations": {"a": "b"}}}):
            answer = cluster.request("PATCH", f"{HOOKS.format(kind)}?dryRun=All", patch, token=token)
            assert_refused(answer, "may change only caBundle")
    assert_refused(patch_node(cluster, token, "mine", {"metadata": {"labels": {"a": "b"}}}), "labels, owners")


def test_an_agent_evicts_only_on_its_own_node(fleet, cluster, nodes):
    controller = fleet.start()
    token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, "agent", "mine", "sublet-agent"))
    for name, node in (("near", "mine"), ("far", "other"), ("farther", "other")):
        add_pod(cluster, name, node)
    wait_for("the webhook", lambda: evict(cluster, token, "far", dry_run=True)[0] == 403)
    assert_refused(evict(cluster, token, "far"), "only the pods of its own node")
    assert evict(cluster, token, "near")[0] == evict(cluster, None, "farther")[0] == 201
    assert evict(cluster, token, "gone")[0] == 404
    wait_for("the log", lambda: 'refused the agent of "mine"' in controller.log())


def test_an_eviction_that_cannot_be_checked_is_put_off(fleet, cluster, nodes):
    token = cluster.token(NAMESPACE, "sublet-agent", pod=add_pod(cluster, "agent", "mine", "sublet-agent"))
    add_pod(cluster, "far", "other")
    with FaultProxy(cluster.port) as proxy:
        controller = fleet.start(server=f"https://{LOOPBACK}:{proxy.port}")
        wait_for("the webhook", lambda: evict(cluster, token, "far", dry_run=True)[0] == 403)
        proxy.refuse()
        assert evict(cluster, token, "far")[0] == 429
        proxy.heal()
        controller.stop()


def test_its_pod_is_restricted_and_it_can_be_turned_off(fleet, cluster):
    given = "controller.certificate.secretName=mine,controller.certificate.annotations.a=b"
    objects = render(cluster, "--set", f"{given},controller.evictionFailurePolicy=Fail")
    assert ("Secret", NAME) not in objects and "secrets" not in json.dumps(objects["Role", NAME])
    assert objects["ValidatingWebhookConfiguration", NAME]["webhooks"][0]["failurePolicy"] == "Fail"
    space = fleet.namespace(**{"pod-security.kubernetes.io/warn": "restricted"})
    workload = json.dumps({**objects["Deployment", NAME], "metadata": {"name": "trial", "namespace": space}})
    assert cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=workload).stderr == ""

    objects = render(cluster, "--set", "controller.enabled=false")
    assert NAME not in [name for _, name in objects] and "--heartbeat" not in json.dumps(list(objects.values()))
    done = cluster.helm("template", "sublet", CHART, "--set", "controller.certificate.secretName=mine", check=False)
    assert "goes with caBundle" in done.stderr
