"""The cap. Idle priority is turned off here, since with it on batch does not harm the service."""

import os
import signal
import subprocess

from lab.agent import wait_for
from tests.host.rig import is_running, quota, set_quota, spin

UNRANKED = {"batchPriority": "unchanged"}


def test_batch_is_capped_while_a_service_waits_and_freed_afterwards(rig):
    rig.start_with(cpu=UNRANKED)
    _, group = rig.launch("batch", "busy", spin(2))
    service, _ = rig.launch("service", "web", spin(1))
    wait_for("a cap", lambda: quota(group))
    wait_for(
        "its record", lambda: any("a service waited for a CPU" in entry["reason"] for entry in rig.actions("write"))
    )
    service.terminate()
    wait_for("the cap to be lifted", lambda: quota(group) is None)


def test_after_kill_9_the_cap_gives_way_to_the_limit_beneath_it(rig):
    rig.start_with(cpu=UNRANKED)
    limit = os.cpu_count() * 100_000
    _, group = rig.launch("batch", "busy", spin(2), cpu=str(os.cpu_count()))
    rig.launch("service", "web", spin(1))
    first = rig.watchdog()
    os.kill(first, signal.SIGKILL)
    wait_for("another watchdog", lambda: rig.watchdog() not in (None, first))
    watchdog = rig.watchdog()
    rig.pause_when("a cap", lambda: quota(group) < limit)
    rig.kill()
    wait_for("the watchdog to finish", lambda: not is_running(watchdog), seconds=30)
    assert quota(group) == limit


def test_a_successor_lifts_a_cap_when_the_watchdog_died_too(rig):
    group, path, _ = rig.foreign_group("job")
    owners = os.cpu_count() * 100_000
    set_quota(group, owners)
    group.start(spin(2), stdout=subprocess.DEVNULL)
    rig.start_with(cpu=UNRANKED, hostWorkloads=[{"name": "job", "class": "batch", "cgroup": path}])
    service, _ = rig.launch("service", "web", spin(1))
    rig.pause_when("a cap", lambda: quota(group) < owners)
    os.kill(rig.watchdog(), signal.SIGKILL)
    rig.kill()
    assert quota(group) < owners
    service.send_signal(signal.SIGKILL)
    rig.start()
    assert quota(group) == owners
