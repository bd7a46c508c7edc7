"""Who is ended on a real kubelet when things are not as they should be, and what is said of it."""

import pytest

from lab.host.cgroups import MIB
from lab.node.machine import eventually
from lab.objects.api import PODS
from tests.node.cgroup_files import kernel_kills
from tests.node.pods import container, lent, manifest
from tests.node.surge import HOG_LIMIT_MIB, growing_service, hog


@pytest.fixture(scope="module")
def installed(release):
    release.install()
    return release


@pytest.fixture(autouse=True)
def lending(pods, installed):
    pods.remove_all()
    installed.apply_policy({})


def holding(pods, pod):
    pods.create(pod)
    pods.admitted(pod["metadata"]["name"])
    return pods.await_output(pod["metadata"]["name"], "holding")


def audit(release, action):
    return [entry["target"] for entry in release.status("audit")["entries"] if entry["action"] == action]


def kubelets_victims(pods, *names):
    """By their Events, since a pod that exits with 0 in time ends as Succeeded, with no reason in its status."""
    events = ((name, each["reason"], each["source"].get("component")) for name in names for each in pods.events(name))
    return {name for name, reason, source in events if (reason, source) == ("Evicted", "kubelet")}


def test_a_pod_that_outlives_its_grace_goes_before_a_healthy_one(node, pods, release):
    small = container(command="sublet-grow --to 40", resources=lent(cpu_request=100, cpu_limit=500, mebibytes=64))
    stuck = holding(pods, hog("stuck"))
    holding(pods, manifest("healthy", small))
    pods.create(growing_service("service"))
    service = pods.await_output("service", "started")
    before, since = (pods.lives("healthy", "service"), kernel_kills(node)), len(node.cluster.audit())
    node.guest.run("systemctl stop kubelet")
    try:
        node.cluster.delete(f"{PODS}/stuck", grace=1)
        pods.signal(service, "USR1")
        eventually("the service to grow", lambda: "holding" in node.logs(service))
        assert "pod/default/stuck" in audit(release, "kill")
        assert not node.guest.run(f"cat {node.container_cgroup(stuck, 'main')}/cgroup.procs", check=False).stdout
    finally:
        node.restart_kubelet()
    assert release.evictions(since) == []
    assert (pods.lives("healthy", "service"), kernel_kills(node)) == before


def test_a_borrower_keeps_its_limits_and_is_evicted_after_the_policy_has_gone(node, pods, release):
    job = node.pod_cgroup(holding(pods, hog("job")))
    pods.create(growing_service("service"))
    service = pods.await_output("service", "started")
    before, since = (pods.lives("service"), kernel_kills(node)), len(node.cluster.audit())
    node.cluster.kubectl("delete", "qospolicies", "--all")
    eventually("the agent to notice", lambda: "batch is guarded until it ends" in release.log())
    limits = [node.guest.read(f"{job}/{file}").strip() for file in ("memory.max", "cpu.idle")]
    assert limits == [str(HOG_LIMIT_MIB * MIB), "1"]
    pods.signal(service, "USR1")
    eventually("the service to grow", lambda: "holding" in node.logs(service))
    assert set(release.evictions(since)) == {"job"}
    assert (pods.lives("service"), kernel_kills(node)) == before
    eventually("the offer to go", lambda: not release.is_marked_as_lending())


def test_a_service_that_the_kernel_kills_at_its_limit_is_in_the_audit_trail(pods, release):
    main = container(on_usr1="sublet-grow --to 100", resources={"limits": {"memory": "32Mi"}})
    pods.create(manifest("greedy", main))
    pods.signal(pods.await_output("greedy", "started"), "USR1")
    eventually("the entry", lambda: "pod/default/greedy" in audit(release, "oom-kill"))


def test_a_kubelet_left_to_itself_evicts_an_onboarded_pod_before_a_service(node, pods, release):
    """The service is further past its request, so at equal priorities it would go first."""
    release.apply_policy({"memory": {"enabled": False}})
    onboarding = {"podSelector": {"matchLabels": {"app": "job"}}, "admission": {"onboard": "always", "ownerless": True}}
    release.apply_policy(onboarding, name="onboarding")
    main = container(command="sublet-grow --to 300", resources={"requests": {"cpu": "100m", "memory": "320Mi"}})
    wanted = manifest("job", main, labels={"app": "job"}, restartPolicy="Never")
    eventually("the webhook", lambda: "priorityClassName" in node.cluster.create(f"{PODS}?dryRun=All", wanted)["spec"])
    job = holding(pods, wanted)
    assert job["spec"]["priorityClassName"] == "sublet-batch" and job["spec"]["priority"] == -5
    # Only now, since a new kubelet measures every pod. It measures a new pod while that is still empty, and until its
    # next sample, up to a minute later in the lab, it ranks the pod as within its request.
    node.reconfigure_kubelet(evictionHard={"memory.available": "300Mi"})
    try:
        limit_mib = int(node.guest.read(f"{node.class_cgroup('Guaranteed')}/memory.max")) // MIB
        grow = f"sublet-grow --to {limit_mib - 300 - 220} --rate 30 --steady"
        pods.create(manifest("service", container(on_usr1=grow, resources={"requests": {"memory": "64Mi"}})))
        service = pods.await_output("service", "started")
        before = pods.lives("service")
        pods.signal(service, "USR1")
        victims = eventually("the kubelet's eviction", lambda: kubelets_victims(pods, "job", "service"))
        assert victims == {"job"}, [each["message"] for each in pods.events("service")]
        eventually("the service to grow", lambda: "holding" in node.logs(service))
        assert pods.lives("service") == before
    finally:
        print(node.guest.run("journalctl -o cat -u kubelet --grep 'Eviction manager' -n 20", check=False).stdout)
        pods.remove_all()
        node.reconfigure_kubelet()
