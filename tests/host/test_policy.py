"""The policy file under a running agent."""

import subprocess

from lab.waiting import wait_for
from tests.cases.examples import example
from tests.host.rig import await_idle, grow, knobs, parent


def batch(path, **fields):
    return [{"name": "job", "class": "batch", "cgroup": path, **fields}]


def test_changes_are_followed_and_a_bad_one_keeps_the_last_good_policy(rig):
    group, path, _ = rig.foreign_group("job")
    before = knobs(group)
    rig.start_with()
    rig.write_policy("second", hostWorkloads=batch(path))
    await_idle(group)

    rig.write_policy("third", memory={"evictAt": "200%", "gracePeriods": "1s"})
    error = wait_for("the refusal", lambda: rig.status()["policy"]["error"])
    assert len(error.splitlines()) == 2 and f"{rig.policy}:9:" in error
    rig.await_rounds()
    assert (rig.status()["policy"]["name"], group.read("cpu.idle")) == ("second", "1")
    assert "last good policy" in subprocess.check_output(rig.command("status"), text=True)

    rig.write_policy("fourth")
    wait_for("the old values", lambda: knobs(group) == before)
    assert rig.status()["policy"] == {"name": "fourth", "file": str(rig.policy), "error": None}


def test_without_the_file_each_job_is_guarded_until_it_ends(rig):
    named, path, sleeper = rig.foreign_group("job")
    untouched = knobs(named)
    rig.start_with(hostWorkloads=batch(path))
    await_idle(named)
    job, group = rig.launch("batch", "nap", cpu="1", memory="64Mi")
    limits = knobs(group)
    rig.policy.unlink()
    wait_for("the policy to go", lambda: "batch is guarded until it ends" in rig.log())
    rig.await_rounds()
    assert (knobs(group), parent(group).read("cpu.idle"), named.read("cpu.idle")) == (limits, "1", "1")
    sleeper.kill()
    wait_for("the old values", lambda: knobs(named) == untouched)
    job.kill()
    wait_for("the pool's old values", lambda: knobs(parent(group)) == knobs(parent(parent(group))) == untouched)
    assert rig.status()["writes"] == []


def test_a_file_cut_off_inside_its_first_comment_keeps_the_last_good_policy(rig):
    rig.start_with()
    rig.policy.write_text("# The policy of this ho")
    assert "as if cut off" in wait_for("the refusal", lambda: rig.status()["policy"]["error"])
    assert rig.status()["policy"]["name"] == "test"


def test_a_bad_policy_starts_nothing(rig):
    rig.write_policy(cpu={"batchPriority": "idel"})
    rig.flags = ["--policy", rig.policy]
    rig.spawn()
    assert rig.await_exit() == 1
    assert 'spec.cpu.batchPriority: "idel" is not known; did you mean "idle"?' in rig.log()
    assert rig.own_groups() == [] and not rig.state_dir.exists()


def test_a_cgroup_is_reported_until_it_appears(rig):
    _, sibling, _ = rig.foreign_group("first")
    rig.start_with(hostWorkloads=batch(sibling.removesuffix("first") + "later"))
    assert any("its cgroup is not there" in skip["reason"] for skip in rig.status()["skips"])
    await_idle(rig.foreign_group("later")[0])


def test_a_named_job_past_its_limit_is_evicted_and_not_left_to_the_kernel(rig):
    group, path, sleeper = rig.foreign_group("job")
    hog = group.start(grow(100), stdout=subprocess.PIPE)
    assert hog.stdout.readline() == "holding 100\n"
    rig.start_with(hostWorkloads=batch(path, memory="32Mi"))
    assert (hog.wait(), sleeper.wait()) == (-15, -15)
    assert "over its limit of 32Mi" in rig.actions("evict")[0]["reason"]


def test_the_database_hosts_example_looks_for_its_two_units(rig, monkeypatch):
    # This machine may have such units, so it is a dry run that cannot reach systemd.
    for bus in ("SYSTEM", "SESSION"):
        monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", f"unix:path={rig.folder}/no-bus")
    rig.flags = ["--policy", example("database-host.yaml"), "--dry-run"]
    rig.start()
    status = rig.status()
    named = {each["pod"] for each in status["pods"]} | {each["target"].removeprefix("pod/") for each in status["skips"]}
    assert status["policy"]["name"] == "database-host" and {"host/postgres", "host/backup"} <= named
