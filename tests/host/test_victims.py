"""Who is ended as memory runs short, what goes with them, and what is said of it."""

import secrets
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lab.checkout import built
from lab.host.cgroups import MIB, kernel_oom_kills
from lab.waiting import wait_for
from tests.host.rig import grow

POOL = ("--memory-capacity", "256Mi")
SEGMENT = """
import ctypes
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p
ctypes.memset(libc.shmat(libc.shmget(0, ctypes.c_size_t(40 << 20), 0o1600), None, 0), 1, 40 << 20)
"""


def victims(rig):
    return {entry["target"].removeprefix("pod/run/") for entry in rig.actions("evict") + rig.actions("kill")}


def pool_use(rig):
    return rig.status()["machine"]["memoryLimits"][-1]["usedBytes"]


@pytest.fixture
def shared_file():
    file = Path("/dev/shm") / f"sublet-test-{secrets.token_hex(4)}"
    yield file
    file.unlink(missing_ok=True)


def test_a_service_that_grows_slowly_costs_only_the_large_job(rig):
    rig.start_with(*POOL)
    large, _ = rig.hog("batch", "large", 150)
    for index in range(4):
        rig.hog("batch", f"small-{index}", 6)
    rig.launch("service", "web", grow(110, rate=40))
    assert large.wait() < 0
    assert victims(rig) == {"large"}


@pytest.mark.cgroup_v2
def test_a_job_that_leaks_is_stalled_briefly_and_ended_alone(rig):
    rig.start_with(*POOL)
    for index in range(4):
        rig.hog("batch", f"small-{index}", 6)
    program = built("bench/sublet-grow")
    leaker = rig.run(
        "batch", ["sh", "-c", f"{program} --to 170 & exec {program} --to 99 --rate 8 --steady"], name="leak"
    )
    assert leaker.wait() < 0
    assert "its growth is the cause" in leaker.stderr.read()
    assert victims(rig) == {"leak"}
    assert "the hold on batch's growth ended" not in rig.log()


@pytest.mark.cgroup_v2
def test_a_job_that_keeps_running_into_a_hold_is_let_through(rig):
    rig.start_with(*POOL, memory={"evictAt": "99%"})
    rig.hog("service", "web", 190)
    program = (
        "import mmap, time\n"
        "while True:\n"
        "    with mmap.mmap(-1, 44 << 20, flags=mmap.MAP_PRIVATE) as memory:\n"
        "        for at in range(44):\n"
        "            memory[at << 20 : (at + 1) << 20 : 4096] = b'x' * 256\n"
        "            time.sleep(0.02)\n"
        "    time.sleep(0.5)\n"
    )
    rig.run("batch", [sys.executable, "-ISc", program], name="cycler")
    wait_for("it to be let through", lambda: "the hold stalled it, so it is let through" in rig.log())
    assert "the hold on batch's growth ended" not in rig.log()


def test_what_starts_after_sigterm_is_killed_with_the_rest(rig):
    rig.start_with(*POOL, memory={"enabled": False})
    hopper = "import os, time\nwhile not os.fork(): time.sleep(0.01)"
    script = f"trap 'setsid {sys.executable} -ISc \"$0\" & exit' TERM; {built('bench/sublet-grow')} --to 150 & wait"
    _, group = rig.launch("batch", "job", ["sh", "-c", script, hopper])
    rig.hog("service", "web", 84)
    rig.write_policy(memory={"gracePeriod": "2s"})
    wait_for("the job to go", lambda: not rig.pod("job"))
    assert not group.pids()
    assert "its grace period is over" in rig.actions("kill")[0]["reason"]


@pytest.mark.cgroup_v2
def test_shared_memory_goes_with_its_job(rig, shared_file):
    rig.start_with(*POOL)
    script = f'head -c 40M /dev/zero >{shared_file}; {sys.executable} -ISc "$0"; echo full; read end'
    job, _ = rig.launch("batch", "job", ["sh", "-c", script, SEGMENT], stdin=subprocess.PIPE)
    wait_for("both to count", lambda: pool_use(rig) >= 80 * MIB)
    assert not shared_file.exists()
    job.stdin.close()
    wait_for("both to go", lambda: pool_use(rig) < 10 * MIB)


@pytest.mark.cgroup_v2
def test_what_is_left_on_the_hosts_tmpfs_is_shown_kept_and_costs_no_job_in_vain(rig, shared_file):
    rig.start_with(*POOL, memory={"enabled": False})
    assert rig.run("batch", ["fallocate", "-l", "200M", shared_file], host_ipc=True).wait() == 0
    wait_for("the figure", lambda: rig.status()["machine"]["leftBehindBytes"] >= 199 * MIB)
    assert "Batch that has ended left " in subprocess.check_output(rig.command("status"), text=True)
    job, _ = rig.hog("batch", "job", 4)
    rig.hog("service", "web", 33)
    rig.write_policy()
    wait_for("the shortage", lambda: "ending batch cannot bring the pool below" in rig.log())
    assert job.poll() is None and victims(rig) == set()
    assert shared_file.stat().st_size == 200 * MIB


@pytest.mark.cgroup_v2
def test_the_kernels_memory_for_many_processes_counts(rig):
    rig.start_with(*POOL)
    _, group = rig.launch("batch", "many", ["sh", "-c", "for i in $(seq 300); do sleep 1d & done; echo started; wait"])
    stat = dict(line.split() for line in group.read("memory.stat").splitlines())
    anonymous = int(stat["anon" if group.is_v2 else "rss"])
    wait_for("the kernel's part", lambda: rig.pod("many")["usage"]["memoryBytes"] > anonymous + 8 * MIB)


@pytest.mark.alone
@pytest.mark.cgroup_v2
def test_a_kill_by_the_kernel_is_told_in_the_log_the_audit_trail_and_to_the_owner(rig):
    rig.start_with()
    kills = kernel_oom_kills()
    job = rig.run("batch", grow(100), name="greedy", memory="32Mi")
    assert job.wait() == -signal.SIGKILL and kernel_oom_kills() > kills
    told = "the kernel killed 1 of its processes for lack of memory, at its own limit of 32Mi"
    assert job.stderr.read() == f"sublet: run/greedy: {told}\n"
    assert [(entry["target"], entry["reason"]) for entry in rig.actions("oom-kill")] == [("pod/run/greedy", told)]
    wait_for("its end", lambda: "run/greedy has ended, after a kill by the kernel" in rig.log())
