"""`sublet run` stands in for its command as `nice` does."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from lab.host.cgroups import MIB, Cgroup
from lab.waiting import wait_for
from tests.host.rig import SLEEP, memory_limit, parent, quota

ECHO_SIGNALS = "trap 'echo HUP' HUP; trap 'exit 7' TERM; echo ready"
STAY = "while :; do sleep 0.05; done"


def test_passes_on_streams_arguments_and_exit_status(agent):
    command = ["sh", "-c", 'cat; echo "$@" >&2; exit 42', "sh", "--class", "[a,b]", "--"]
    job = agent.run("batch", command, stdin=subprocess.PIPE)
    assert job.communicate("in\n") == ("in\n", "--class [a,b] --\n")
    assert job.returncode == 42


def test_it_becomes_its_command_and_so_takes_signals_as_that_does(agent):
    job, group = agent.launch("service", "traps", ["sh", "-c", f"{ECHO_SIGNALS}; {STAY}"])
    assert job.pid in group.pids()
    job.send_signal(signal.SIGSTOP)
    assert os.waitid(os.P_PID, job.pid, os.WSTOPPED).si_status == signal.SIGSTOP
    job.send_signal(signal.SIGCONT)
    job.send_signal(signal.SIGHUP)
    assert job.stdout.readline() == "HUP\n"
    job.terminate()
    assert job.communicate() == ("", "")
    assert job.returncode == 7


def test_the_command_inherits_no_child_and_nobody_else_holds_its_streams(agent):
    job, _ = agent.launch("batch", "quiet", ["sh", "-c", "echo started; exec sleep 600 >&-"])
    assert job.stdout.read() == ""
    assert Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text() == ""
    job.kill()
    assert job.stderr.read() == ""


def test_a_service_started_from_batch_is_not_batch(agent):
    inner = shlex.join(map(str, agent.command("run", "--class", "service", "--name", "db", "--", *SLEEP)))
    outer, batch = agent.launch("batch", "outer", ["sh", "-c", f"{inner} & wait"])
    (pid,) = Cgroup(agent.await_pod("db")["cgroups"]).pids()
    assert pid not in batch.pids()
    assert [Path(f"/proc/{each}/oom_score_adj").read_text() for each in (outer.pid, pid)] == ["1000\n", "0\n"]


@pytest.mark.parametrize(
    ("command", "options", "status", "message"),
    [
        (["/no/such/program"], {}, 127, "No such file"),
        (["/"], {}, 126, "Permission denied"),
        ([], {}, 125, "no command"),
        (["true"], {"name": "../up"}, 125, "not a valid name"),
        (["true"], {"memory": "2GB"}, 125, '--memory: "2GB" is not an amount of memory; did you mean "2Gi"?'),
    ],
)
def test_its_own_failures_have_their_own_status(agent, command, options, status, message):
    job = agent.run("batch", command, **options)
    assert message in job.communicate()[1]
    assert job.returncode == status


def test_waits_for_an_agent_that_is_starting(rig):
    job = rig.run("batch", ["echo", "ran"])
    rig.start()
    assert job.communicate() == ("ran\n", "")


def test_does_not_run_the_command_without_an_agent(rig):
    job = rig.run("batch", ["echo", "ran"])
    output, errors = job.communicate()
    assert (job.returncode, output) == (125, "")
    assert "no agent is running" in errors


@pytest.mark.cgroup_v2
def test_batch_is_idle_and_limited_before_it_starts(agent):
    _, group = agent.launch("batch", "job", cpu="250m", memory="64Mi")
    assert (quota(group), memory_limit(group)) == (25_000, 64 * MIB)
    assert parent(group).read("cpu.idle") == parent(parent(group)).read("cpu.idle") == "1"


def test_a_service_reserves_and_is_not_limited(agent):
    _, group = agent.launch("service", "web", cpu="500m", memory="1Gi")
    assert (quota(group), memory_limit(group), parent(group).read("cpu.idle")) == (None, None, "0")
    status = agent.status()
    assert (status["cpuMilli"]["reserved"], status["memoryBytes"]["reserved"]) == (500, 1024 * MIB)


def test_a_name_is_taken_only_while_it_runs(agent):
    first, _ = agent.launch("batch", "job")
    assert "already running" in agent.run("batch", ["true"], name="job").communicate()[1]
    first.terminate()
    first.wait()
    assert agent.run("batch", ["true"], name="job").wait() == 0


@pytest.mark.cgroup_v2
def test_a_workload_lasts_until_its_last_process_ends(agent):
    job, group = agent.launch("batch", "daemon", ["sh", "-c", "sleep 600 >/dev/null 2>&1 & echo started"])
    assert job.wait() == 0
    agent.await_rounds()
    assert agent.pod("daemon")["state"] == "running"
    (pid,) = group.pids()
    os.kill(pid, signal.SIGKILL)
    wait_for("its cgroups to go", lambda: not any(folder.exists() for folder in group.distinct_folders()))
    assert agent.pod("daemon") is None
