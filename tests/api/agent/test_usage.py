"""The usage that an agent reports, and that the descheduler goes by."""

from lab.host.cgroups import MIB
from lab.objects.api import REPORTS, node_report
from lab.objects.manifests import koordinator_policy, node, pod
from lab.waiting import wait_for
from tests.cases.descheduling import cycle


def test_reported_use_reaches_low_node_load(rig):
    rig.extra_flags = ["--report-usage=5s"]
    rig.boot()
    rig.service("web", 100)

    def report_of_web():
        report = rig.cluster.request("GET", f"{REPORTS}/{rig.node}")[1]
        pods = report["status"].get("usage", {}).get("pods", []) if report["kind"] == "NodeReport" else []
        return any(each["name"] == "web" and 100 * MIB <= each["memoryBytes"] < 120 * MIB for each in pods) and report

    report = wait_for("the pod's use", report_of_web)
    usage = report["status"]["usage"]
    assert report["status"]["state"] == "Idle"
    assert usage["memoryBytes"] > 100 * MIB
    rig.lend()
    wait_for("the report to change", lambda: rig.report()["state"] == "Active")
    assert "usage" in rig.report()

    small = node(rig.node)
    small["status"]["allocatable"] = {"cpu": "999", "memory": str(usage["memoryBytes"]), "pods": "9"}
    idle = node_report("idle", usage={**usage, "memoryBytes": 0, "pods": []})
    load = {"lowThresholds": {"memory": 10}, "highThresholds": {"memory": 90}}
    given = koordinator_policy({"MigrationController": {"skipCheckExpectedReplicas": True}, "LowNodeLoad": load})
    plan = cycle(given, [small, node("idle"), report, idle, pod("web", rig.node, metadata={"namespace": "default"})])
    assert [each["pod"] for each in plan["evictions"]] == ["default/web"]
