"""The descheduler's part of the chart."""

import json

import pytest
import yaml

from lab.checkout import CHART
from lab.objects.api import NAMESPACE
from lab.objects.manifests import policy
from tests.api.chart.rig import granted, render
from tests.api.descheduler.rig import RUNNING
from tests.cases.descheduling import NODES, deschedule

NAME = "sublet-descheduler"
READS = {
    f"{verb} {resource}"
    for verb in ("list", "watch")
    for resource in (
        *("nodes", "pods", "namespaces", "persistentvolumeclaims", "policy poddisruptionbudgets"),
        *("scheduling.k8s.io priorityclasses", "sublet.io nodereports"),
    )
} | {"list metrics.k8s.io nodes", "list metrics.k8s.io pods"}


def test_rbac_grants_these_and_no_more(cluster):
    everywhere = READS | {"create pods/eviction", "create events.k8s.io events"}
    leases = {f"{verb} coordination.k8s.io leases {NAME}" for verb in ("create", "get", "update")}
    assert granted(cluster, NAME, "kube-system") == everywhere
    assert granted(cluster, NAME, NAMESPACE) == everywhere | leases
    assert granted(cluster, NAME, "default") == everywhere | {"get secrets prometheus"}


@pytest.mark.parametrize("kind", ["CronJob", "Deployment"])
def test_its_pod_is_restricted_and_its_command_line_is_taken(cluster, tmp_path, kind):
    text = f"# Ours\n{yaml.safe_dump(policy(RUNNING))}"
    (tmp_path / "policy.yaml").write_text(text)
    values = f"descheduler.enabled=true,descheduler.kind={kind},descheduler.extraArgs={{--v=3}},dryRun=true"
    objects = render(cluster, "--set", values, "--set-file", f"descheduler.policy={tmp_path}/policy.yaml")
    assert objects["ConfigMap", NAME]["data"]["policy.yaml"] == text
    assert "pods/eviction" not in json.dumps(objects["ClusterRole", NAME])

    labels = {"pod-security.kubernetes.io/warn": "restricted"}
    cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": "strict", "labels": labels}})
    workload = {**objects[kind, NAME], "metadata": {"name": "trial", "namespace": "strict"}}
    assert (
        cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=json.dumps(workload)).stderr
        == ""
    )

    spec = workload["spec"]["jobTemplate"]["spec"] if kind == "CronJob" else workload["spec"]
    flags = spec["template"]["spec"]["containers"][0]["args"][2:]
    assert {"--dry-run", "--v=3"} < set(flags)
    assert deschedule(text, NODES, *flags)[0] == 0


def test_it_is_off_by_default_and_needs_a_policy(cluster):
    assert not [name for _, name in render(cluster) if name == NAME]
    done = cluster.helm("template", "sublet", CHART, "--set", "descheduler.enabled=true", check=False)
    assert "descheduler.policy is missing" in done.stderr
