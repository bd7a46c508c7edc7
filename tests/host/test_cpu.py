"""The cap, on the machine's real CPUs."""

import os
import signal
import subprocess

import pytest

from lab.waiting import wait_for
from tests.host.rig import await_idle, is_running, quota, spin

pytestmark = pytest.mark.alone

# With idle priority on, batch in the pool does not harm a service.
UNRANKED = {"batchPriority": "unchanged"}


@pytest.mark.cgroup_v2
def test_by_default_idle_batch_is_capped_while_a_service_waits_and_freed_afterwards(rig):
    """Idle priority ranks a group only among its siblings, and this one's parent competes with the service."""
    team, path, sleeper = rig.foreign_group("team")
    sleeper.kill()
    sleeper.wait()
    group = team.child("job")
    group.start(spin(2), stdout=subprocess.DEVNULL)
    rig.start_with(hostWorkloads=[{"name": "job", "class": "batch", "cgroup": f"{path}/job"}])
    await_idle(group)
    service, _ = rig.launch("service", "web", spin(1))
    wait_for("a cap", lambda: quota(group))
    assert group.read("cpu.idle") == "1"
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
    group.limit_cpu(owners)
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
