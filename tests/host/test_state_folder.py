"""Accidents to the state folder of a running agent."""

import os
import shutil
import subprocess

import pytest

from lab.waiting import wait_for
from tests.host.rig import knobs, parent
from tests.host.test_restore import managed  # noqa: F401

REMOVED = {"log removed": "*.db-wal", "locks removed": "*.lock", "socket removed": "*.sock", "all removed": "*"}
TRUNCATED = {"truncated": "*.db*", "index truncated": "*.db-shm", "log truncated": "*.db-wal"}


def befall(folder, accident):
    if accident == "folder removed":
        shutil.rmtree(folder)
    elif accident == "copied over":
        for file in (folder.parent / "backup").iterdir():
            shutil.copyfile(file, folder / file.name)
    else:
        for file in list(folder.glob((REMOVED | TRUNCATED)[accident])):
            file.unlink() if accident in REMOVED else os.truncate(file, 0)


def assert_refused(rig):
    for command in (rig.agent_command(), rig.command("restore")):
        refused = subprocess.run(command, capture_output=True, text=True)
        assert refused.returncode == 1 and "an agent is already running" in refused.stderr


@pytest.mark.parametrize("accident", [*REMOVED, *TRUNCATED, "folder removed", "copied over"])
def test_the_agent_goes_on_alone_and_restore_is_whole(rig, managed, accident):  # noqa: F811
    group, before = managed
    with rig.paused():
        shutil.copytree(rig.state_dir, rig.folder / "backup", ignore=shutil.ignore_patterns("*.sock", "*.lock"))
    job, inside = rig.launch("batch", "nap", cpu="1", memory="64Mi")
    with rig.paused():
        befall(rig.state_dir, accident)
    if accident not in ("locks removed", "socket removed"):
        wait_for("the mending", lambda: "the journal: " in rig.log() and "history.db: " in rig.log())
    wait_for("the locks", lambda: all((rig.state_dir / name).exists() for name in ("agent.lock", "journal.lock")))
    assert rig.run("batch", ["true"]).wait() == 0
    assert_refused(rig)
    assert rig.attempt("audit").returncode == 0

    rig.kill()
    result = rig.restore()
    assert result.returncode == 0 and "run/nap is still running" in result.stdout
    assert knobs(group) == before
    assert knobs(inside) == knobs(parent(inside)) == knobs(parent(parent(inside))) == knobs(rig.scratch.child("free"))
    job.terminate()
    job.communicate()  # Its stderr stays open until the tidying is done.
    assert rig.own_groups() == []


def test_others_are_refused_before_the_agent_has_noticed(agent):
    with agent.paused():
        shutil.rmtree(agent.state_dir)
        assert "an agent is already running" in agent.restore().stderr
        assert_refused(agent)
    agent.await_rounds()


def test_a_folder_that_is_removed_just_before_a_stop_loses_nothing(rig, managed):  # noqa: F811
    group, before = managed
    with rig.paused():
        shutil.rmtree(rig.state_dir)
    rig.stop()
    assert rig.restore().returncode == 0
    assert knobs(group) == before and rig.own_groups() == []


def test_an_agent_that_cannot_get_its_folder_back_undoes_everything_as_it_stops(rig, mounts):
    """As in a pod, where the folder is a mount."""
    outside = rig.folder / "outside"
    for folder in (outside, rig.state_dir):
        folder.mkdir(mode=0o700)
    mounts.mount("--bind", outside, rig.state_dir)
    group, path, _ = rig.foreign_group("job")
    before = knobs(group)
    rig.start_with(hostWorkloads=[{"name": "job", "class": "batch", "cgroup": path, "cpu": "500m"}])
    rig.await_rounds()
    assert knobs(group) != before
    with rig.paused():
        shutil.rmtree(outside)
    wait_for("the complaint", lambda: "the journal cannot be written" in rig.log())
    rig.stop()
    assert knobs(group) == before and rig.own_groups() == []
