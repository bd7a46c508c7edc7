"""The keys that programs read from a Kubernetes agent. tests/api/test_monitoring.py has its metrics."""

from lab.waiting import wait_for
from tests.api.agent.rig import lent
from tests.api.agent.test_plugins import lend
from tests.host.rig import SLEEP
from tests.pinned import assert_golden, outline


def test_status_and_explain(node):
    lend(node, "0s", dryRun=True)
    node.apply("disks", io={"batch": [{"device": "/dev/absent", "weight": 5}]})
    node.launch("web", {"requests": {"cpu": "100m", "memory": "8Mi"}}, SLEEP)
    node.launch("job", lent(cpu=100, memory="900Mi"), SLEEP)

    def is_settled():
        status = node.status()
        measured = [pod for pod in status["pods"] if pod["usage"]["cpuMilli"] is not None]
        return len(measured) == 2 and status["dryRunEvictions"] and status["skips"]

    wait_for("every list to have an item", is_settled)
    wait_for("the audit trail", lambda: all(each["changedAt"] for each in node.explain("job").values()))
    assert_golden("node-status.txt", outline(node.ask("status")))
    assert_golden("node-explain.txt", outline(node.ask("explain", "job")))
