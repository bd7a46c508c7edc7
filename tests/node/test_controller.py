"""The chart's controller in the image, on a real kubelet."""

import json

import pytest

from lab.cluster.simulated_nodes import outcome_of
from lab.host.cgroups import MIB
from lab.node.machine import eventually
from lab.objects.api import BATCH_CPU, OWNER, PODS, POLICIES, USAGES, qos_policy
from tests.node.cgroup_files import assert_becomes, kernel_kills
from tests.node.pods import container, manifest

ASKS = {"requests": {"cpu": "100m", "memory": "32Mi"}, "limits": {"cpu": "500m", "memory": "64Mi"}}


def test_an_unedited_job_under_a_limit_range_runs_as_batch(node, pods, release):
    cluster, since = node.cluster, len(node.cluster.audit())
    release.install()
    release.apply_policy({})
    cluster.create(POLICIES, qos_policy("jobs", namespaces=["default"], admission={"onboard": "always"}))
    limits = [{"type": "Container", "default": ASKS["limits"], "defaultRequest": ASKS["requests"]}]
    ranges = "/api/v1/namespaces/default/limitranges"
    cluster.create(ranges, {"metadata": {"name": "usual"}, "spec": {"limits": limits}})
    try:
        owned = {**manifest("a"), "metadata": {"name": "a", "ownerReferences": [OWNER]}}
        dry_run = f"{PODS}?dryRun=All"
        eventually("onboarding", lambda: BATCH_CPU in json.dumps(cluster.create(dry_run, owned)["spec"]))
        spec = manifest("job", container(), restartPolicy="Never")["spec"]
        job = {"metadata": {"name": "etl"}, "spec": {"backoffLimit": 0, "template": {"spec": spec}}}
        cluster.create("/apis/batch/v1/namespaces/default/jobs", job)
        running = f"{PODS}?fieldSelector=status.phase=Running"
        (pod,) = eventually("the Job to run", lambda: cluster.get(running)["items"])
        assert pod["status"]["qosClass"] == "BestEffort"

        def in_force():
            return [node.guest.read(f"{node.pod_cgroup(pod)}/{file}").strip() for file in ("cpu.max", "memory.max")]

        assert_becomes("its limits", in_force, ["50000 100000", str(64 * MIB)])
        before = pods.lives(pod["metadata"]["name"])
        node.restart_kubelet()
        assert pods.lives(pod["metadata"]["name"]) == before

        release.uninstall()
        assert release.evictions(since) == [pod["metadata"]["name"]]
        assert release.refusals(since) == []
        (successor,) = eventually("the Job to go on", lambda: cluster.get(running)["items"])
        assert successor["status"]["qosClass"] == "Burstable"
    finally:
        cluster.delete(ranges)
        cluster.kubectl("delete", "jobs", "--all")


JOBS = "/apis/batch/v1/namespaces/default/jobs"


@pytest.fixture
def onboarding(node, release):
    release.install("--set", "controller.heartbeat=10s")
    release.apply_policy({})
    node.cluster.apply(POLICIES, qos_policy("jobs", namespaces=["default"], admission={"onboard": "always"}))
    owned = {**manifest("a"), "metadata": {"name": "a", "ownerReferences": [OWNER]}}
    eventually("onboarding", lambda: BATCH_CPU in str(node.cluster.create(f"{PODS}?dryRun=All", owned)["spec"]))
    yield
    node.cluster.kubectl("delete", "jobs,batchusages", "--all")
    release.uninstall()


def start_job(node, pods, name, main, restart="Never", **spec):
    template = {"spec": manifest(name, main, restartPolicy=restart, **spec)["spec"]}
    node.cluster.create(JOBS, {"metadata": {"name": name}, "spec": {"backoffLimit": 0, "template": template}})
    (pod,) = eventually("its pod", lambda: node.cluster.get(f"{PODS}?labelSelector=job-name={name}")["items"])
    assert BATCH_CPU in json.dumps(pod["spec"]), pod["metadata"]
    return pod["metadata"]["name"]


def test_jobs_without_retries_survive_a_local_kill_and_usage_is_the_cgroups_own(node, pods, release, onboarding):
    cluster = node.cluster

    def total(figure):
        return sum(each["status"]["total"].get(figure, 0) for each in cluster.get(USAGES)["items"])

    # Usage outlives an uninstall.
    earlier = {figure: total(figure) for figure in ("usedCoreSeconds", "evictions")}

    def counted(figure):
        return total(figure) - earlier[figure]

    # On a second try there is nothing left to do.
    script = "test -e /marks/$0 && exit; touch /marks/$0; exec sublet-grow --to 280"
    folder = node.guest.run("mktemp -d").stdout.strip()
    volumes = [{"name": "marks", "hostPath": {"path": folder}}]
    names = {}
    for name, restart in (("never", "Never"), ("on-failure", "OnFailure")):
        main = container(resources={"requests": {"cpu": "100m", "memory": "300Mi"}})
        main |= {"command": ["sh", "-c", script, name], "volumeMounts": [{"name": "marks", "mountPath": "/marks"}]}
        names[name] = start_job(node, pods, name, main, restart, volumes=volumes)
    groups = [node.pod_cgroup(pods.await_output(each, "holding")) for each in names.values()]

    def is_the_same():
        own = sum(int(node.guest.read(f"{group}/cpu.stat").split()[1]) for group in groups) / 1e6
        print(f"the cgroups count {own} s, and sublet {counted('usedCoreSeconds')}")
        return counted("usedCoreSeconds") == pytest.approx(own, rel=0.01)

    eventually("the same count", is_the_same)

    # With no grace to give, the agent's only way is to kill.
    release.apply_policy({"memory": {"killAt": "90%"}})
    grower = container(on_usr1="sublet-grow --to 1250", resources={"requests": {"cpu": "200m", "memory": "200Mi"}})
    pods.create(manifest("service", grower, labels={"sublet.io/class": "service"}))
    service, kills = pods.await_output("service", "started"), kernel_kills(node)
    pods.signal(service, "USR1")
    for name, pod in names.items():
        assert eventually("its end", lambda name=name: outcome_of(cluster.get(f"{JOBS}/{name}"))) == "Complete"
        assert "failed" not in cluster.get(f"{JOBS}/{name}")["status"]
        assert any(each["reason"] == "KilledForMemory" and pod in each["message"] for each in pods.events(name))
    assert kernel_kills(node) == kills
    eventually("the evictions to count", lambda: counted("evictions") == 2)
