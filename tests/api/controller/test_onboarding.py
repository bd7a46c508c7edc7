"""What the webhook does to pods, through the API server."""

import pytest

from lab.cluster.agent import install_chart
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, NAMESPACE, RECLAIMED_CPU, RECLAIMED_MEMORY, REPORTS
from lab.waiting import wait_for
from tests.api.agent.foreign import Kind
from tests.api.controller.rig import ASKS, NO_PODS, manifest, onboard_all

LENT = {"requests": {BATCH_CPU: "250", BATCH_MEMORY: "64Mi"}, "limits": {BATCH_CPU: "1k", BATCH_MEMORY: "128Mi"}}
ALWAYS = {"onboard": "always"}
PROFILE = Kind("ClusterColocationProfile", "config.koordinator.sh")
PRIORITIES = "/apis/scheduling.k8s.io/v1/priorityclasses"
BELOW = ("sublet-batch", -5, "Never")
PREEMPTS = "PreemptLowerPriority"


@pytest.fixture
def space(fleet):
    """A namespace whose pods are onboarded."""
    fleet.start()
    fleet.lend()
    name = fleet.namespace()
    fleet.apply("jobs", namespaces=[name], admission=ALWAYS)
    fleet.admitted(name)
    return name


def resources(pod, kind="containers"):
    return pod["spec"][kind][0]["resources"]


def limit_range(cluster, space, **limits):
    spec = {"limits": [{"type": "Container", **limits}]}
    body = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "range"}, "spec": spec}
    cluster.apply(f"/api/v1/namespaces/{space}/limitranges", body)


def test_all_containers_are_converted_and_a_second_pass_changes_nothing(fleet, space):
    first = {"name": "first", "image": "none", "resources": {"limits": {"cpu": "0.5", "example.com/gpu": "1"}}}
    pod = fleet.admitted(space, manifest(initContainers=[first]))
    assert (resources(pod), pod["status"]["qosClass"]) == (LENT, "BestEffort")
    assert resources(pod, "initContainers") == {kind: {BATCH_CPU: "500", "example.com/gpu": "1"} for kind in LENT}
    assert pod["metadata"]["labels"] == {"sublet.io/class": "batch"}

    metadata = {key: pod["metadata"][key] for key in ("name", "labels", "annotations", "ownerReferences")}
    again = fleet.admitted(space, {"metadata": metadata, "spec": pod["spec"]})
    assert again["spec"] == pod["spec"] and metadata.items() <= again["metadata"].items()


def priority(fleet, space, **spec):
    status, pod = fleet.try_pod(space, manifest(**spec))
    return status == 201 and tuple(
        pod["spec"].get(key) for key in ("priorityClassName", "priority", "preemptionPolicy")
    )


def test_a_pod_that_names_no_priority_class_goes_below_services(fleet, space, cluster):
    assert priority(fleet, space) == BELOW
    assert priority(fleet, space, nodeName="worker") == priority(fleet, "default") == (None, 0, PREEMPTS)
    try:
        cluster.create(PRIORITIES, {"metadata": {"name": "mine"}, "value": 7})
        wait_for("its own", lambda: priority(fleet, space, priorityClassName="mine") == ("mine", 7, PREEMPTS))

        cluster.create(PRIORITIES, {"metadata": {"name": "usual"}, "value": 100, "globalDefault": True})
        wait_for("the global default", lambda: priority(fleet, "default") == ("usual", 100, PREEMPTS))
        wait_for("ours in its place", lambda: priority(fleet, space) == BELOW)
        assert priority(fleet, space, priorityClassName="usual") == ("usual", 100, PREEMPTS)
    finally:
        for name in ("mine", "usual"):
            cluster.request("DELETE", f"{PRIORITIES}/{name}")
        wait_for("no global default", lambda: priority(fleet, "default") == (None, 0, PREEMPTS))


def test_a_policy_can_name_another_priority_class_or_none(fleet, space, cluster):
    cluster.create(PRIORITIES, {"metadata": {"name": "expendable"}, "value": -100})
    try:
        fleet.apply("jobs", namespaces=[space], admission={**ALWAYS, "priorityClassName": "expendable"})
        wait_for("that one", lambda: priority(fleet, space) == ("expendable", -100, PREEMPTS))
        fleet.apply("none", priority=1, namespaces=[space], admission={"priorityClassName": ""})
        assert resources(fleet.admitted(space, saying="none")) == LENT
        assert priority(fleet, space) == (None, 0, PREEMPTS)
    finally:
        cluster.delete(f"{PRIORITIES}/expendable")


def test_without_its_priority_class_pods_are_still_onboarded_and_it_says_so(fleet, cluster):
    controller = fleet.start()
    onboard_all(fleet)
    cluster.delete(f"{PRIORITIES}/sublet-batch")
    try:
        wait_for("the problem", lambda: "no PriorityClass sublet-batch" in controller.page("/readyz")[1])
        status, pod = fleet.try_pod("default")
        assert (status, resources(pod), pod["spec"]["priority"]) == (201, LENT, 0)
    finally:
        install_chart(cluster, *NO_PODS)
    wait_for("the class", lambda: priority(fleet, "default") == BELOW)


def test_it_never_touches_kube_system_or_its_own_namespace(fleet, space):
    fleet.apply("jobs", podSelector={}, admission=ALWAYS)
    fleet.admitted("default")
    for name in ("kube-system", NAMESPACE):
        status, pod = fleet.try_pod(name)
        assert (status, resources(pod), pod["metadata"].get("annotations")) == (201, ASKS, None)


def test_a_stronger_policy_wins_and_selectors_hold(fleet, space):
    fleet.apply("spare", priority=1, podSelector={"matchLabels": {"role": "driver"}}, exempt=True)
    chosen = {"namespaceSelector": {"matchLabels": {"tier": "etl"}}, "resourceNames": "reclaimed", **ALWAYS}
    fleet.apply("etl", podSelector={}, admission={**chosen, "labels": {"team": "a"}, "schedulerName": "other"})
    pod = fleet.admitted(fleet.namespace(tier="etl"), saying="etl")
    assert resources(pod) == {key: {RECLAIMED_CPU: "1k", RECLAIMED_MEMORY: "128Mi"} for key in LENT}
    odd = fleet.admitted(pod["metadata"]["namespace"], manifest(resources={"requests": {"memory": "1.1Gi"}}))
    assert resources(odd) == {key: {RECLAIMED_MEMORY: "1181116007"} for key in LENT}
    assert (pod["spec"]["schedulerName"], pod["metadata"]["labels"]["team"]) == ("other", "a")
    assert resources(fleet.try_pod(space, manifest(labels={"role": "driver"}))[1]) == ASKS
    assert resources(fleet.try_pod("default")[1]) == ASKS


def test_it_says_why_it_leaves_a_pod_alone(fleet, space, cluster):
    reads = manifest()
    reads["spec"]["containers"][0]["env"] = [
        {"name": "N", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}
    ]
    for name, overhead in (("gvisor", None), ("nvidia-kata", {"podFixed": {"memory": "160Mi"}}), ("nvidia", None)):
        runtime_class = {"metadata": {"name": name}, "handler": name, "overhead": overhead}
        cluster.create("/apis/node.k8s.io/v1/runtimeclasses", runtime_class)
    assert resources(fleet.admitted(space, manifest(runtimeClassName="nvidia"))) == LENT
    for pod, why in (
        (manifest(runtimeClassName="gvisor"), "may be a sandbox"),
        (manifest(runtimeClassName="nvidia-kata"), "may be a sandbox"),
        (manifest(labels={"sublet.io/class": "service"}), "sublet.io/class=service"),
        (manifest(nodeName="worker"), "tied to one node"),
        (manifest(resources={"limits": {"memory": "1Gi", "hugepages-2Mi": "2Mi"}}), "huge pages"),
        ({**reads, "spec": {**manifest()["spec"], "resources": ASKS}}, "at pod level"),
        (reads, "resourceFieldRef"),
    ):
        assert BATCH_MEMORY not in resources(fleet.left_alone(space, why, pod))["limits"]
    cluster.delete(REPORTS)
    fleet.left_alone(space, "no node lends")
    shown = cluster.kubectl("run", "job", "--image=none", "--dry-run=server", "--namespace", space).stderr
    assert "Warning: sublet left this pod alone: it has no owner" in shown


def test_it_works_under_a_limit_range_and_a_quota(fleet, space, cluster):
    limit_range(cluster, space, default=ASKS["limits"], defaultRequest=ASKS["requests"], max={"cpu": "2"})
    quotas = f"/api/v1/namespaces/{space}/resourcequotas"
    cluster.create(
        quotas, {"metadata": {"name": "q"}, "spec": {"hard": {"requests.cpu": "250m", "limits.memory": "64Mi"}}}
    )
    wait_for("the quota", lambda: "used" in cluster.get(f"{quotas}/q")["status"])
    zeroed = {kind: {**amounts, "cpu": "0", "memory": "0"} for kind, amounts in LENT.items()}
    bare = manifest(resources={})
    wait_for(
        "the defaults to be lent", lambda: (got := fleet.try_pod(space, bare))[0] == 201 and resources(got[1]) == zeroed
    )
    status, pod = fleet.try_pod(space, dry_run=False)
    assert (status, resources(pod), pod["status"]["qosClass"]) == (201, zeroed, "BestEffort")

    status, refusal = fleet.try_pod(space, manifest("big", {"limits": {"cpu": "3"}}))
    assert status == 403 and "maximum cpu usage per Container is 2" in refusal["message"]
    cluster.delete(f"{quotas}/q")
    limit_range(cluster, space, min={"memory": "1Mi"})
    assert resources(fleet.left_alone(space, 'the LimitRange "range" gives memory a min', manifest("small"))) == ASKS


def test_a_cap_holds_a_namespaces_batch_onboarded_or_not(fleet, space, cluster):
    fleet.apply("jobs", namespaces=[space], admission={**ALWAYS, "cap": {"cpu": "600m"}})
    wait_for("the cap", lambda: fleet.try_pod(space, manifest(resources={"requests": {"cpu": "1"}}))[0] == 403)
    answers = [fleet.try_pod(space, manifest(name), dry_run=False) for name in "abc"]
    assert [status for status, _ in answers] == [201, 201, 403]
    assert "request 500m CPU, and the namespace's cap is 600m CPU" in answers[2][1]["message"]
    assert fleet.try_pod(space, manifest("own", LENT, {"sublet.io/class": "service"}))[0] == 403
    assert fleet.try_pod(space, manifest("web", ASKS, {"sublet.io/class": "service"}))[0] == 201
    cluster.delete(f"/api/v1/namespaces/{space}/pods/a", grace=0)
    wait_for("the room", lambda: fleet.try_pod(space, manifest("c"))[0] == 201)


def test_it_follows_a_cluster_colocation_profile(fleet, cluster):
    PROFILE.install(cluster)
    controller = fleet.start("--read=koordinator")
    fleet.lend()
    cluster.create(PRIORITIES, {"metadata": {"name": "koord-batch"}, "value": 5000, "preemptionPolicy": "Never"})
    spec = {
        "namespaceSelector": {"matchLabels": {"koordinator.sh/enable-colocation": "true"}},
        "selector": {"matchLabels": {"app": "spark"}},
        "qosClass": "BE",
        "priorityClassName": "koord-batch",
        "koordinatorPriority": 1000,
        "patch": {"spec": {}},
    }
    header = {"apiVersion": "config.koordinator.sh/v1alpha1", "kind": PROFILE.name, "metadata": {"name": "spark"}}
    try:
        cluster.apply(PROFILE.path, {**header, "spec": spec})
        space = fleet.namespace(**spec["namespaceSelector"]["matchLabels"])
        pod = fleet.admitted(space, manifest(labels={"app": "spark"}))
        assert (resources(pod), pod["spec"]["priority"], pod["spec"]["preemptionPolicy"]) == (LENT, 5000, "Never")
        assert pod["metadata"]["labels"] == {
            "app": "spark",
            "koordinator.sh/qosClass": "BE",
            "koordinator.sh/priority": "1000",
        }
        assert resources(fleet.try_pod(space)[1]) == ASKS
        wait_for("the note", lambda: "spec.patch has no effect" in controller.log())
    finally:
        PROFILE.remove(cluster)
        cluster.delete(f"{PRIORITIES}/koord-batch")
