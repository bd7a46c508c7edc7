"""The cap under the default policy, which leaves idle priority on."""

import pytest

from lab.waiting import wait_for
from tests.host.rig import await_idle, quota, spin


@pytest.mark.alone
def test_idle_batch_is_capped_when_its_class_takes_cpu_from_a_service(node):
    """Idle priority ranks a pod only within its class, and here the Burstable class weighs as much as the service."""
    node.lend()
    job = node.launch("job", {"requests": {"cpu": "100m"}}, spin(2), labels={"sublet.io/class": "batch"})
    await_idle(job.group)
    web = node.launch("web", {"limits": {"cpu": "1000", "memory": "64Mi"}}, spin(1))
    wait_for("a cap", lambda: quota(job.group))
    assert job.group.read("cpu.idle") == "1"
    assert "a service waited for a CPU" in node.log()
    node.kubelet.finish(web)
    wait_for("the cap to be lifted", lambda: quota(job.group) is None)
