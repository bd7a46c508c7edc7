"""A journal that is damaged, or cannot be written."""

import os
import signal
import subprocess

import pytest

from lab.host.cgroups import MIB
from lab.host.mounts import SmallDisk
from lab.waiting import wait_for
from tests.host.rig import grow, knobs, memory_limit, preload_faults, quota, spin
from tests.host.test_memory import POOL
from tests.host.test_restore import await_values, managed  # noqa: F401

PAGE = 4096


def overwrite(rig, table=None):
    """Spoils that table's first page, or all of the journal, and gives the file as it then is."""
    path = rig.state_dir / "journal.db"
    if table:
        [(page,)] = rig.query("SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
    for file in [path] if table else filter(os.path.exists, (path, path.with_suffix(".db-wal"))):
        with file.open("r+b") as journal:
            journal.seek((page - 1) * PAGE if table else 0)
            journal.write(b"\xa5" * (PAGE if table else file.stat().st_size))
    return path.read_bytes()


def kept(rig):
    [file] = (each for each in rig.state_dir.glob("journal.db.damaged-*") if not each.name.endswith("-wal"))
    return file.read_bytes()


def test_damage_that_spares_the_records_loses_no_value(rig, managed):  # noqa: F811
    group, before = managed
    rig.stop()
    damaged = overwrite(rig, "audit")
    rig.start()
    assert "no record is lost" in rig.actions("journal")[0]["reason"] and kept(rig) == damaged
    rig.stop()
    assert rig.restore().returncode == 0
    assert knobs(group) == before


def test_restore_says_when_records_are_lost(rig, managed):  # noqa: F811
    rig.stop()
    damaged = overwrite(rig, "settings")
    result = rig.restore()
    assert result.returncode == 1 and "will not be restored" in result.stdout
    assert "records are lost stay as they are" in result.stderr and "another try" not in result.stderr
    assert kept(rig) == damaged


@pytest.mark.parametrize("fault", ["overwritten", "removed", "overwritten just before a stop"])
def test_a_running_agent_writes_its_journal_anew(rig, managed, fault):  # noqa: F811
    group, before = managed
    rig.launch("batch", "nap")
    with rig.paused():
        (rig.state_dir / "journal.db").unlink() if fault == "removed" else overwrite(rig)
    if fault.endswith("stop"):
        rig.stop()
    else:
        wait_for("a new journal", lambda: rig.actions("journal"))
        rig.kill()
    assert fault == "removed" or b"\xa5" * PAGE in kept(rig)
    result = rig.restore()
    assert result.returncode == 0 and "run/nap is still running" in result.stdout
    assert knobs(group) == before


@pytest.mark.alone
def test_with_every_record_lost_a_successor_still_lifts_a_cap(rig):
    group, path, _ = rig.foreign_group("job")
    owners = os.cpu_count() * 100_000
    group.limit_cpu(owners)
    group.start(spin(2), stdout=subprocess.DEVNULL)
    rig.start_with(
        cpu={"batchPriority": "unchanged"}, hostWorkloads=[{"name": "job", "class": "batch", "cgroup": path}]
    )
    service, _ = rig.launch("service", "web", spin(1))
    rig.pause_when("a cap", lambda: quota(group) < owners)
    os.kill(rig.watchdog(), signal.SIGKILL)
    rig.kill()
    damaged = overwrite(rig)
    rig.start()
    service.kill()
    wait_for("the owner's quota", lambda: quota(group) == owners)
    assert "will not be restored" in rig.log() and kept(rig) == damaged


def test_with_every_record_lost_a_successor_finds_its_workloads_and_evicts(rig):
    rig.start_with(*POOL, memory={"enabled": False})
    job, _ = rig.hog("batch", "job", 235)
    rig.stop()
    overwrite(rig)
    rig.start_with(*POOL)
    assert job.wait() in (-signal.SIGTERM, -signal.SIGKILL)
    wait_for("its record", lambda: rig.actions("evict") or rig.actions("kill"))


def test_a_journal_that_could_not_be_read_at_the_start_is_not_overwritten(rig, managed):  # noqa: F811
    group, before = managed
    rig.stop()
    fault = preload_faults(rig) / "unreadable"
    fault.touch()
    rig.start()
    assert rig.status()["problems"]
    fault.unlink()
    assert rig.await_exit() == 1 and "start the agent anew" in rig.log()
    fault.touch()
    assert "the journal keeps the rest for another try" in rig.restore().stderr
    fault.unlink()
    assert rig.restore().returncode == 0
    assert knobs(group) == before


def test_a_record_is_written_without_syncing_the_disk(rig):
    hung = preload_faults(rig) / "hung-sync"
    rig.start()
    hung.touch()
    rig.launch("batch", "job")
    assert rig.query("SELECT name FROM launches") == [("job",)]
    hung.unlink()


def test_on_a_full_disk_it_starts_refuses_batch_and_recovers(rig, mounts):
    disk = SmallDisk(mounts, rig.state_dir)
    disk.fill()
    group, path, _ = rig.foreign_group("job")
    job = {"name": "job", "class": "batch", "cgroup": path, "cpu": "500m", "memory": "100Mi"}
    rig.start_with(hostWorkloads=[job])
    assert "the journal cannot be written" in rig.status()["problems"][0]
    refused = rig.run("batch", ["true"])
    assert "journal.db" in refused.communicate()[1] and refused.returncode == 125
    assert (quota(group), memory_limit(group), rig.own_groups()) == (None, None, [])

    disk.heal()
    await_values(group)
    rig.await_rounds()
    rig.stop()
    disk.protect()
    assert rig.restore().returncode == 0, "undoing takes no write to the disk"
    assert (quota(group), memory_limit(group), rig.own_groups()) == (None, None, [])


@pytest.mark.parametrize("recovers", [True, False])
def test_a_service_starts_without_a_journal_and_leaves_no_cgroup(rig, mounts, recovers):
    disk = SmallDisk(mounts, rig.state_dir)
    disk.fill()
    rig.start()
    service, _ = rig.launch("service", "web")
    assert rig.status()["problems"]
    if recovers:
        disk.heal()
        wait_for("the journal", lambda: not rig.status()["problems"])
        rig.kill()
        assert "run/web is still running" in rig.restore().stdout
    service.terminate()
    service.communicate()
    rig.stop()
    assert rig.own_groups() == []


def test_a_disk_that_fills_leaves_the_journal_its_room(rig, mounts):
    disk = SmallDisk(mounts, rig.state_dir)
    rig.start_with(*POOL)
    disk.fill()
    # Enough to go round the log, so that it is folded into the file on the full disk.
    before = (disk.files / "journal.db").read_bytes()
    while (disk.files / "journal.db").read_bytes() == before:
        for each in [rig.run("batch", ["true"], cpu="1", memory="10Mi") for _ in range(10)]:
            assert (each.communicate()[1], each.returncode) == ("", 0)
    rig.await_rounds()
    _, group = rig.launch("batch", "nap", memory="10Mi")
    assert memory_limit(group) == 10 * MIB
    assert rig.run("batch", grow(235), name="job").wait() in (-signal.SIGTERM, -signal.SIGKILL)
    wait_for(
        "its record",
        lambda: any("run/job" in rig.attempt("audit", "--action", each).stdout for each in ("evict", "kill")),
    )
    assert "cannot be written" not in rig.log()
