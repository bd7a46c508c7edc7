"""`sublet run` stands in for its command as `nice` does."""

import os
import pty
import signal
import subprocess

import pytest

from lab.agent import wait_for
from tests.host.rig import MIB, is_running, memory_limit, parent, quota

ECHO_SIGNALS = "for s in HUP INT USR1; do trap \"echo $s\" $s; done; trap 'exit 7' TERM; echo ready"
STAY = "while :; do sleep 0.05; done"


def test_passes_on_streams_arguments_and_exit_status(agent):
    command = ["sh", "-c", 'cat; echo "$@" >&2; exit 42', "sh", "--class", "[a,b]", "--"]
    job = agent.run("batch", command, stdin=subprocess.PIPE)
    assert job.communicate("in\n") == ("in\n", "--class [a,b] --\n")
    assert job.returncode == 42


def test_passes_on_signals(agent):
    job, _ = agent.launch("service", "traps", ["sh", "-c", f"{ECHO_SIGNALS}; {STAY}"])
    for number in (signal.SIGHUP, signal.SIGUSR1):
        job.send_signal(number)
        assert job.stdout.readline() == f"{number.name[3:]}\n"
    job.terminate()
    assert job.wait() == 7


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_it_and_its_command_die_by_the_same_signal(agent, number):
    job, group = agent.launch("batch", "nap")
    (pid,) = group.pids()
    job.send_signal(number)
    assert job.wait() == -number
    wait_for("the command to end", lambda: not is_running(pid))


def test_ctrl_c_in_a_terminal_arrives_once(agent):
    leader, follower = pty.openpty()
    run = agent.command("run", "--class", "batch", "--", "sh", "-c", f"{ECHO_SIGNALS}; {STAY}")
    job = subprocess.Popen(["setsid", "--ctty", *run], stdin=follower, stdout=subprocess.PIPE, text=True)
    assert job.stdout.readline() == "ready\n"
    # While stopped it cannot pass a second one on in time to merge with the first.
    job.send_signal(signal.SIGSTOP)
    os.write(leader, b"\x03")
    assert job.stdout.readline() == "INT\n"
    job.send_signal(signal.SIGCONT)
    job.terminate()
    assert job.communicate()[0] == ""
    assert job.returncode == 7
    os.close(leader)
    os.close(follower)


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


def test_a_workload_lasts_until_its_last_process_ends(agent):
    job, group = agent.launch("batch", "daemon", ["sh", "-c", "sleep 600 >/dev/null 2>&1 & echo started"])
    assert job.wait() == 0
    agent.await_rounds()
    assert agent.pod("daemon")["state"] == "running"
    (pid,) = group.pids()
    os.kill(pid, signal.SIGKILL)
    wait_for("its cgroups to go", lambda: not any(folder.exists() for folder in group.distinct_folders()))
    assert agent.pod("daemon") is None
