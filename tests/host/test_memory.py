"""Taking memory back. No test fills a pool with anonymous memory, so none depends on how fast the agent is."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lab.agent import built, wait_for
from lab.cgroups import kernel_oom_kills
from tests.host.rig import MIB, knobs, memory_limit, parent, quota, spin

POOL = ("--memory-capacity", "2Gi")  # 10% of it is 205 MiB.


@pytest.fixture(autouse=True)
def the_kernel_kills_nothing():
    before = kernel_oom_kills()
    yield
    assert kernel_oom_kills() == before


def start_evicting_at_ten_percent(rig, *flags, **memory):
    rig.start_with(*POOL, *flags, memory={"evictAt": "10%", "longestHold": "0s", **memory})


def test_the_pool_has_a_hard_limit_without_swap(rig):
    rig.start_with(*POOL)
    _, group = rig.launch("service", "web")
    pool = parent(parent(group))
    assert memory_limit(pool) == 2048 * MIB
    no_swap = ("memory.swap.max", "0") if pool.is_v2 else ("memory.memsw.limit_in_bytes", str(2048 * MIB))
    assert pool.read(no_swap[0]) == no_swap[1]
    wakers = ["pool pressure", "memory.events"] if pool.is_v2 else ["usage thresholds"]
    wait_for("the kernel's events", lambda: set(wakers) <= set(rig.status()["memoryEvents"]))


def test_a_growing_service_costs_the_one_job_that_is_enough_and_it_is_told_why(rig):
    start_evicting_at_ten_percent(rig)
    large, _ = rig.hog("batch", "large", 110)
    enough, _ = rig.hog("batch", "enough", 60)
    small, _ = rig.hog("batch", "small", 8)
    service, _ = rig.hog("service", "web", 40)
    assert enough.wait() == -signal.SIGTERM
    assert "sublet: ending run/enough: memory is needed back: the pool uses" in enough.stderr.read()
    rig.await_rounds()
    assert [job.poll() for job in (large, small, service)] == [None, None, None]
    wait_for("the audit trail", lambda: rig.query("SELECT 1 FROM audit WHERE action = 'evict'"))
    assert rig.query("SELECT target FROM audit WHERE action IN ('evict', 'kill')") == [("pod/run/enough",)]


def test_a_job_that_ignores_sigterm_is_killed_after_its_grace(rig):
    start_evicting_at_ten_percent(rig, gracePeriod="1s")
    job, _ = rig.hog("batch", "stubborn", 150, "--ignore-term")
    rig.restart()  # The notice must reach a job that an earlier agent started.
    rig.hog("service", "web", 80)
    assert job.wait() == -signal.SIGKILL
    assert "its grace period is over" in job.stderr.read()
    assert [len(rig.actions(action)) for action in ("evict", "kill")] == [1, 1]


def test_grace_is_cut_short_when_the_kernel_is_about_to_act(rig):
    start_evicting_at_ten_percent(rig, killAt="14%", gracePeriod="1h")
    job, _ = rig.hog("batch", "stubborn", 150, "--ignore-term")
    rig.hog("service", "web", 80)
    wait_for("SIGTERM", lambda: rig.pod("stubborn")["state"] == "terminating")
    rig.hog("service", "more", 80)
    assert job.wait() == -signal.SIGKILL
    assert "the kernel is about to kill" in job.stderr.read()


def test_every_process_of_a_job_is_ended(rig):
    start_evicting_at_ten_percent(rig, killAt="10%")
    script = f"for i in 1 2 3; do setsid {built('bench/sublet-grow')} --to 50 & done; wait"
    job, group = rig.launch("batch", "tree", ["sh", "-c", script])
    rig.hog("service", "web", 80)
    assert job.wait() == -signal.SIGKILL
    wait_for("all of it to end", lambda: not group.pids())


def test_a_killed_job_is_given_the_cpu_to_free_its_memory(rig):
    """Shared memory, which only the job itself can free, on CPUs that a service keeps busy."""
    start_evicting_at_ten_percent(rig, killAt="10%")
    program = (
        "import mmap, time; m = mmap.mmap(-1, 150 << 20); m[::4096] = b'x' * 38400; print(flush=True); time.sleep(600)"
    )
    job, group = rig.launch("batch", "shared", [sys.executable, "-c", program])
    bystander, its_group = rig.launch("batch", "bystander")
    rig.launch("service", "busy", spin(2))
    rig.hog("service", "web", 80)
    assert job.wait() == -signal.SIGKILL
    wait_for("idle priority again", lambda: not rig.pod("shared") and parent(group).read("cpu.idle") == "1")
    wait_for("the bystander's cap to go", lambda: quota(its_group) is None)
    assert any(entry["target"] == "qos/besteffort" and "waived" in entry["reason"] for entry in rig.actions("restore"))
    assert bystander.poll() is None


def test_the_pool_never_seems_emptier_than_its_workloads(rig):
    """The kernel can leave a parent's memory.stat stale for seconds while its children's are fresh."""
    start_evicting_at_ten_percent(rig, "--dry-run")
    rig.hog("batch", "job", 200)
    program = "import time\nheld = []\nfor _ in range(200): held.append(b'x' * (1 << 20)); time.sleep(0.01)"
    service = rig.run("service", [sys.executable, "-c", f"{program}\ntime.sleep(600)"])
    in_use = 0
    while in_use < 390 * MIB and service.poll() is None:
        status = rig.status()
        in_use = status["memoryBytes"]["used"] + status["memoryBytes"]["lent"]
        if in_use > 205 * MIB:
            seen = float(re.search(r"the pool uses ([\d.]+)Mi", status["evictions"][0]["reason"])[1])
            assert seen >= in_use / MIB - 0.1
    assert service.poll() is None


def test_a_limit_put_around_a_running_agent_is_guarded_too(rig):
    rig.start_with(memory={"evictAt": "80%", "longestHold": "0s"})
    job, _ = rig.hog("batch", "job", 500)
    rig.cgroup.write("memory.max" if rig.cgroup.is_v2 else "memory.limit_in_bytes", 620 * MIB)
    assert job.wait() == -signal.SIGTERM
    assert "the enclosing cgroup uses" in job.stderr.read()


def read_through_cache(rig, workload_class, name, mebibytes):
    """Holes read as clean pages, and need no disk."""
    file = rig.folder / name
    file.touch()
    os.truncate(file, mebibytes * MIB)
    return rig.launch(workload_class, name, ["sh", "-c", f"cat {file} >/dev/null && echo read && exec sleep 600"])


def test_a_pool_full_of_clean_cache_ends_nobody(rig):
    rig.start_with("--memory-capacity", "256Mi")
    job, group = rig.hog("batch", "job", 100)
    readers = [read_through_cache(rig, kind, f"{kind}-reader", 400)[0] for kind in ("batch", "service")]
    assert parent(parent(group)).peak_memory_bytes() > 250 * MIB
    rig.await_rounds()
    assert [process.poll() for process in (job, *readers)] == [None, None, None]
    assert rig.actions("evict") == rig.actions("kill") == []
    assert rig.status()["memoryBytes"]["lendable"] > 180 * MIB


def test_files_on_tmpfs_count_as_use(rig):
    start_evicting_at_ten_percent(rig)
    script = "exec 3>/dev/shm/sublet-$$; rm /dev/shm/sublet-$$; head -c 230M /dev/zero >&3; exec sleep 600"
    job = rig.run("batch", ["sh", "-c", script], name="tmpfs")
    assert job.wait() < 0
    assert "ending run/tmpfs" in job.stderr.read()


def test_batch_cache_goes_first_when_a_service_grows(rig):
    rig.start_with("--memory-capacity", "512Mi", memory={"reclaimAt": "40%"})
    reader, group = read_through_cache(rig, "batch", "reader", 250)
    before = group.memory_bytes()
    assert before > 240 * MIB
    rig.hog("service", "web", 100)
    wait_for("a reclaim", lambda: rig.actions("reclaim"))
    assert group.memory_bytes() < before - 20 * MIB
    assert reader.poll() is None


def hold_a_growing_job(rig, longest_hold):
    """The job would grow to 500 MiB, and the hold starts at 205. v1 slows it down, and v2 stalls it."""
    rig.start_with(*POOL, memory={"holdAt": "10%", "longestHold": longest_hold})
    grow = f"{built('bench/sublet-grow')} --rate 100 --to"
    script = f"{grow} 220 & read go; exec {grow} 280"
    job, group = rig.launch("batch", "grower", ["sh", "-c", script], stdin=subprocess.PIPE)
    free = knobs(parent(group)) | {"idle": "0", "weight": knobs(group)["weight"]}
    return job, group, free


def is_held(group):
    return group.read("memory.high") != "max" if group.is_v2 else quota(group) is not None


def grow_into_the_hold(rig, job, group):
    wait_for("the hold to begin", lambda: is_held(group) or "replaced by" in str(rig.status()["skips"]))
    job.stdin.write("go\n")
    job.stdin.flush()
    wait_for("the job to be held", lambda: is_held(group))


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_hold_does_not_outlive_the_agent(rig, ending):
    job, group, free = hold_a_growing_job(rig, "10m")
    grow_into_the_hold(rig, job, group)
    getattr(rig, ending)()
    wait_for("the hold to be lifted", lambda: knobs(group) == free, seconds=30)
    assert job.stdout.readline() == "holding 280\n"
    assert parent(group).read("cpu.idle") == "1", "standing values stay"


def test_a_hold_ends_by_itself(rig):
    job, group, free = hold_a_growing_job(rig, "10m")
    grow_into_the_hold(rig, job, group)
    rig.write_policy(memory={"holdAt": "10%", "longestHold": "1s"})
    wait_for("the hold to end", lambda: knobs(group) == free)
    assert job.stdout.readline() == "holding 280\n"
    assert "the hold on batch's growth ended" in rig.log()


def test_a_dry_run_decides_and_changes_nothing(rig):
    start_evicting_at_ten_percent(rig, "--dry-run")
    assert rig.own_groups() == []
    job, group = rig.hog("batch", "job", 230)
    wait_for("the decision", lambda: "would evict run/job" in rig.log())
    rig.await_rounds()
    status = rig.status()
    assert [eviction["pod"] for eviction in status["evictions"]] == ["run/job"]
    assert status["writes"] and status["recent"] == []
    assert job.poll() is None and Path(f"/proc/{job.pid}/oom_score_adj").read_text() != "1000\n"
    assert knobs(parent(parent(group))) == knobs(parent(group)) == knobs(group)
