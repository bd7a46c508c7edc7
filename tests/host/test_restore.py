"""Every change can be undone."""

import os
import random
import select
import signal
import subprocess
import time
from pathlib import Path
from timeit import timeit

import pytest

from lab.checkout import SAMPLES
from lab.host.cgroups import MIB, Cgroup
from lab.host.inotify import IN_ACCESS, watching
from lab.waiting import wait_for
from tests.host.rig import await_idle, knobs, memory_limit, parent, quota, weight_file


@pytest.fixture
def managed(rig):
    """A foreign cgroup with values of its own, which a running agent has made batch, and those values."""
    group, path, _ = rig.foreign_group("job")
    group.write(weight_file(group), 333)
    group.limit_cpu(77_000)
    before = knobs(group)
    job = {"name": "job", "class": "batch", "cgroup": path, "cpu": "500m", "memory": "100Mi"}
    rig.start_with("--memory-capacity", "1Gi", hostWorkloads=[job])
    await_values(group)
    return group, before


def await_values(group):
    wanted = ("1", 50_000, 100 * MIB)
    wait_for("our values", lambda: (group.read("cpu.idle"), quota(group), memory_limit(group)) == wanted)


@pytest.mark.cgroup_v2
def test_a_stop_leaves_standing_values_and_restore_takes_them_away(rig, managed):
    group, before = managed
    rig.stop()
    await_values(group)
    result = rig.restore()
    assert result.returncode == 0 and " host/job " in result.stdout
    assert knobs(group) == before
    assert rig.own_groups() == []
    assert rig.restore().stdout == "Nothing to undo.\n"


def test_a_restart_writes_nothing(rig, managed):
    job, _ = rig.launch("batch", "nap", cpu="1")
    rig.stop()
    audit = rig.query("SELECT * FROM audit")
    rig.start()
    assert rig.run("batch", ["true"]).wait() == 0
    assert rig.query("SELECT * FROM audit WHERE action != 'remove'") == [row for row in audit if row[1] != "remove"]
    assert job.poll() is None and rig.pod("nap")["limits"]["cpuMilli"] == 1000


@pytest.mark.cgroup_v2
def test_drift_is_repaired_and_the_owners_new_value_is_the_one_restored(rig, managed):
    group, before = managed
    group.write("cpu.idle", 0)
    group.limit_cpu(88_000)
    await_values(group)
    assert rig.status()["repairs"] == 2
    rig.stop()
    rig.restore()
    assert knobs(group) == before | {"quota": 88_000}


def test_a_settled_value_is_read_again_only_after_somebody_writes(rig, managed):
    group, _ = managed
    file = group.path("memory.max" if group.is_v2 else "memory.limit_in_bytes")

    def goes_unread_for_some_rounds():
        with watching([file], IN_ACCESS) as reads:
            for _ in range(2):
                assert rig.run("service", ["true"]).wait() == 0
            return not select.select([reads], [], [], 0)[0]

    wait_for("the limit to be left unread", goes_unread_for_some_rounds)
    file.write_text(str(200 * MIB))
    await_values(group)
    assert rig.status()["repairs"] == 1


@pytest.mark.parametrize("owners", [20_000, 90_000])
def test_a_value_that_its_owner_changed_after_a_crash_is_left_alone(rig, managed, owners):
    group, before = managed
    rig.process.send_signal(signal.SIGSTOP)
    os.kill(rig.watchdog(), signal.SIGKILL)
    rig.kill()
    group.limit_cpu(owners)
    assert "its owner has changed it" in rig.restore().stdout
    assert knobs(group) == before | {"quota": owners}


@pytest.mark.cgroup_v2
def test_a_limit_never_loosens_the_owners_and_a_weight_never_promotes(rig):
    group, path, _ = rig.foreign_group("job")
    group.limit_cpu(20_000)
    job = {"name": "job", "class": "batch", "cgroup": path, "cpu": "4"}
    rig.start_with(cpu={"batchPriority": "weight"}, hostWorkloads=[job])
    wait_for("the lowest weight", lambda: group.read(weight_file(group)) == ("1" if group.is_v2 else "2"))
    assert quota(group) == 20_000
    assert any("its owner's own limit is tighter" in skip["reason"] for skip in rig.status()["skips"])


def test_a_group_made_anew_under_the_same_name_is_not_touched(rig, managed):
    group, _ = managed
    rig.stop()
    for pid in group.pids():
        os.kill(pid, signal.SIGKILL)
    for folder in group.distinct_folders():
        wait_for("the group to go", lambda folder=folder: subprocess.run(["rmdir", folder]).returncode == 0)
        folder.mkdir()
    group.limit_cpu(50_000)
    assert rig.restore().returncode == 0
    assert quota(group) == 50_000


def test_after_a_reboot_nothing_is_undone(rig, managed):
    group, _ = managed
    rig.stop()
    rig.query("UPDATE boot SET id = 'an earlier boot'")
    assert rig.restore().stdout == "Nothing to undo.\n"
    assert quota(group) == 50_000
    assert rig.query("SELECT action FROM audit ORDER BY id DESC LIMIT 1") == [("reboot",)]


def test_one_state_folder_has_one_agent(agent):
    for command in (agent.command("agent", "--standalone", "--cgroup-driver", "cgroupfs"), agent.command("restore")):
        refused = subprocess.run(command, capture_output=True, text=True)
        assert refused.returncode == 1 and "an agent is already running" in refused.stderr
    agent.await_rounds()


@pytest.mark.cgroup_v2
def test_workloads_outlive_restore_and_the_last_one_removes_the_groups(agent):
    job, group = agent.launch("batch", "nap", memory="64Mi")
    agent.kill()
    assert "run/nap is still running" in agent.restore().stdout
    assert job.poll() is None
    assert knobs(group) == knobs(parent(group)) == knobs(parent(parent(group)))
    assert (group.read("cpu.idle"), memory_limit(group)) == ("0", None)
    job.terminate()
    job.communicate()  # Its stderr stays open until the tidying is done.
    assert agent.own_groups() == []


@pytest.mark.cgroup_v2
def test_kill_9_at_any_moment_loses_nothing(rig, managed):
    """Kills agents as they start, apply and place, and `restore` as it undoes. SUBLET_KILLS sets how many."""
    group, before = managed
    job, inside = rig.launch("batch", "nap", cpu="1", memory="64Mi")
    pool = [inside, parent(inside), parent(parent(inside))]
    untouched = knobs(rig.scratch.child("untouched"))
    rig.stop()

    # The moments are spread over how long each takes here. Whichever are hit, the outcome must be the same.
    undoing = timeit(rig.restore, number=1)
    applying = timeit(lambda: (rig.start(), rig.await_rounds()), number=1)
    rig.kill()
    moments = random.Random(1)
    for _ in range(int(os.environ.get("SUBLET_KILLS", "20"))):
        rig.spawn()
        client = rig.run("batch", ["true"], cpu="100m")
        time.sleep(moments.uniform(0, applying))
        rig.process.send_signal(signal.SIGSTOP)
        if moments.random() < 0.5 and rig.watchdog():
            os.kill(rig.watchdog(), signal.SIGKILL)
        rig.kill()
        client.kill()
        client.wait()
        if moments.random() < 0.3:
            rig.start()
            await_values(group)
            await_idle(pool[1])
            rig.kill()
        with subprocess.Popen(rig.command("restore"), stdout=subprocess.DEVNULL) as interrupted:
            time.sleep(moments.uniform(0, undoing))
            interrupted.kill()

        result = rig.restore()
        assert result.returncode == 0, result.stderr
        assert job.poll() is None
        assert knobs(group) == before
        assert [knobs(each) for each in pool] == [untouched] * 3
        empty = [path for path in rig.own_groups() if not Cgroup({"any": path}).pids()]
        assert [path for path in empty if not path.name.endswith("_home")] == []


@pytest.mark.parametrize("version", [1, 2])
def test_a_journal_of_each_format_is_restored(rig, version):
    group, _, _ = rig.foreign_group("job")
    group.write("cpu.idle", 1)
    rig.state_dir.mkdir(mode=0o700)
    rig.load_journal((SAMPLES / f"journal-{version}.sql").read_text())
    folder = group.folders["cpu"]
    rig.query("UPDATE boot SET id = ?", Path("/proc/sys/kernel/random/boot_id").read_text().strip())
    rig.query("UPDATE settings SET path = ?, inode = ? WHERE original = '333'", str(folder), folder.stat().st_ino)
    result = rig.restore()
    assert result.returncode == 0, result.stderr
    assert (group.read("cpu.idle"), group.read(weight_file(group))) == ("0", "333")
    for table in ("home", "groups", "launches", "settings"):
        assert rig.query(f"SELECT * FROM {table}") == []
    assert ("write", "pod/host/job") in rig.query("SELECT action, target FROM audit WHERE id <= 5")
