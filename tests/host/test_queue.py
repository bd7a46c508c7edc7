"""Batch that waits for memory, is run again after an eviction, and is accounted for."""

import csv
import signal
import sqlite3
from contextlib import closing

import pytest

from lab.checkout import SAMPLES
from lab.waiting import wait_for
from tests.host.rig import SLEEP, cpu_seconds, grow, parent

POOL = ("--memory-capacity", "500Mi")  # Of which 400Mi is lendable.


@pytest.fixture
def pool(rig):
    rig.start_with(*POOL)
    return rig


def queue(rig):
    return [each["pod"].removeprefix("run/") for each in rig.status()["queue"]]


def enqueue(rig, name, memory, *flags):
    process = rig.run("batch", SLEEP, name=name, memory=memory, flags=flags)
    assert f"waiting for {memory} of memory" in process.stderr.readline()
    return process


def test_jobs_start_in_their_order_as_memory_comes_free_and_through_a_restart(pool):
    first, _ = pool.launch("batch", "first", memory="300Mi")
    large, small, dropped, last = (
        enqueue(pool, name, memory)
        for name, memory in (("large", "350Mi"), ("small", "60Mi"), ("dropped", "10Mi"), ("last", "300Mi"))
    )
    shown = pool.attempt("status").stdout
    assert "400Mi is lendable, and running batch has or may take 300Mi" in shown and "1 job is ahead of it" in shown
    dropped.terminate()
    assert dropped.wait() == -signal.SIGTERM
    wait_for("it to leave the queue", lambda: queue(pool) == ["large", "small", "last"])
    pool.launch("batch", "unlimited")
    pool.launch("batch", "urgent", memory="450Mi", flags=["--now"])[0].kill()

    pool.kill()
    pool.start()
    wait_for("the same queue", lambda: queue(pool) == ["large", "small", "last"])
    first.kill()
    assert large.stdout.readline() and queue(pool) == ["small", "last"]
    large.kill()
    assert small.stdout.readline() and last.stdout.readline()
    assert pool.actions("evict") == pool.actions("kill") == []


def test_what_can_never_fit_is_refused_and_a_wait_can_be_limited(pool):
    never = pool.run("batch", ["true"], memory="401Mi")
    assert never.wait() == 125 and "this host can lend at most 400Mi" in never.stderr.read()
    assert pool.run("batch", ["true"], memory="400Mi", flags=["--max-wait", "0s"]).wait() == 0
    pool.launch("batch", "holder", memory="400Mi")
    late = enqueue(pool, "late", "10Mi", "--max-wait", "200ms")
    assert late.wait() == 124 and "gave up after waiting 200ms" in late.stderr.read()
    enqueue(pool, "twin", "10Mi")
    twin = pool.run("batch", ["true"], name="twin", memory="10Mi")
    assert twin.wait() == 125 and "already waiting" in twin.stderr.read()
    service = pool.run("service", ["true"], flags=["--retries", "1"])
    assert service.wait() == 125 and "are for --class batch" in service.stderr.read()


@pytest.mark.parametrize("retries", [0, 1])
def test_an_eviction_is_told_from_an_end_of_the_jobs_own(rig, retries):
    rig.start_with(*POOL, lending={"memoryFormula": "usage"})
    again = rig.folder / "again"
    holds = " ".join(map(str, grow(250)))
    script = f"read status; test -e {again} && exit $status; touch {again}; trap 'exit 0' TERM; {holds} & wait"
    (rig.folder / "input").write_text("7\n8\n")
    with (rig.folder / "input").open() as given:
        options = {"memory": "300Mi", "flags": ["--retries", str(retries)], "stdin": given}
        job, _ = rig.launch("batch", "job", ["sh", "-c", script], **options)
    service, _ = rig.launch("service", "web", grow(205, rate=100))
    if retries:
        wait_for("it to wait again", lambda: queue(rig) == ["job"])
        service.kill()
    assert job.wait() == (7 if retries else 123)
    assert ("retry 1 of 1" in job.stderr.read()) == bool(retries)
    (row,) = rig.ask("usage")["namespaces"]
    assert row["evictions"] == 1 and 0 < row["lostCoreHours"] <= row["usedCoreHours"]


def test_a_job_that_outlasts_its_grace_is_one_eviction(rig):
    rig.start_with(*POOL, memory={"gracePeriod": "200ms"})
    job, _ = rig.hog("batch", "job", 250, "--ignore-term")
    rig.launch("service", "web", grow(205, rate=100))
    assert job.wait() == -signal.SIGKILL
    assert rig.ask("usage")["namespaces"][0]["evictions"] == 1


@pytest.mark.alone  # Other tests count the kernel's kills.
def test_with_retries_a_jobs_own_end_and_signals_pass_through(pool):
    def run(command, **options):
        return pool.run("batch", command, flags=["--retries", "3"], **options)

    assert run(["sh", "-c", "exit 3"]).wait() == 3
    assert run(["no-such-program"]).wait() == 127
    greedy = run(grow(100), memory="20Mi")
    assert greedy.wait() == -signal.SIGKILL and "retry" not in greedy.stderr.read()
    sleeper = run(SLEEP)
    assert sleeper.stdout.readline()
    sleeper.terminate()
    assert sleeper.wait() == -signal.SIGTERM


def test_usage_is_the_cgroups_own_count_whatever_becomes_of_the_agent(pool):
    work = "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done; echo"
    job, group = pool.launch("batch", "long", ["sh", "-c", f"{work}; read a; {work}; read a"], stdin=-1)
    assert pool.run("batch", ["sh", "-c", work]).wait() == 0
    pool.restart()
    pool.kill()
    print(file=job.stdin, flush=True)
    assert job.stdout.readline()
    pool.start()

    def counted():
        return pool.ask("usage")["namespaces"][0]["usedCoreHours"] * 3600

    wait_for("the same count", lambda: counted() == pytest.approx(cpu_seconds(parent(group)), rel=0.01), seen=counted)
    (row,) = csv.DictReader(pool.attempt("usage", "-o", "csv").stdout.splitlines())
    assert (row["namespace"], float(row["usedCoreHours"]) * 3600) == ("run", pytest.approx(counted(), rel=0.01))
    assert pool.ask("usage", "--until", "2d")["namespaces"] == []


def test_usage_of_format_1_opens_whole(rig):
    rig.state_dir.mkdir(mode=0o700)
    with closing(sqlite3.connect(rig.state_dir / "usage.db")) as store:
        store.executescript((SAMPLES / "usage-1.sql").read_text())
        store.execute("UPDATE objects SET json = replace(json, '2027-01-04', date('now', '-1 day'))")
        store.commit()
    rig.start()
    (row,) = rig.ask("usage", "-n", "host")["namespaces"]
    hours = {"usedCoreHours": 2, "requestedCoreHours": 4, "usedGibHours": 1, "requestedGibHours": 3}
    assert {**hours, "lostCoreHours": 0.5, "evictions": 2, "waitedSeconds": 90}.items() <= row.items()
