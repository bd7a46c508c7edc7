"""An agent that hangs, and a systemd that does."""

import os
import signal
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from lab.waiting import wait_for
from tests.host.rig import knobs, parent, quota
from tests.host.test_memory import POOL, held  # noqa: F401

LONGER_THAN_A_HANG = 20
FREEZER = Path("/sys/fs/cgroup/freezer")


def test_a_hung_agent_is_killed_and_its_hold_lifted(rig, held):  # noqa: F811
    job, group, free = held
    rig.process.send_signal(signal.SIGSTOP)
    assert rig.await_exit() == -signal.SIGKILL
    wait_for("the watchdog's word", lambda: "has been killed" in rig.log())
    assert knobs(group) == free and job.stdout.readline() == "holding 22\n"
    assert parent(group).read("cpu.idle") == "1", "persistent values stay"
    assert "the agent hung" in rig.attempt("audit", "--action", "restore").stdout
    rig.start()


@contextmanager
def frozen(pid):
    """The freezer of cgroup v1 holds a process in the kernel, even against SIGKILL."""
    own = next(line for line in Path("/proc/self/cgroup").read_text().splitlines() if ":freezer:" in line)
    home = FREEZER / own.split(":", 2)[2].lstrip("/")
    group = home / f"sublet-test-{pid}"
    group.mkdir()
    try:
        (group / "cgroup.procs").write_text(str(pid))
        (group / "freezer.state").write_text("FROZEN")
        yield
    finally:
        (group / "freezer.state").write_text("THAWED")
        os.kill(pid, signal.SIGKILL)
        wait_for("the group to empty", lambda: not (group / "tasks").read_text())
        group.rmdir()


@pytest.mark.slow
@pytest.mark.skipif(not FREEZER.is_dir(), reason="it needs the freezer of cgroup v1")
def test_a_hold_is_lifted_even_if_the_agent_cannot_die(rig, held):  # noqa: F811
    _, group, free = held
    with frozen(rig.process.pid):
        wait_for("the hold to be lifted", lambda: knobs(group) == free)
        assert rig.process.poll() is None
    assert rig.await_exit() == -signal.SIGKILL


@pytest.mark.slow
def test_an_agent_that_was_suspended_with_its_watchdog_goes_on(rig):
    rig.start_with()
    rig.await_rounds()
    watchdog = rig.watchdog()
    with rig.paused():
        time.sleep(LONGER_THAN_A_HANG)
        os.kill(watchdog, signal.SIGCONT)  # It wakes first.
        time.sleep(2)
    rig.await_rounds()
    assert rig.process.poll() is None and rig.watchdog() == watchdog


def test_a_silent_bus_delays_neither_the_journal_nor_taking_back(rig, mounts):
    mounts.mount("-t", "tmpfs", "tmpfs", "/run")
    mounts.seen_from_outside(Path("/run/systemd/system")).mkdir(parents=True)
    address = f"DBUS_SYSTEM_BUS_ADDRESS=unix:path={rig.folder}/bus"
    rig.wrapper = [*rig.wrapper, "env", address]
    with socket.socket(socket.AF_UNIX) as bus:
        bus.bind(f"{rig.folder}/bus")
        bus.listen()
        rig.start_with(*POOL, memory={"enabled": False})
        job, _ = rig.hog("batch", "hog", 222)
        group, path, _ = rig.foreign_group("job")
        named = [{"name": "unit", "class": "batch", "unit": "silent.service"}]
        rig.write_policy(memory={"enabled": False}, hostWorkloads=named)
        with bus.accept()[0]:
            named.append({"name": "job", "class": "batch", "cgroup": path, "cpu": "500m"})
            rig.write_policy(memory={"evictAt": "85%", "holdAt": "80%"}, hostWorkloads=named)
            wait_for("a new limit", lambda: quota(group) == 50_000)
            assert job.wait() in (-signal.SIGTERM, -signal.SIGKILL)
            wait_for("its record", lambda: rig.query("SELECT * FROM audit WHERE action IN ('evict', 'kill')"))
            skips = {skip["target"]: skip["reason"] for skip in rig.status()["skips"]}
            assert skips["pod/host/unit"] == "systemd has not said where silent.service is", "the call still waits"
