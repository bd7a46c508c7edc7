"""Limits that follow harm, and latency objectives, for the pods of a Node."""

import pytest

from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.agent.rig import lent
from tests.harm import file_user, harm_limits, metrics_server, read_limits, uncached_file


def start_service(node, **latency):
    web = node.launch("web", {"requests": {"cpu": "100m"}}, labels={"app": "web"})
    node.cluster.patch(f"{web.path}/status", {"status": {"podIP": LOOPBACK, "podIPs": [{"ip": LOOPBACK}]}})
    node.apply(cpu={"cap": {"enabled": False}})
    node.apply("web", podSelector={"matchLabels": {"app": "web"}}, latency=latency)


def latency_of_web(node):
    return node.pod_status("web").get("latency") or {}


@pytest.mark.cgroup_v2
def test_batch_is_limited_and_a_best_effort_pod_beside_it_is_not(node):
    with metrics_server() as metrics:
        start_service(node, **metrics.objective())
        wait_for("its latency", lambda: latency_of_web(node).get("microseconds") == 1000)
        reader = file_user("direct", uncached_file(node.folder / "data", 1))
        job, proxy = node.launch("job", lent(cpu=500), reader), node.launch("proxy", {}, reader)
        limited = job.group if job.group.is_v2 else job.containers["main"]
        metrics.is_slow = lambda: not read_limits(limited)
        wait_for("the limit", lambda: read_limits(limited))
        for group in (proxy.group, proxy.containers["main"], node.kubelet.groups["BestEffort"]):
            assert read_limits(group) == {}
        assert (job.group.read("pids.max") != "max", proxy.group.read("pids.max")) == (True, "max")

        node.cluster.delete(job.path, grace=30)
        wait_for(
            "a pod that is ending to be let go", lambda: harm_limits(node, "disk_reads") and not read_limits(limited)
        )
