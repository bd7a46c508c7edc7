"""One run: redis under an open-loop load, in a given placement, with or without batch work."""

import json
import math
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bench.batch import Batch, RunningBatch
from bench.placements import CPUS, Demand, Placement
from bench.redis import Redis
from bench.workload import Launcher, Workload
from lab.waiting import PATIENCE_SECONDS

WARM_UP_SECONDS = 0.25
# Keeps a finished command's cgroup from being removed before its CPU time has been read.
RUN_AND_LINGER = '"$@" && read -r _'


@dataclass(frozen=True)
class Scenario:
    name: str
    place: Callable[[Demand], AbstractContextManager[Placement]]
    batch: Batch | None


@dataclass(frozen=True)
class Service:
    """So many redis servers, each with a load generator of its own."""

    instances: int
    requests_per_second_each: int
    # The share of all CPUs that they use when alone, once that has been measured.
    cpu: float = 0

    @property
    def requests_per_second(self) -> int:
        return self.instances * self.requests_per_second_each


@dataclass(frozen=True)
class Run:
    """CPU figures are shares of all the CPUs that we may use."""

    p50_ms: float
    p99_ms: float
    unanswered: int
    batch_units_per_second: float
    service_cpu: float
    batch_cpu: float
    # The agent, its watchdog and each `sublet run`.
    manager_cpu: float
    # Other processes and the hypervisor's steal time: what tells a disturbed run from a bad one.
    outside_cpu: float
    # Idle while some task waited for the disk.
    disk_wait_cpu: float

    @property
    def idle_cpu_to_batch(self) -> float:
        """Batch's share of what the service left. Whatever the agent or an outsider takes counts against it."""
        return self.batch_cpu / (1 - self.service_cpu)


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so it is always a value that was seen."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def measure(scenario: Scenario, service: Service, seconds: float, seed: int) -> Run:
    demand = Demand(service.instances, service.cpu, scenario.batch.limit_mib if scenario.batch else None)
    with tempfile.TemporaryDirectory(prefix="sublet-") as folder, scenario.place(demand) as placement:
        servers, generators = [], []
        for index in range(service.instances):
            redis = _start_redis(placement.redis[index], Path(folder, str(index)))
            load = redis.load_command(service.requests_per_second_each, seconds, seed * service.instances + index)
            servers.append(redis.workload)
            generators.append(Workload("the load", placement.load[index], ["sh", "-c", RUN_AND_LINGER, "sh", *load]))
        batch = RunningBatch(scenario.batch, placement.batch, Path(folder)) if scenario.batch else None

        def totals() -> dict[str, float]:
            return {
                "seconds": time.monotonic(),
                "units": batch.units() if batch else 0,
                "service": sum(workload.cgroup.cpu_seconds() for workload in servers + generators),
                "batch": batch.workload.cgroup.cpu_seconds() if batch else 0,
                "ours": placement.everything.cpu_seconds(),
                **_unused_seconds(),
            }

        with placement.cap():
            time.sleep(WARM_UP_SECONDS)
            before = totals()
            report_lines = _play(generators, seconds)
            spent = {name: total - before[name] for name, total in totals().items()}

    reports = [json.loads(line) for line in report_lines]
    latencies = [micros for report in reports for micros in report["latenciesMicros"]]
    if not latencies:
        raise RuntimeError("no request fell in the run: raise --rate or --seconds")
    capacity = spent["seconds"] * len(CPUS)
    return Run(
        p50_ms=percentile(latencies, 0.50) / 1000,
        p99_ms=percentile(latencies, 0.99) / 1000,
        unanswered=sum(report["unanswered"] for report in reports),
        batch_units_per_second=spent["units"] / spent["seconds"],
        service_cpu=spent["service"] / capacity,
        batch_cpu=spent["batch"] / capacity,
        # The counters are read one after another, so a difference near zero can come out below it.
        manager_cpu=max(0, spent["ours"] - spent["service"] - spent["batch"]) / capacity,
        outside_cpu=max(0, capacity - spent["idle"] - spent["disk wait"] - spent["ours"]) / capacity,
        disk_wait_cpu=max(0, spent["disk wait"]) / capacity,
    )


def _start_redis(launch: Launcher, folder: Path) -> Redis:
    folder.mkdir()
    redis = Redis(launch, folder)
    redis.add_followers()
    return redis


def _play(generators: Sequence[Workload], seconds: float) -> list[str]:
    """Lets them all go at once, and returns each one's report."""
    for generator in generators:
        generator.release()
    for generator in generators:
        generator.read_line()
    return [generator.read_line(seconds + PATIENCE_SECONDS) for generator in generators]


def _unused_seconds() -> dict[str, float]:
    names = {f"cpu{number}" for number in CPUS}
    lines = Path("/proc/stat").read_text().splitlines()  # cpu0 user nice system idle iowait
    rows = [row for row in map(str.split, lines) if row[0] in names]
    columns = {"idle": 4, "disk wait": 5}
    return {name: sum(int(row[column]) for row in rows) / os.sysconf("SC_CLK_TCK") for name, column in columns.items()}
