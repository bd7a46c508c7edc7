"""`sublet status --cluster`."""

from lab.objects.manifests import ago
from lab.waiting import wait_for


def test_it_sums_the_fresh_reports_and_names_the_nodes_that_need_a_look(fleet, cluster):
    names = ["bare", "late", *(f"old-{number}" for number in range(5))]
    for name in names:
        cluster.add_node(name)
    cluster.add_node("windows", labels={"kubernetes.io/os": "windows"})
    cluster.add_node("fargate", labels={"eks.amazonaws.com/compute-type": "fargate"})
    cluster.add_node("virtual", labels={"type": "virtual-kubelet"})
    try:
        fleet.report("late", heartbeat={"time": ago(3600), "periodSeconds": 60})
        fleet.report("removed")
        for name in names[2:]:
            fleet.report(name, settings=[{"name": "memory.low", "state": "Unsupported", "reason": "cgroup \x1b[31mv1"}])
        shown = fleet.sublet("status", "--cluster", "-o", "json")
        text = fleet.sublet("status", "--cluster")
    finally:
        cluster.delete("/api/v1/nodes")
    assert [shown["cpuMilli"][each] for each in ("reserved", "used", "lent")] == [30_000, 10_000, 5000]
    kinds = {node["node"]: [issue["kind"] for issue in node["issues"]] for node in shown["nodes"]}
    assert kinds == {"bare": ["NoReport"], "late": ["Stale"], **{name: ["Unsupported"] for name in names[2:]}}
    assert text.startswith("Nodes: 7, 5 Active, 1 stale, 1 without a report\n")
    assert "old-0,old-1,old-2 and 2 more" in text and "\x1b" not in text


def test_a_silent_node_that_had_only_memory_to_lend_is_closed_too(fleet, cluster):
    fleet.start()
    fleet.report("busy", cpuMilli={"lendable": 0}, heartbeat={"time": ago(0), "periodSeconds": 1})
    path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sublet-controller"
    wait_for("the hook on bindings", lambda: "busy" in str(cluster.get(path)["webhooks"]))
