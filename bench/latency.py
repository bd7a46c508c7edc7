"""One run: redis under an open-loop load, in a given placement, with or without batch work."""

import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from bench.placements import Placement
from bench.redis import Redis
from bench.workload import Workload
from lab.agent import PATIENCE_SECONDS, built

CPUS = os.sched_getaffinity(0)
BATCH_THREADS = 2 * len(CPUS)
DEFAULT_REQUESTS_PER_SECOND = 1000
WARM_UP_SECONDS = 0.25
# Keeps a finished command's cgroup from being removed before its CPU time has been read.
RUN_AND_LINGER = '"$@" && read -r _'


@dataclass(frozen=True)
class Scenario:
    name: str
    place: Callable[[], AbstractContextManager[Placement]]
    batch_kind: str | None


@dataclass(frozen=True)
class Load:
    requests_per_second: int
    seconds: float
    seed: int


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

    @property
    def idle_cpu_to_batch(self) -> float:
        """Batch's share of what the service left. Whatever the agent or an outsider takes counts against it."""
        return self.batch_cpu / (1 - self.service_cpu)


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank, so it is always a value that was seen."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def measure(scenario: Scenario, load: Load) -> Run:
    with tempfile.TemporaryDirectory(prefix="sublet-") as folder, scenario.place() as placement:
        redis = Redis(placement.redis, Path(folder))
        redis.add_followers()
        counter = Path(folder, "units")
        batch = _start_batch(placement, scenario.batch_kind, counter) if scenario.batch_kind else None
        load_command = redis.load_command(load.requests_per_second, load.seconds, load.seed)
        generator = Workload("the load", placement.load, ["sh", "-c", RUN_AND_LINGER, "sh", *load_command])
        time.sleep(WARM_UP_SECONDS)

        def totals() -> dict[str, float]:
            return {
                "seconds": time.monotonic(),
                "units": int.from_bytes(counter.read_bytes(), sys.byteorder) if batch else 0,
                "service": redis.workload.cgroup.cpu_seconds() + generator.cgroup.cpu_seconds(),
                "batch": batch.cgroup.cpu_seconds() if batch else 0,
                "ours": placement.everything.cpu_seconds(),
                "idle": _idle_seconds(),
            }

        before = totals()
        generator.release()
        generator.read_line()
        report_line = generator.read_line(load.seconds + PATIENCE_SECONDS)
        spent = {name: total - before[name] for name, total in totals().items()}

    report = json.loads(report_line)
    capacity = spent["seconds"] * len(CPUS)
    return Run(
        p50_ms=percentile(report["latenciesMicros"], 0.50) / 1000,
        p99_ms=percentile(report["latenciesMicros"], 0.99) / 1000,
        unanswered=report["unanswered"],
        batch_units_per_second=spent["units"] / spent["seconds"],
        service_cpu=spent["service"] / capacity,
        batch_cpu=spent["batch"] / capacity,
        # The counters are read one after another, so a difference near zero can come out below it.
        manager_cpu=max(0, spent["ours"] - spent["service"] - spent["batch"]) / capacity,
        outside_cpu=max(0, capacity - spent["idle"] - spent["ours"]) / capacity,
    )


def _start_batch(placement: Placement, kind: str, counter: Path) -> Workload:
    flags = ["--threads", str(BATCH_THREADS), "--kind", kind, "--counter", str(counter)]
    batch = Workload("batch", placement.batch, [built("bench/sublet-spin"), *flags])
    batch.release()
    batch.read_line()
    return batch


def _idle_seconds() -> float:
    names = {f"cpu{number}" for number in CPUS}
    rows = (line.split() for line in Path("/proc/stat").read_text().splitlines())  # cpu0 user nice system idle iowait
    return sum(int(row[4]) + int(row[5]) for row in rows if row[0] in names) / os.sysconf("SC_CLK_TCK")
