"""The cap under the default policy, which leaves idle priority on."""

import os
import select
import struct
from collections import Counter

import pytest

from lab.host.inotify import IN_ACCESS, watching
from lab.waiting import wait_for
from tests.host.rig import SLEEP, await_idle, quota, spin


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


def test_a_guaranteed_service_is_watched_as_often_as_the_burstable_group(node):
    node.lend()
    node.batch("job", 10)
    web = node.launch("web", {"limits": {"cpu": "1", "memory": "64Mi"}}, SLEEP)
    node.await_view()
    files = [group.folders["unified"] / "cpu.pressure" for group in (node.kubelet.groups["Burstable"], web.group)]
    reads = Counter()
    with watching(files, IN_ACCESS) as events:
        while reads[1] < 10:
            select.select([events], [], [])
            reads.update(watch for watch, *_ in struct.iter_unpack("iIII", os.read(events, 4096)))
    assert reads[2] >= reads[1] - 2
