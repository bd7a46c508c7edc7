"""Taking memory back. No test asks for more than its pool holds, so none depends on how fast the agent is.

The thresholds also apply to the whole machine, which must therefore be less than 85% full.
"""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lab.checkout import built
from lab.host.cgroups import MIB, kernel_oom_kills
from lab.waiting import wait_for
from tests.host.rig import knobs, memory_limit, parent, quota, spin

# The hold begins at 218 MiB, SIGTERM at 231 and SIGKILL at 249.
POOL = ("--memory-capacity", "256Mi")
NO_HOLD = {"longestHold": "0s"}


@pytest.fixture(autouse=True)
def the_kernel_kills_nothing():
    before = kernel_oom_kills()
    yield
    assert kernel_oom_kills() == before


def start_lenient(rig):
    """For tests of the grace period. So near the limit, any growth that the agent saw would cut that short."""
    rig.start_with(*POOL, memory={"enabled": False})


@pytest.mark.cgroup_v2
def test_the_pool_has_a_hard_limit_without_swap(rig):
    rig.start_with(*POOL)
    _, group = rig.launch("service", "web")
    pool = parent(parent(group))
    assert memory_limit(pool) == 256 * MIB
    no_swap = ("memory.swap.max", "0") if pool.is_v2 else ("memory.memsw.limit_in_bytes", str(256 * MIB))
    assert pool.read(no_swap[0]) == no_swap[1]
    wakers = ["pool pressure", "memory.events"] if pool.is_v2 else ["usage thresholds"]
    wait_for("the kernel's events", lambda: set(wakers) <= set(rig.status()["memoryEvents"]))


@pytest.mark.cgroup_v2
def test_the_one_job_that_is_enough_is_ended_and_told_why(rig):
    start_lenient(rig)
    large, _ = rig.hog("batch", "large", 110)
    enough, _ = rig.hog("batch", "enough", 60)
    small, _ = rig.hog("batch", "small", 4)
    service, _ = rig.hog("service", "web", 62)
    rig.stop()  # The next agent has seen no growth, and so expects none.
    rig.start_with(*POOL)
    assert enough.wait() == -signal.SIGTERM
    assert "sublet: ending run/enough: memory is needed back: the pool uses" in enough.stderr.read()
    rig.await_rounds()
    assert [job.poll() for job in (large, small, service)] == [None, None, None]
    wait_for("the audit trail", lambda: rig.query("SELECT 1 FROM audit WHERE action = 'evict'"))
    assert rig.query("SELECT target FROM audit WHERE action IN ('evict', 'kill')") == [("pod/run/enough",)]


def test_a_job_that_ignores_sigterm_is_killed_after_its_grace(rig):
    start_lenient(rig)
    job, _ = rig.hog("batch", "stubborn", 150, "--ignore-term")
    rig.hog("service", "web", 84)
    rig.stop()  # The notice must reach a job that an earlier agent started.
    rig.start_with(*POOL, memory={"gracePeriod": "1s"})
    assert job.wait() == -signal.SIGKILL
    assert "its grace period is over" in job.stderr.read()
    assert [len(rig.actions(action)) for action in ("evict", "kill")] == [1, 1]


def test_grace_is_cut_short_when_the_kernel_is_about_to_act(rig):
    start_lenient(rig)
    job, _ = rig.hog("batch", "stubborn", 150, "--ignore-term")
    rig.hog("service", "web", 84)
    rig.write_policy(memory={"gracePeriod": "1h"})
    wait_for("SIGTERM", lambda: rig.pod("stubborn")["state"] == "terminating")
    rig.hog("service", "more", 15)
    assert job.wait() == -signal.SIGKILL
    assert "the kernel is about to kill" in job.stderr.read()


@pytest.mark.cgroup_v2
def test_a_growing_service_ends_every_process_of_a_job(rig):
    rig.start_with(*POOL, memory={"gracePeriod": "0s"})
    script = f"for i in 1 2 3; do setsid {built('bench/sublet-grow')} --to 50 & done; wait"
    job, group = rig.launch("batch", "tree", ["sh", "-c", script])
    service, _ = rig.hog("service", "web", 84)
    assert job.wait() == -signal.SIGKILL
    wait_for("all of it to end", lambda: not group.pids())
    assert service.poll() is None


def test_a_killed_job_is_given_the_cpu_to_free_its_memory(rig):
    """Shared memory, which only the job itself can free, on CPUs that a service keeps busy."""
    rig.start_with(*POOL, memory={"gracePeriod": "0s", **NO_HOLD})
    program = "import mmap, time; m = mmap.mmap(-1, 150 << 20); m[::4096] = b'x' * 38400; print(); time.sleep(600)"
    job, group = rig.launch("batch", "shared", [sys.executable, "-uISc", program])
    bystander, its_group = rig.launch("batch", "bystander")
    rig.launch("service", "busy", spin(2))
    rig.hog("service", "web", 82)
    assert job.wait() == -signal.SIGKILL
    wait_for("idle priority again", lambda: not rig.pod("shared") and parent(group).read("cpu.idle") == "1")
    wait_for("the bystander's cap to go", lambda: quota(its_group) is None)
    assert any("waived" in entry["reason"] for entry in rig.actions("restore"))
    assert bystander.poll() is None


@pytest.mark.cgroup_v2
def test_the_pool_never_seems_emptier_than_its_workloads(rig):
    """The kernel can leave a parent's memory.stat stale for seconds while its children's are fresh."""
    rig.start_with(*POOL, "--dry-run")
    rig.hog("batch", "job", 230)
    program = "import time\nheld = []\nfor _ in range(200): held.append(b'x' * (1 << 20)); time.sleep(0.01)"
    service = rig.run("service", [sys.executable, "-c", f"{program}\ntime.sleep(600)"])
    in_use = 0
    while in_use < 420 * MIB and service.poll() is None:
        status = rig.status()
        in_use = status["memoryBytes"]["used"] + status["memoryBytes"]["lent"]
        if in_use > 231 * MIB:
            seen = float(re.search(r"the pool uses ([\d.]+)Mi", status["evictions"][0]["reason"])[1])
            assert seen >= in_use / MIB - 0.1
    assert service.poll() is None


@pytest.mark.cgroup_v2
def test_a_limit_put_around_a_running_agent_is_guarded_too(rig):
    rig.start_with(memory=NO_HOLD)
    job, _ = rig.hog("batch", "job", 300)
    # The agent's own memory counts too, and a sanitized one may have been charged for all of its program.
    charged = int(rig.cgroup.read("memory.current" if rig.cgroup.is_v2 else "memory.usage_in_bytes"))
    limit = (charged // MIB + 128) * MIB
    rig.cgroup.limit_memory(limit)
    wait_for("the limit to be seen", lambda: rig.status()["memoryBytes"]["capacity"] == limit)
    for step in range(limit // MIB // 16):
        rig.hog("service", f"web-{step}", 16)
        rig.await_rounds()
        if rig.actions("evict") or rig.actions("kill"):
            break
    assert job.wait() < 0
    assert "the enclosing cgroup uses" in job.stderr.read()


def sparse_file(rig, name, mebibytes):
    """Holes read as clean pages, and need no disk."""
    file = rig.folder / name
    file.touch()
    os.truncate(file, mebibytes * MIB)
    return file


def read_through_cache(rig, workload_class, name, mebibytes):
    file = sparse_file(rig, name, mebibytes)
    return rig.launch(workload_class, name, ["sh", "-c", f"cat {file} >/dev/null && echo read && exec sleep 600"])


@pytest.mark.cgroup_v2
def test_a_pool_full_of_clean_cache_ends_nobody(rig):
    rig.start_with(*POOL)
    job, group = rig.hog("batch", "job", 100)
    readers = [read_through_cache(rig, kind, f"{kind}-reader", 400)[0] for kind in ("batch", "service")]
    assert parent(parent(group)).peak_memory_bytes() > 250 * MIB
    rig.await_rounds()
    assert [process.poll() for process in (job, *readers)] == [None, None, None]
    assert rig.actions("evict") == rig.actions("kill") == []
    assert rig.status()["memoryBytes"]["lendable"] > 180 * MIB


@pytest.mark.cgroup_v2
def test_files_on_tmpfs_count_as_use(rig):
    rig.start_with(*POOL, memory=NO_HOLD)
    script = "exec 3>/dev/shm/sublet-$$; rm /dev/shm/sublet-$$; head -c 236M /dev/zero >&3; exec sleep 600"
    job = rig.run("batch", ["sh", "-c", script], name="tmpfs")
    assert job.wait() < 0
    assert "ending run/tmpfs" in job.stderr.read()


@pytest.mark.cgroup_v2
def test_batch_cache_goes_first_when_a_service_grows(rig):
    rig.start_with("--memory-capacity", "400Mi")
    # Mapped, because some hosts run DAMON to drop unmapped cache, and then there is room without the agent.
    descriptor = f"os.open('{sparse_file(rig, 'data', 250)}', os.O_RDONLY)"
    mapping = f"mmap.mmap({descriptor}, 0, mmap.MAP_SHARED | mmap.MAP_POPULATE, mmap.PROT_READ)"
    program = f"import mmap, os, time; m = {mapping}; print(); time.sleep(600)"
    reader, group = rig.launch("batch", "reader", [sys.executable, "-uISc", program])
    rig.hog("service", "web", 130)
    wait_for("a reclaim", lambda: any("the pool is" in entry["reason"] for entry in rig.actions("reclaim")))
    wait_for("the cache to shrink", lambda: group.memory_bytes() < 245 * MIB)
    assert reader.poll() is None


def is_held(group):
    return group.read("memory.high") != "max" if group.is_v2 else quota(group) is not None


@pytest.fixture
def held(rig):
    """A job that is held on its way to 240 MiB (v2 stalls it and v1 slows it), and the values of a free one."""
    rig.start_with(*POOL, memory={"evictAt": "99%", "longestHold": "10m"})
    grow = f"{built('bench/sublet-grow')} --rate 100 --steady --to"
    script = f"{grow} 218 & read go; exec {grow} 22"
    job, group = rig.launch("batch", "grower", ["sh", "-c", script], stdin=subprocess.PIPE)
    wait_for("the hold to begin", lambda: is_held(group) or "replaced by" in str(rig.status()["skips"]))
    print("go", file=job.stdin, flush=True)
    wait_for("the job to be held", lambda: is_held(group))
    return job, group, knobs(rig.scratch.child("free"))


@pytest.mark.parametrize("ending", ["stop", "kill"])
@pytest.mark.cgroup_v2
def test_a_hold_does_not_outlive_the_agent(rig, held, ending):
    job, group, free = held
    getattr(rig, ending)()
    wait_for("the hold to be lifted", lambda: knobs(group) == free, seconds=30)
    assert job.stdout.readline() == "holding 22\n"
    assert parent(group).read("cpu.idle") == "1", "persistent values stay"


@pytest.mark.cgroup_v2
def test_a_hold_ends_by_itself(rig, held):
    job, group, free = held
    rig.write_policy(memory={"evictAt": "99%", "longestHold": "1s"})
    wait_for("the hold to end", lambda: knobs(group) == free)
    assert job.stdout.readline() == "holding 22\n"
    wait_for("its report", lambda: "the hold on batch's growth ended" in rig.log())


def test_a_dry_run_decides_and_changes_nothing(rig):
    rig.start_with(*POOL, "--dry-run")
    assert rig.own_groups() == []
    job, group = rig.hog("batch", "job", 240)
    wait_for("the decision", lambda: "would evict run/job" in rig.log())
    rig.await_rounds()
    status = rig.status()
    assert [eviction["pod"] for eviction in status["evictions"]] == ["run/job"]
    assert status["writes"] and status["recent"] == []
    assert job.poll() is None and Path(f"/proc/{job.pid}/oom_score_adj").read_text() != "1000\n"
    assert knobs(parent(parent(group))) == knobs(parent(group)) == knobs(group)
