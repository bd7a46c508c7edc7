"""Faults of the machine: its state disk, its clock, and its cgroups."""

import contextlib
import os
import signal
import sqlite3

import pytest

from lab.host.cgroups import MIB, kernel_oom_kills
from lab.host.mounts import SmallDisk
from lab.waiting import wait_for
from tests.api.agent.rig import lent
from tests.api.agent.test_plugins import await_pressure, borrowers, eviction_requests, lend
from tests.host.rig import await_idle, grow, knobs, memory_limit, preload_faults, quota
from tests.host.test_memory import is_held
from tests.host.test_state_folder import befall

EARLY_KILL = {"evictAt": "80%", "killAt": "85%"}
YEAR = 365 * 86400


def await_unwritable(node):
    def says_so():
        with contextlib.suppress(ConnectionError):
            return "the journal cannot be written" in node.page("/readyz")[1]

    wait_for("readiness to name the journal", says_so)
    wait_for("the metric", lambda: node.metrics().get("sublet_journal_writable") == 0)


def start_job(node):
    """On a node so small that a service of the same size takes it past the mark for a kill, but cannot fill it."""
    node.kubelet.limit_memory(200 * MIB)
    node.lend(memory=EARLY_KILL)
    return node.batch("job", 88)


def assert_a_surge_costs_the(job, node):
    kills = kernel_oom_kills()
    web = node.service("web", 88)
    assert job.processes["main"].wait() == -9
    wait_for("its eviction", lambda: node.is_deleting(job))
    assert web.processes["main"].poll() is None and kernel_oom_kills() == kills


@pytest.mark.parametrize("fault", ["full at the start", "read-only at the start", "read-only"])
def test_without_a_disk_it_says_so_changes_nothing_new_and_still_evicts(rig, mounts, fault):
    disk = SmallDisk(mounts, rig.state_dir)
    faults = preload_faults(rig)
    rig.boot()
    before = knobs(rig.kubelet.groups["BestEffort"])
    job = start_job(rig)
    await_idle(job.group)
    if fault.endswith("at the start"):
        rig.stop()
        disk.fill() if fault.startswith("full") else disk.protect()
        assert "pod/default/job" in rig.attempt("audit").stdout
        rig.spawn()
    else:
        (faults / "read-only").touch()

    late = rig.launch("late", lent(cpu=100, memory="10Mi"))
    await_unwritable(rig)
    rig.await_setting("Failed", "since it could not be undone")
    wait_for("the offer to be what is held", lambda: rig.offered_mib() == 118)
    assert (quota(late.group), memory_limit(late.group), late.group.read("cpu.idle")) == (None, None, "0")
    assert memory_limit(job.group) == 108 * MIB
    assert_a_surge_costs_the(job, rig)

    disk.heal()
    (faults / "read-only").unlink(missing_ok=True)
    wait_for("the late pod's quota", lambda: quota(late.group) == 10_000)
    rig.await_ready()
    wait_for("its socket", lambda: rig.attempt("status").returncode == 0)
    rig.kill()
    assert rig.restore().returncode == 0
    assert (knobs(rig.kubelet.groups["BestEffort"]), quota(late.group), memory_limit(job.group)) == (
        before,
        None,
        None,
    )
    assert "pod/default/job" in rig.attempt("audit", "--action", "kill").stdout, "the trail has what happened meanwhile"


def test_a_disk_that_fills_leaves_new_pods_their_limits_and_evictions_their_record(rig, mounts):
    disk = SmallDisk(mounts, rig.state_dir)
    rig.boot()
    job = start_job(rig)
    await_idle(job.group)
    disk.fill()
    late = rig.launch("late", lent(cpu=100, memory="10Mi"))
    wait_for("its limits", lambda: (quota(late.group), memory_limit(late.group)) == (10_000, 10 * MIB))
    assert_a_surge_costs_the(job, rig)
    wait_for("the record", lambda: "pod/default/job" in rig.attempt("audit", "--action", "kill").stdout)
    assert "the journal cannot be written" not in rig.log()


@pytest.mark.parametrize("accident", ["truncated", "folder removed"])
def test_the_stored_view_and_the_journal_are_written_anew(node, accident):
    node.lend()
    job = node.launch("job", lent(cpu=100))
    wait_for("its quota", lambda: quota(job.group) == 10_000)

    def is_stored():
        with contextlib.closing(sqlite3.connect(node.state_dir / "cluster.db")) as store:
            return store.execute("SELECT 1 FROM objects WHERE json LIKE '%\"job\"%containerID%'").fetchall()

    wait_for("the running pod to be stored", is_stored)
    with node.paused():
        befall(node.state_dir, accident)
    wait_for("the mending", lambda: "cluster.db: " in node.log() and "the journal: " in node.log())
    node.kill()
    assert node.restore().returncode == 0 and quota(job.group) is None
    node.proxy.refuse()
    node.start()
    wait_for("its quota, from the stored view", lambda: quota(job.group) == 10_000)


@pytest.mark.slow
def test_the_resident_watchdog_ends_a_hung_agent_and_lifts_its_hold(rig):
    watchdog = rig.boot_beside_a_watchdog()
    rig.lend(memory={"holdAt": "40%", "longestHold": "10m"})
    rig.service("web", 420)
    job = rig.launch("job", lent(memory="400Mi"))
    await_idle(job.group)
    job.containers["main"].start(grow(100))
    wait_for("a hold", lambda: is_held(job.group))
    rig.process.send_signal(signal.SIGSTOP)
    assert rig.await_exit() == -signal.SIGKILL
    assert "has been killed" in watchdog.stderr.readline()
    assert not is_held(job.group)
    rig.start()


def test_a_jump_of_the_clock_neither_ends_a_tolerance_nor_delays_taking_back(rig):
    clock = preload_faults(rig) / "clock"
    rig.boot()
    lend(rig, "1h")
    pods = borrowers(rig, large=400, medium=300)
    rig.service("spike", 230)
    await_pressure(rig)
    for name, ahead in (("future", YEAR), ("past", -YEAR)):
        clock.write_text(str(ahead))
        pod = rig.launch(name, lent(cpu=100))
        wait_for("a new pod's quota", lambda pod=pod: quota(pod.group) == 10_000)
        assert not await_pressure(rig)["acts"]
    assert len({entry["time"][:4] for entry in rig.status()["recent"]}) >= 3, "the agent saw both jumps"
    assert eviction_requests(rig) == 0

    clock.unlink()  # An eviction has a connection of its own, and the server's certificate has dates.
    lend(rig, "1s")
    wait_for("an eviction", lambda: any(map(rig.is_deleting, pods)))


def test_a_memory_write_that_blocks_delays_nothing_else(rig):
    faults = preload_faults(rig)
    rig.boot()
    job = start_job(rig)

    (faults / "slow-memory").touch()
    slow = rig.launch("slow", lent(memory="10Mi"))
    rig.await_setting("Failed", "Interrupted")
    (faults / "hung-memory").touch()
    hung = rig.launch("hung", lent(cpu=100, memory="10Mi"))
    wait_for("its quota", lambda: quota(hung.group) == 10_000)
    assert_a_surge_costs_the(job, rig)
    assert memory_limit(hung.group) is None

    for fault in ("slow-memory", "hung-memory"):
        (faults / fault).unlink()
    wait_for("the limits", lambda: memory_limit(slow.group) == memory_limit(hung.group) == 10 * MIB)


def test_a_cgroup_that_is_made_anew_under_its_name_is_managed_and_restored_as_a_new_one(node):
    node.lend()
    pod = node.launch("job", lent(cpu=100, memory="10Mi"))
    groups = (pod.containers["main"], pod.group)

    def await_limits():
        wanted = [(10_000, 10 * MIB)] * 2
        wait_for("its limits", lambda: [(quota(each), memory_limit(each)) for each in groups] == wanted)

    def make_anew():
        folders = [folder for group in groups for folder in group.distinct_folders()]
        for folder in folders:
            folder.rmdir()
        for folder in reversed(folders):
            folder.mkdir()

    await_limits()
    for _ in range(50):  # Under the agent's open files, and in the middle of its rounds.
        make_anew()
    await_limits()
    with node.paused():  # Between two looks, and with another owner's value.
        make_anew()
        pod.group.limit_memory(77 * MIB)
    await_limits()
    node.stop()
    assert node.restore().returncode == 0
    assert [(quota(each), memory_limit(each)) for each in groups] == [(None, None), (None, 77 * MIB)]
    assert not node.is_deleting(pod)


def test_files_kept_open_give_way_to_the_folders_of_later_pods(rig):
    rig.most_open_files = 200
    rig.boot()
    rig.lend()

    def held():
        descriptors = f"/proc/{rig.process.pid}/fd"
        paths = (os.path.realpath(f"{descriptors}/{each}") for each in os.listdir(descriptors))
        return [path for path in paths if "/kubepods" in path]

    def add_pod(name):
        pod = rig.launch(name, lent(cpu=100, memory="10Mi"))
        wait_for("its quota", lambda: quota(pod.group))

    add_pod("first")
    wait_for("a file to be kept", lambda: any(map(os.path.isfile, held())))
    added = 0
    while sum(map(os.path.isdir, held())) <= rig.most_open_files // 2 + 10:
        add_pod(f"later-{(added := added + 1)}")
    rig.await_rounds()
    wait_for("only folders to be held", lambda: all(map(os.path.isdir, held())))
