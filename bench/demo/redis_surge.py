"""The demo's second act: redis fills a pool that batch already holds, and both are traced as it happens."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from bench.memory.pool import BatchEnding, pool_lent_to_batch
from bench.placements import under_agent
from bench.redis import Redis
from bench.workload import Workload
from lab.host.cgroups import MIB

CAPACITY_MIB = 1024
BATCH_MIB = 640
REDIS_MIB = 640
VALUE_MIB = 4
STEP_SECONDS = 0.02
CALM_STEPS = 25


@dataclass(frozen=True)
class Sample:
    seconds: float
    redis_mib: float
    batch_mib: float


@dataclass(frozen=True)
class RedisSurge:
    samples: list[Sample]
    batch: BatchEnding
    kernel_kills: int
    values_written: int
    values_kept: int

    @property
    def went_well(self) -> bool:
        return (
            self.batch.agents_reason is not None and self.kernel_kills == 0 and self.values_kept == self.values_written
        )


def surge_redis() -> RedisSurge:
    with tempfile.TemporaryDirectory(prefix="sublet-") as folder, pool_lent_to_batch(CAPACITY_MIB, BATCH_MIB) as pool:
        redis = Redis(under_agent(pool.agent, "service", "redis"), Path(folder))
        values = REDIS_MIB // VALUE_MIB
        samples = []
        start = time.monotonic()
        for step in range(CALM_STEPS + values + CALM_STEPS):
            if CALM_STEPS <= step < CALM_STEPS + values:
                # Redis fills the gap before the offset with zeros, so we need not send them.
                redis.call("SETRANGE", f"value:{step}", VALUE_MIB * MIB - 1, "x")
            samples.append(Sample(time.monotonic() - start, _mib_held(redis.workload), _mib_held(pool.batch)))
            time.sleep(max(0, start + (step + 1) * STEP_SECONDS - time.monotonic()))
        return RedisSurge(samples, pool.batch_ending(), pool.kernel_kills(), values, int(redis.call("DBSIZE")))


def _mib_held(workload: Workload) -> float:
    try:
        return workload.cgroup.memory_bytes() / MIB
    except OSError:  # The agent removes an ended workload's cgroup, perhaps in the middle of our read.
        return 0
