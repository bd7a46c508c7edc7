"""Batch gives way on the disk and the CPUs while that helps a service, and its processes are bounded."""

import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest

from lab.host.endpoint import Endpoint
from lab.ports import LOOPBACK, reserve_port
from lab.waiting import wait_for
from tests.harm import disk_marks, file_user, harm_limits, metrics_server, read_limits, skipped, uncached_file
from tests.host.rig import parent, quota, spin

NO_CPU_CAP = {"cap": {"enabled": False}}


@pytest.fixture
def metrics():
    with metrics_server() as server:
        yield server


def start_beside_a_service(rig, metrics, *flags, **spec):
    rig.start_with(*flags, hostWorkloads=[{"name": "db", "run": True, "latency": metrics.objective()}], **spec)
    rig.launch("service", "db")
    wait_for("its latency", lambda: (rig.pod("db")["latency"] or {}).get("microseconds") == 1000)


def start_a_reader(rig):
    return rig.launch("batch", "job", file_user("direct", uncached_file(rig.folder / "data", 1)))


def output_of(rig, *command):
    return subprocess.check_output(rig.command(*command), text=True)


@pytest.mark.cgroup_v2
def test_a_disk_limit_shows_everywhere_and_goes_with_the_agent(rig, metrics):
    with closing(reserve_port()) as reservation:
        served = Endpoint()
        served.port = reservation.getsockname()[1]
        start_beside_a_service(rig, metrics, f"--listen={LOOPBACK}:{served.port}", cpu=NO_CPU_CAP)
        _, job = start_a_reader(rig)
        metrics.is_slow = lambda: not read_limits(job)
        wait_for(
            "the limit to have helped", lambda: "steady" in [each["stage"] for each in harm_limits(rig, "disk_reads")]
        )
        metrics.is_slow = lambda: True  # Which keeps it from being raised far.

        [limit] = harm_limits(rig, "disk_reads")
        assert (limit["service"], limit["symptom"]) == ("run/db", "latency")
        for command in (["status"], ["top", "--once"], ["explain", "db"], ["explain", "job"]):
            assert f"a second on {limit['device']}" in output_of(rig, *command), command
        assert "run/db took 1000ms, over its target of 10ms" in output_of(rig, "explain", "job")
        [series] = (line for line in served.page("/metrics")[1].splitlines() if line.startswith("sublet_harm_limit{"))
        assert 'resource="disk_reads"' in series and 'symptom="latency"' in series

    metrics.is_slow = lambda: not read_limits(job)
    rig.pause_when("a limit", lambda: read_limits(job))
    rig.kill()
    wait_for("the watchdog to lift it", lambda: not read_limits(job) and not disk_marks(job))
    assert parent(job).read("pids.max") != "max", "a persistent bound stays"


def test_a_limit_that_does_not_help_goes(rig, metrics):
    start_beside_a_service(rig, metrics, cpu=NO_CPU_CAP)
    _, job = start_a_reader(rig)
    wait_for("batch to be at work", lambda: rig.pod("job")["usage"]["cpuMilli"])
    metrics.is_slow = lambda: True
    [skip] = wait_for("the verdict", lambda: skipped(rig, "did not help"))
    assert skip["target"] == "pod/run/db"
    wait_for("the limit to go", lambda: not read_limits(job))


@pytest.mark.alone
def test_batch_gives_up_cpu_for_an_objective(rig, metrics):
    start_beside_a_service(rig, metrics)
    _, job = rig.launch("batch", "job", spin(1))
    metrics.is_slow = lambda: quota(job) is None
    wait_for("the cap to have helped", lambda: "steady" in [each["stage"] for each in harm_limits(rig, "cpu")])
    assert "run/db took 1000ms" in harm_limits(rig, "cpu")[0]["reason"] and quota(job)


def test_a_histogram_counts_the_requests_of_its_whole_window(rig, metrics):
    def page():
        served = 40 * len(metrics.requests)  # A p99 takes 100, which is all three fetches of a window.
        return 200, "".join(f'took_seconds_bucket{{le="{bound}"}} {served}\n' for bound in ("0.002", "+Inf"))

    start_beside_a_service(rig, metrics)
    metrics.page = page
    wait_for("its p99", lambda: rig.pod("db")["latency"]["microseconds"] == 1980)


def test_a_figure_that_cannot_be_had_is_unknown_and_says_why(rig, metrics):
    start_beside_a_service(rig, metrics)
    never = threading.Event()
    for page, words in (
        (lambda: (500, "took_seconds 1\n"), "answers with status 500"),
        (lambda: (302, ""), "answers with status 302"),
        (lambda: (200, "other 1\n"), 'no series of "took_seconds"'),
        (lambda: (200, "took_seconds 1 1000\n"), "stale"),
        (lambda: (200, "took_seconds 1\n" * 300_000), "more than the limit of 4Mi"),
        (lambda: never.wait(5) or (200, "took_seconds 1\n"), "does not answer within 2s"),
    ):
        metrics.page = page
        wait_for(words, lambda words=words: skipped(rig, words))
        assert rig.pod("db")["latency"]["microseconds"] is None
    assert {path for path, _ in metrics.requests} == {"/metrics"}
    assert not any("Authorization" in headers for _, headers in metrics.requests)


@pytest.mark.cgroup_v2
def test_batch_has_half_of_the_machines_processes(agent):
    _, job = agent.launch("batch", "job")
    _, service = agent.launch("service", "db")
    most = min(int(Path("/proc/sys/kernel", name).read_text()) for name in ("pid_max", "threads-max"))
    assert parent(job).read("pids.max") == str(most // 2)
    assert (service.read("pids.max"), parent(service).read("pids.max")) == ("max", "max")
    agent.stop()
    assert agent.restore().returncode == 0
    assert parent(job).read("pids.max") == "max"
