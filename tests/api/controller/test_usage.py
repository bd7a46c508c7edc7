"""What each namespace has borrowed, and what the owner of evicted work is told."""

import csv
import json
import subprocess

import pytest

from lab.checkout import SAMPLES, built
from lab.cluster.simulated_nodes import job
from lab.objects.api import NAMESPACE, REPORTS
from lab.objects.manifests import ago
from lab.waiting import wait_for
from tests.api.agent.rig import MIB, lent, memory_limit
from tests.api.controller.rig import usage_path
from tests.host.rig import cpu_seconds, grow

WORK = "i=0; while [ $i -lt 300000 ]; do i=$((i+1)); done"


def usage(fleet, space, *flags):
    rows = fleet.sublet("usage", "-n", space, *flags, "-o", "json")["namespaces"]
    return rows[0] if rows else {}


def await_hours(fleet, space, hours):
    wait_for(f"{hours} h", lambda: usage(fleet, space).get("usedCoreHours") == hours, seen=lambda: usage(fleet, space))


def test_totals_are_counted_once_through_new_leaders_new_reports_and_the_end_of_a_namespace(fleet, cluster):
    space, since = fleet.namespace("2024-01"), ago(5)

    def report(node, hours, since=since):
        fleet.report(
            node, batchUsage={"since": since, "namespaces": [{"namespace": space, "usedCoreSeconds": hours * 3600}]}
        )

    report("a", 1)
    report("b", 1.75)
    report("idle", 0.25)
    leader = fleet.start()
    await_hours(fleet, space, 3)
    leader.stop()
    report("a", 5)
    report("new", 0.5, since=ago(0))
    report("made-anew", 100)
    fleet.start()
    await_hours(fleet, space, 7.5)
    cluster.delete(f"{REPORTS}/idle")
    report("idle", 0.25)
    cluster.delete(f"{REPORTS}/b")
    report("a", 1, since=ago(-1))
    report("made-anew", 101)
    cluster.delete(f"/api/v1/namespaces/{space}")
    wait_for("it to move", lambda: cluster.exists(usage_path(NAMESPACE, space)))
    await_hours(fleet, space, 9.5)
    (row,) = csv.DictReader(fleet.sublet("usage", "-o", "csv").splitlines())
    assert (row["namespace"], float(row["usedCoreHours"])) == ("'2024-01", 9.5)


def test_a_team_reads_its_own_usage_of_format_1_and_no_others(fleet, cluster, tmp_path):
    space = fleet.namespace("ci-sample")
    sample = (SAMPLES / "batch-usage-1.json").read_text().replace("2027-01-04", ago(86400)[:10])
    cluster.create(usage_path(space).removesuffix(f"/{space}"), json.loads(sample))
    cluster.kubectl("-n", space, "create", "rolebinding", "team", "--clusterrole=view", "--user=team")
    config = cluster.write_kubeconfig(tmp_path / "config", certificate=cluster.client_certificate("team"))

    def ask(*flags):
        command = [built("sublet"), "usage", f"--kubeconfig={config}", *flags]
        return subprocess.run(command, capture_output=True, text=True)

    shown = wait_for("the right", lambda: ask("-n", space).stdout).splitlines()[-1]
    assert shown.split() == f"{space} 2.00 4.00 1.00 3.00 0:01:30 4 2 0.50 6 of 64 12Gi of 256Gi".split()
    assert "for your own namespace, give -n" in ask().stderr
    noon = f"{ago(86400)[:10]}T12:30:00Z"
    assert [usage(fleet, space, flag, noon)["usedCoreHours"] for flag in ("--until", "--since")] == [1.5, 0.5]


def test_usage_is_the_cgroups_own_and_the_owner_of_an_evicted_job_is_told(fleet, rig, cluster):
    rig.extra_flags = ["--heartbeat=5s", f"--daemon-set={NAMESPACE}/sublet-agent"]
    rig.boot()
    rig.publish_views()
    views = cluster.webhook_ports.pop()
    controller = fleet.start()
    rig.lend(lending={"cpuFormula": "request"})
    space = fleet.namespace()
    fleet.apply("jobs", namespaces=[space], admission={"onboard": "always"})
    fleet.admitted(space)
    uid = cluster.create(f"/apis/batch/v1/namespaces/{space}/jobs", job("etl", 100, backoffLimit=0))["metadata"]["uid"]
    pods = f"/api/v1/namespaces/{space}/pods"
    (pod,) = wait_for("its pod", lambda: [each for each in cluster.get(pods)["items"] if "nodeName" in each["spec"]])
    name = pod["metadata"]["name"]
    running = rig.kubelet.start(pod, {"main": ["sh", "-c", f'{WORK}; echo; {WORK}; exec "$@"', "sh", *grow(300)]})
    assert running.processes["main"].stdout.readline()
    rig.kill()
    assert running.processes["main"].stdout.readline()
    rig.start()

    # It has done the most work, so only its namespace's share makes it the victim.
    other = rig.launch("other", lent(memory="320Mi"), grow(300))
    wait_for("its limit", lambda: memory_limit(other.group) == 320 * MIB)
    shares = f"/api/v1/namespaces/{NAMESPACE}/configmaps/sublet-shares"
    fleet.apply("heavy", namespaces=["default"], admission={"weight": 1000})
    wait_for("the order", lambda: cluster.get(shares)["data"]["overTheirShare"] == space)
    rig.await_view()
    rig.service("web", 310)
    wait_for("the eviction", lambda: rig.is_deleting(running))
    assert not rig.is_deleting(other)
    used = cpu_seconds(running.group)
    rig.kubelet.finish(running)

    note = wait_for("the event", lambda: [note for _, note in fleet.events(uid) if "memory" in note])[0]
    assert note.startswith(f"pod {name} on node {rig.node}: memory is needed back")
    row = wait_for("its usage", lambda: (found := usage(fleet, space)).get("evictions") and found)
    assert row["usedCoreHours"] * 3600 == pytest.approx(used, rel=0.01) == row["lostCoreHours"] * 3600
    assert controller.metrics()[f'sublet_batch_pods_total{{batch_namespace="{space}",outcome="evicted"}}'] == 1

    assert note in fleet.sublet("explain", "-n", space, "job/etl")
    assert f"Pod {space}/{name}: Evicted, on node {rig.node}" in fleet.sublet("explain", name)
    cluster.webhook_ports[:], kept = [views], list(cluster.webhook_ports)
    try:
        for _ in ("by its events", "by asking every agent"):
            entries = fleet.sublet("audit", name, "--action", "evict", "-o", "json")["entries"]
            assert [(each["node"], each["target"]) for each in entries] == [(rig.node, f"pod/{space}/{name}")]
            cluster.delete(f"/api/v1/namespaces/{space}/events")
    finally:
        cluster.webhook_ports[:] = kept
    cluster.delete(other.path, grace=0)
