"""A pool of memory in which a batch job already holds most, for a service to surge into."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bench.placements import under_agent
from bench.workload import Workload
from lab.checkout import built
from lab.host.agent import Agent, running_agent
from lab.host.cgroups import Cgroup, kernel_oom_kills

ENDING_NOTICE = "sublet: ending run/batch: "


@dataclass(frozen=True)
class BatchEnding:
    by_signal: str | None
    # What `sublet run` told the job's owner. The kernel's OOM killer gives none.
    agents_reason: str | None


@dataclass(frozen=True)
class Pool:
    agent: Agent
    batch: Workload
    cgroup: Cgroup
    oom_kills_at_start: int

    def kernel_kills(self) -> int:
        return kernel_oom_kills() - self.oom_kills_at_start

    def batch_ending(self) -> BatchEnding:
        """Waits for the batch job to end."""
        notices = [line for line in self.batch.last_words().splitlines() if line.startswith(ENDING_NOTICE)]
        status = self.batch.process.returncode
        return BatchEnding(
            by_signal=signal.Signals(-status).name if status < 0 else None,
            agents_reason=notices[0].removeprefix(ENDING_NOTICE) if notices else None,
        )


@contextmanager
def pool_lent_to_batch(capacity_mib: int, batch_mib: int, *, ignore_term: bool = False) -> Iterator[Pool]:
    oom_kills = kernel_oom_kills()
    with running_agent(memory_capacity=f"{capacity_mib}Mi") as agent:
        flags = ["--to", str(batch_mib), *(["--ignore-term"] if ignore_term else [])]
        batch = Workload("batch", under_agent(agent, "batch", "batch"), [built("bench/sublet-grow"), *flags])
        batch.release()
        batch.read_line()
        # The job is in POOL/batch/NAME.
        pool = Cgroup({hierarchy: folder.parents[1] for hierarchy, folder in batch.cgroup.folders.items()})
        yield Pool(agent, batch, pool, oom_kills)
