"""Utilisation by metrics.k8s.io, by a real Prometheus and by NodeReports."""

import base64
import json
import subprocess

import pytest

from lab.checkout import built
from lab.cluster.certificates import Authority
from lab.cluster.prometheus import running_prometheus
from lab.objects.api import CRDS, node_report, open_crd
from lab.objects.manifests import ago, koordinator_policy, policy, replicas
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.descheduler.rig import SECRET
from tests.cases.descheduling import NODES, names
from tests.probe.fake_server import FakeServer

LOW = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}


def serve_metrics_api(cluster):
    """metrics-server needs kubelets, so custom resources stand in for it."""
    for plural, kind in (("nodes", "NodeMetrics"), ("pods", "PodMetrics")):
        cluster.create(CRDS, open_crd("metrics.k8s.io", "v1beta1", kind, plural, namespaced=plural == "pods"))
        path = f"/apis/metrics.k8s.io/v1beta1/{plural}"
        wait_for(path, lambda path=path: cluster.exists(path))


def test_the_metrics_api(rig, cluster):
    def metrics(kind, name, cpu, **metadata):
        usage = {"usage": {"cpu": cpu, "memory": "1024Ki"}}
        body = usage if kind == "NodeMetrics" else {"containers": [usage]}
        return {"apiVersion": "metrics.k8s.io/v1beta1", "kind": kind, "metadata": {"name": name, **metadata}, **body}

    rig.add(*NODES, *replicas("web", "aaa"))
    given = policy(
        {"LowNodeUtilization": {**LOW, "metricsUtilization": {"metricsServer": True}}},
        metricsCollector={"enabled": True},
    )
    absent = rig.run(given)
    assert absent.returncode == 1
    assert "cannot list nodes.metrics.k8s.io" in absent.stderr
    assert len(rig.staying()) == 3

    serve_metrics_api(cluster)
    rig.add(*(metrics("NodeMetrics", name, cpu) for name, cpu in zip("abc", ("3000000000n", "0", "0"), strict=True)))
    rig.add(*(metrics("PodMetrics", f"web-{number}", "600m", namespace="shop") for number in range(3)))
    # Where no agent runs, a snapshot takes its figures from there too.
    snapshot = [built("sublet"), "snapshot", "--node", "a", "--kubeconfig", cluster.kubeconfig, "-o", "json"]
    items = json.loads(subprocess.run(snapshot, capture_output=True, check=True).stdout)["items"]
    assert [each["usage"]["cpu"] for each in items if each["kind"] == "NodeMetrics"] == ["3000000000n"]
    assert [each["containers"][0]["usage"]["cpu"] for each in items if each["kind"] == "PodMetrics"] == ["600m"] * 3

    process = rig.start(given)
    process.await_cycles(4)
    assert process.evicted() == ["web-0", "web-1"]


def queried(provider, query, **more):
    arguments = {"thresholds": {"MetricResource": 20}, "targetThresholds": {"MetricResource": 50}, **more}
    source = {"source": "Prometheus", "prometheus": {"query": query}}
    return policy(
        {"LowNodeUtilization": {**arguments, "metricsUtilization": source}},
        metricsProviders=[{"source": "Prometheus", "prometheus": provider}],
    )


def query_for(**values):
    return " or ".join(
        f'label_replace(vector({value}), "instance", "{node}", "", "")' for node, value in values.items()
    )


def test_prometheus(rig, tmp_path):
    rig.add(*NODES, *replicas("web", "aaa"))
    with running_prometheus(tmp_path, {}) as prometheus:
        url = f"http://{LOOPBACK}:{prometheus.port}"
        for query, words in (
            ("sum(", "parse error"),
            (query_for(a=90, b=0, c=0), "not from 0 to 1"),
            ("1", "not an instant vector"),
        ):
            done = rig.run(queried({"url": url}, query))
            assert done.returncode == 1
            assert words in done.stderr
        query = query_for(a=0.9, b=0.1, c=0.4)
        assert names(rig.cycle(queried({"url": url}, query, evictionLimits={"node": 2}), "--dry-run")["evictions"]) == [
            "web-0",
            "web-1",
        ]
        assert (
            rig.cycle(queried({"url": url}, query))["evictions"][0]["reason"]
            == "a is overutilized: MetricResource 90% (over 50%)"
        )
    assert rig.staying() == {"web-1", "web-2"}


@pytest.mark.parametrize(("scheme", "authorization"), [("https", "Bearer hush"), ("http", None)])
def test_the_secrets_token_is_sent_only_over_tls(rig, tmp_path, monkeypatch, scheme, authorization):
    data = {"prometheusAuthToken": base64.b64encode(b"hush\n").decode()}
    rig.add(*NODES, {"kind": "Secret", "metadata": SECRET["secretReference"], "data": data})
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.certificate))
    identity = authority.server([LOOPBACK], []) if scheme == "https" else None
    with FakeServer(lambda _: (200, {"data": {"resultType": "vector", "result": []}}), identity) as server:
        rig.cycle(queried({"url": f"{server.url}/prefix/", "authToken": SECRET}, "up"))
    assert [(each.path, each.headers.get("Authorization")) for each in server.requests] == [
        ("/prefix/api/v1/query", authorization)
    ]


def test_node_reports_make_a_node_shed_once_it_has_been_hot_long_enough(rig):
    def report(name, millicores, *pods):
        listed = [{"namespace": "shop", "name": each, "cpuMilli": 900, "memoryBytes": 1} for each in pods]
        usage = {"time": ago(0), "cpuMilli": millicores, "memoryBytes": 1, "pods": listed}
        return node_report(name, usage=usage)

    rig.add(*NODES[:2], *replicas("web", "aaa"), report("a", 3000, "web-1", "web-2"), report("b", 0))
    load = {"lowThresholds": {"cpu": 30}, "highThresholds": {"cpu": 60}, "nodeMetricExpirationSeconds": 3600}
    process = rig.start(koordinator_policy({"LowNodeLoad": load}, leaderElection={"leaderElect": False}))
    process.await_cycles(14)
    assert [len(each["evictions"]) for each in process.cycles()[:14]] == [0] * 5 + [1] + [0] * 8
