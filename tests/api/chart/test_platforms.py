"""The chart under what GKE, AKS and OpenShift add to Kubernetes, and beside virtual nodes."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.checkout import CHART, built
from lab.cluster.agent import DAEMON_SET, install_chart
from lab.cluster.control_plane import ClusterError
from lab.cluster.platforms import ADMISSION, ENFORCER_OFF, openshift_admission, run_aks_enforcer
from lab.objects.api import NAMESPACE
from lab.waiting import wait_for
from tests.api.chart.rig import DESCHEDULER, constraints, forget_lending, render

pytestmark = pytest.mark.slow

PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"
WEBHOOKS = [f"{ADMISSION}/{kind}webhookconfigurations/sublet-controller" for kind in ("mutating", "validating")]
NODES = {
    "blue": {"pool": "blue"},
    "green": {"pool": "green", "eks.amazonaws.com/compute-type": "ec2"},
    "fargate": {"pool": "blue", "eks.amazonaws.com/compute-type": "fargate"},
    "virtual-node-aci-linux": {"pool": "green", "type": "virtual-kubelet"},
}
VIRTUAL = {"fargate", "virtual-node-aci-linux"}
WORKLOADS = {"agent": "DaemonSet", "controller": "Deployment", "descheduler": "Deployment", "uninstall": "Job"}


@pytest.fixture(scope="module", autouse=True)
def controllers(cluster):
    """Kubernetes' own make the pods here. The other modules stand in for them."""
    for name, labels in NODES.items():
        cluster.add_node(name, labels=labels)
    with cluster.controllers("daemonset", "deployment", "replicaset", "job", "garbagecollector"):
        yield
    cluster.delete(f"{PODS}?labelSelector=app.kubernetes.io/name=sublet", grace=0)
    cluster.delete("/api/v1/nodes?labelSelector=pool")


@pytest.fixture(scope="module")
def templates(cluster):
    objects = render(cluster, *DESCHEDULER)
    return {part: objects[kind, f"sublet-{part}"]["spec"]["template"] for part, kind in WORKLOADS.items()}


def try_pod(cluster, template, namespace=NAMESPACE):
    pod = {"metadata": {"name": "trial"}, "spec": template["spec"]}
    return cluster.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", pod)


def pods_of(cluster, part):
    return cluster.get(f"{PODS}?labelSelector=app.kubernetes.io/component={part}")["items"]


def await_agents(cluster, nodes):
    """With no scheduler, a DaemonSet's pod names its node only in its affinity."""

    def node_of(pod):
        required = pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
        return required["nodeSelectorTerms"][0]["matchFields"][0]["values"][0]

    def counted():
        daemon_set = cluster.get(DAEMON_SET)
        return daemon_set["status"].get("observedGeneration") == daemon_set["metadata"]["generation"] and daemon_set

    assert wait_for("the DaemonSet's status", counted)["status"]["desiredNumberScheduled"] == len(nodes)
    wait_for("the agents", lambda: {node_of(pod) for pod in pods_of(cluster, "agent")} == nodes)


def real_nodes(cluster):
    linux = cluster.get("/api/v1/nodes?labelSelector=kubernetes.io/os=linux")["items"]
    return {node["metadata"]["name"] for node in linux} - VIRTUAL


def selectors(cluster):
    return {hook["name"]: hook["namespaceSelector"] for path in WEBHOOKS for hook in cluster.get(path)["webhooks"]}


@pytest.mark.parametrize("part", ["agent", "controller", "descheduler"])
def test_gke_admits_a_critical_pod_in_our_namespace_only(cluster, templates, part):
    status, reply = try_pod(cluster, templates[part])
    assert status == 201, reply
    assert "insufficient quota to match these scopes" in try_pod(cluster, templates[part], "default")[1]["message"]


def test_an_install_that_aks_has_edited_needs_force_once(cluster):
    before = selectors(cluster)
    for path in WEBHOOKS:  # as in the first release
        cluster.patch(path, {"metadata": {"annotations": {ENFORCER_OFF: None}}})
    run_aks_enforcer(cluster)
    with pytest.raises(ClusterError, match=r'conflicts? with "admissionsenforcer"'):
        install_chart(cluster)
    install_chart(cluster, "--force-conflicts")
    run_aks_enforcer(cluster)
    assert selectors(cluster) == before


def test_the_annotation_for_aks_goes_with_the_users_and_injects_no_certificate(cluster):
    def given(**certificate):
        return f"--set-json=controller.certificate={json.dumps(certificate)}"

    objects = render(cluster, given(secretName="mine", annotations={"a": "b"}))
    for kind in ("Mutating", "Validating"):
        annotations = objects[f"{kind}WebhookConfiguration", "sublet-controller"]["metadata"]["annotations"]
        assert annotations == {"a": "b", ENFORCER_OFF: "true"}
    assert cluster.helm("template", CHART, given(annotations={ENFORCER_OFF: "true"}), check=False).stderr == ""


def test_agents_keep_off_virtual_nodes_within_each_of_the_users_terms(cluster):
    await_agents(cluster, real_nodes(cluster))
    terms = [
        {"matchExpressions": [{"key": "pool", "operator": "In", "values": ["blue"]}]},
        *(
            {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [each]}]}
            for each in ("mine", *VIRTUAL)
        ),
        {},
    ]
    preferred = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": terms[0]}]}
    nodes = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}, **preferred}
    try:
        install_chart(cluster, f"--set-json=affinity={json.dumps({'nodeAffinity': nodes})}")
        await_agents(cluster, {"blue", "mine"})
        stored = cluster.get(DAEMON_SET)["spec"]["template"]["spec"]["affinity"]["nodeAffinity"]
        assert preferred.items() < stored.items()
    finally:
        install_chart(cluster, "--reset-values")


def uninstall(cluster, while_the_job_runs):
    """The Job controller makes the pod, and its command runs here, under its account."""
    forget_lending(cluster)
    with ThreadPoolExecutor(1) as pool:
        helm = pool.submit(cluster.helm, "uninstall", "sublet", "--namespace", NAMESPACE, "--timeout=1m")
        (pod,) = wait_for("the Job's pod", lambda: pods_of(cluster, "uninstall"))
        while_the_job_runs()
        token = cluster.token(NAMESPACE, pod["spec"]["serviceAccountName"])
        config = cluster.write_kubeconfig(cluster.folder / "job.kubeconfig", token=token)
        subprocess.run([built("sublet"), *pod["spec"]["containers"][0]["args"], f"--kubeconfig={config}"], check=True)
        cluster.patch(f"{PODS}/{pod['metadata']['name']}/status", {"status": {"phase": "Succeeded"}})
        helm.result()


def test_it_is_upgraded_removed_and_installed_on_all_of_them_at_once(cluster):
    def await_pods(**counts):
        for part, count in counts.items():
            wait_for(f"{count} {part} pods", lambda part=part, count=count: len(pods_of(cluster, part)) == count)

    def check_constraints():
        usable = {part: constraints(cluster, f"sublet-{part}") for part in WORKLOADS}
        assert usable == {**{part: {"nonroot-v2"} for part in WORKLOADS}, "agent": {"privileged"}}

    with openshift_admission(cluster, NAMESPACE):
        try:
            run_aks_enforcer(cluster)
            install_chart(cluster, *DESCHEDULER)
            await_pods(descheduler=1)
            uninstall(cluster, check_constraints)
            await_pods(agent=0, controller=0, descheduler=0)
        finally:
            install_chart(cluster, "--reset-values", "--force-conflicts")
        await_agents(cluster, real_nodes(cluster))
        await_pods(controller=2)


@pytest.mark.parametrize(("value", "part"), [("hostNetwork", "uninstall"), ("controller.hostNetwork", "controller")])
def test_only_a_pod_on_the_hosts_network_gets_the_constraints_that_allow_it(cluster, value, part):
    objects = render(cluster, "--set", f"{value}=true")
    usable = {
        name: [rule["resourceNames"] for rule in role["rules"] if rule["verbs"] == ["use"]]
        for (kind, name), role in objects.items()
        if kind == "Role" and name not in ("sublet-viewer", "sublet-shares")
    }
    usual = {"sublet-controller": [["nonroot-v2"]], "sublet-uninstall": [["nonroot-v2"]]}
    assert usable == {**usual, f"sublet-{part}": [["privileged"]]}
