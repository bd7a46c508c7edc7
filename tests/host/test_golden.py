"""The keys and metrics that programs read from a standalone agent."""

from contextlib import closing

from lab.host.endpoint import Endpoint
from lab.ports import LOOPBACK, reserve_port
from lab.waiting import wait_for
from tests.host.test_memory import POOL
from tests.pinned import assert_golden, metric_names, outline


def test_status_explain_and_metrics(rig):
    """In dry run an eviction stays decided, so every list has an item."""
    with closing(reserve_port()) as reservation:
        served = Endpoint()
        served.port = reservation.getsockname()[1]
        absent = [{"name": "absent", "class": "batch", "cgroup": "sublet-test-absent"}]
        rig.start_with(*POOL, "--dry-run", f"--listen={LOOPBACK}:{served.port}", hostWorkloads=absent)
        rig.launch("service", "web", cpu="100m", memory="8Mi")
        rig.hog("batch", "job", 235)
        wait_for("both to be measured", lambda: None not in [pod["usage"]["cpuMilli"] for pod in rig.status()["pods"]])
        wait_for("the decision", lambda: rig.status()["evictions"])

        status, explanation = rig.ask("status"), rig.ask("explain", "job")
        assert isinstance(explanation.pop("skips"), list)  # Only cgroup v1 has one for this pod.
        assert_golden("host-status.txt", outline(status))
        assert_golden("host-explain.txt", outline(explanation))
        assert_golden("host-metrics.txt", metric_names(served.page("/metrics")[1]))
