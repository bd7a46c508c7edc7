"""The chart's controller in the image, on a real kubelet."""

import json

from lab.host.cgroups import MIB
from lab.node.machine import eventually
from lab.objects.api import BATCH_CPU, PODS, POLICIES, qos_policy
from tests.node.cgroup_files import assert_becomes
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
        dry_run = f"{PODS}?dryRun=All"
        eventually("onboarding", lambda: BATCH_CPU in json.dumps(cluster.create(dry_run, manifest("a"))))
        spec = manifest("job", container(), restartPolicy="Never")["spec"]
        job = {"metadata": {"name": "etl"}, "spec": {"template": {"spec": spec}}}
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

        cluster.patch("/apis/batch/v1/namespaces/default/jobs/etl", {"spec": {"backoffLimit": 0}})
        release.uninstall()
        assert release.evictions(since) == [pod["metadata"]["name"]]
        assert release.refusals(since) == []
    finally:
        cluster.delete(ranges)
        cluster.kubectl("delete", "jobs", "--all")
