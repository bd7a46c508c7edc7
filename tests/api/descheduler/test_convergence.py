"""With the real scheduler and controllers replacing pods, evictions die down and no budget is exceeded."""

from collections import Counter
from contextlib import closing

from lab.cluster.control_plane import Cluster
from lab.objects.manifests import ANTI_AFFINITY, HOSTNAME, SPREAD, ZONE, node, policy, prefers, shuns, spread, taint
from lab.waiting import wait_for
from tests.api.descheduler.rig import PODS, Rig

QUIET_CYCLES = 25
# Each has its replicas, their CPU and their rules. The last wants to be where RemoveDuplicates does not want it.
APPS = {
    "web": (8, "400m", {}),
    "zonal": (6, "200m", {"topologySpreadConstraints": [spread("zonal", whenUnsatisfiable="ScheduleAnyway")]}),
    "db": (2, "300m", {"affinity": shuns("db")}),
    "giant": (1, "2600m", {}),
    "homesick": (3, "10m", {"affinity": prefers(HOSTNAME, "n1")}),
}
POLICY = policy(
    {
        "DefaultEvictor": {"nodeFit": True},
        "RemovePodsViolatingNodeTaints": {},
        ANTI_AFFINITY: {},
        "RemoveDuplicates": {},
        SPREAD: {"constraints": ["DoNotSchedule", "ScheduleAnyway"]},
        "LowNodeUtilization": {"thresholds": {"cpu": 25}, "targetThresholds": {"cpu": 50}},
    }
)


def workload(app):
    count, cpu, rules = APPS[app]
    metadata, selector = {"name": app, "namespace": "shop"}, {"matchLabels": {"app": app}}
    containers = [{"name": "main", "image": "none", "resources": {"requests": {"cpu": cpu}}}]
    template = {"metadata": {"labels": {"app": app}}, "spec": {"containers": containers, **rules}}
    return [
        {
            "kind": "Deployment",
            "metadata": metadata,
            "spec": {"replicas": count, "selector": selector, "template": template},
        },
        {"kind": "PodDisruptionBudget", "metadata": metadata, "spec": {"maxUnavailable": 1, "selector": selector}},
    ]


def play_kubelets(cluster):
    """Starts the pods that have a node and ends those that are deleted. Gives the Ready pods that it found."""
    ready = []
    for pod in cluster.get(PODS)["items"]:
        path = f"{PODS}/{pod['metadata']['name']}"
        if "deletionTimestamp" in pod["metadata"]:
            cluster.request("DELETE", path, {"gracePeriodSeconds": 0})
        elif pod["status"]["phase"] == "Running":
            ready.append((pod["metadata"]["labels"]["app"], pod["spec"]["nodeName"]))
        elif "nodeName" in pod["spec"]:
            running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            cluster.request("PATCH", f"{path}/status", {"status": running})
    return ready


def test_evictions_fall_to_zero_and_stay_there_within_every_budget(tmp_path):
    with (
        Cluster(scheduler=True, controller_manager=True) as cluster,
        closing(Rig(cluster, tmp_path, cluster.admin_credentials()["token"])) as rig,
    ):
        nodes = [node(f"n{number}", "5", {ZONE: f"z{number // 2}"}) for number in range(6)]
        rig.add(*nodes[:2])
        total = 0
        for app in sorted(APPS, key=lambda each: each not in ("giant", "db")):
            rig.add(*workload(app))
            total += APPS[app][0]
            wait_for(f"{app} to run", lambda total=total: len(play_kubelets(cluster)) == total)
        rig.add(*nodes[2:])
        cluster.patch("/api/v1/nodes/n0", {"spec": {"taints": [taint("retired")]}})
        process = rig.start(POLICY)

        def has_settled():
            ready = play_kubelets(cluster)
            counts = Counter(app for app, _ in ready)
            assert all(counts[app] >= count - 1 for app, (count, _, _) in APPS.items()), counts
            lately = process.cycles()[-QUIET_CYCLES:]
            is_quiet = len(lately) == QUIET_CYCLES and not any(each["evictions"] or each["blocked"] for each in lately)
            return is_quiet and len(ready) == total and ready

        ready = wait_for("evictions to die down", has_settled, 600)
        print([len(each["evictions"]) for each in process.cycles()], sorted(ready))
        assert "n0" not in {on for _, on in ready}
        assert len({on for app, on in ready if app == "web"}) >= 4
        assert any(each["blocked"] for each in process.cycles())
        assert "futile" in {each["check"] for each in process.cycles()[-1]["kept"]}
