"""One run: a service under its load, in a given placement, with or without batch work."""

import math
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bench.batch import Batch, RunningBatch
from bench.isolation.services import Service
from bench.placements import CPUS, Demand, Placement
from bench.workload import Workload
from lab.waiting import PATIENCE_SECONDS

# Keeps a finished command's cgroup from being removed before its CPU time has been read.
RUN_AND_LINGER = '"$@" && read -r _'


@dataclass(frozen=True)
class Scenario:
    name: str
    place: Callable[[Demand], AbstractContextManager[Placement]]
    batch: Batch | None


@dataclass(frozen=True)
class Timing:
    """In seconds. The service works alone, then batch starts, and only after it has settled is anything measured."""

    measured: float
    alone: float = 3
    settling: float = 4


@dataclass(frozen=True)
class Run:
    """CPU figures are shares of all the CPUs that we may use."""

    p50_ms: float
    p99_ms: float
    batch_units_per_second: float
    service_cpu: float
    batch_cpu: float
    # The agent, its watchdog and each `sublet run`.
    manager_cpu: float
    # Other processes and the hypervisor's steal time: what tells a disturbed run from a bad one.
    outside_cpu: float
    # What the agent held batch to at the end, and why.
    limits: list[str]

    @property
    def idle_cpu_to_batch(self) -> float:
        """Batch's share of what the service left. Whatever the agent or an outsider takes counts against it."""
        return self.batch_cpu / (1 - self.service_cpu)


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so it is always a value that was seen."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def measure(scenario: Scenario, service: Service, timing: Timing, seed: int) -> Run:
    demand = Demand(service.request_mib, service.cpu)
    skipped = timing.alone + timing.settling
    # In memory, so that the load's own log never waits for the disk.
    with tempfile.TemporaryDirectory(prefix="sublet-", dir="/dev/shm") as name, scenario.place(demand) as placement:
        folder = Path(name)
        batch = RunningBatch(scenario.batch, placement.batch, folder) if scenario.batch else None
        server = service.start(placement.server, folder)
        command = service.load(skipped + timing.measured, skipped, seed, folder)
        load = Workload("the load", placement.load, ["sh", "-c", RUN_AND_LINGER, "sh", *command])

        def totals() -> dict[str, float]:
            return {
                "seconds": time.monotonic(),
                "units": batch.units() if batch else 0,
                "service": server.cgroup.cpu_seconds() + load.cgroup.cpu_seconds(),
                "batch": batch.workload.cgroup.cpu_seconds() if batch else 0,
                "ours": placement.everything.cpu_seconds(),
                "unused": _unused_seconds(),
            }

        load.release()
        load.read_line()
        start = time.monotonic()
        time.sleep(timing.alone)
        if batch:
            batch.start()
        with placement.cap():
            time.sleep(max(0, start + skipped - time.monotonic()))
            before = totals()
            last_line = load.read_line(timing.measured + PATIENCE_SECONDS)
            spent = {name: total - before[name] for name, total in totals().items()}
        limits = placement.agent.status()["harmLimits"] if placement.agent else []
        latencies = service.latencies_micros(last_line, folder)
        if batch:
            batch.stop()
        service.stop(server)

    if not latencies:
        raise RuntimeError("no request fell in the run: raise --seconds")
    capacity = spent["seconds"] * len(CPUS)
    return Run(
        p50_ms=percentile(latencies, 0.50) / 1000,
        p99_ms=percentile(latencies, 0.99) / 1000,
        batch_units_per_second=spent["units"] / spent["seconds"],
        service_cpu=spent["service"] / capacity,
        batch_cpu=spent["batch"] / capacity,
        # The counters are read one after another, so a difference near zero can come out below it.
        manager_cpu=max(0, spent["ours"] - spent["service"] - spent["batch"]) / capacity,
        outside_cpu=max(0, capacity - spent["unused"] - spent["ours"]) / capacity,
        limits=[f"{limit['limit']}: {limit['reason']}" for limit in limits],
    )


def free_rate(scenario: Scenario, timing: Timing) -> float:
    """Batch's units in a second, with no service."""
    assert scenario.batch
    with (
        tempfile.TemporaryDirectory(prefix="sublet-", dir="/dev/shm") as name,
        scenario.place(Demand(4, 0)) as placement,
    ):
        batch = RunningBatch(scenario.batch, placement.batch, Path(name))
        batch.start()
        time.sleep(timing.settling)
        start, before = time.monotonic(), batch.units()
        time.sleep(timing.measured)
        return (batch.units() - before) / (time.monotonic() - start)


def _unused_seconds() -> float:
    names = {f"cpu{number}" for number in CPUS}
    lines = Path("/proc/stat").read_text().splitlines()  # cpu0 user nice system idle iowait
    rows = [row for row in map(str.split, lines) if row[0] in names]
    return sum(int(row[4]) + int(row[5]) for row in rows) / os.sysconf("SC_CLK_TCK")
