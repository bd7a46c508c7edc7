"""When a service surges into memory that batch holds, does the agent act before the kernel's OOM killer?

Exits with 1 unless it does every time, and the kernel does kill whenever the agent is stopped.

Each trial has a fresh agent. The kernel's kills are the rise in oom_kill in /proc/vmstat, which outlives the victim's
cgroup. Growth is the mean over the whole surge, in transparent huge pages.
"""

import argparse
import os
import re
import statistics
from collections import Counter
from contextlib import nullcontext, suppress
from dataclasses import dataclass

from bench import console
from bench.memory.pool import BatchEnding, pool_lent_to_batch
from bench.placements import under_agent
from bench.workload import Workload, WorkloadError
from lab.checkout import built
from lab.host.cgroups import MIB, Command


@dataclass(frozen=True)
class Surge:
    capacity_mib: int
    mib_per_second: int

    @property
    def each_mib(self) -> int:
        """What batch holds and the service grows to. Either fits in the pool; both do not."""
        return self.capacity_mib * 3 // 4


@dataclass(frozen=True)
class Case:
    name: str
    ignore_term: bool = False
    agent_stopped: bool = False
    # A job at idle priority then gets no CPU on which to free its memory, unless the agent gives it some.
    cpus_busy: bool = False


@dataclass(frozen=True)
class Trial:
    # None if the service did not survive.
    reached_mib_per_second: int | None
    batch: BatchEnding
    kernel_kills: int
    peak_mib: int

    @property
    def service_survived(self) -> bool:
        return self.reached_mib_per_second is not None

    def bears_out(self, case: Case) -> bool:
        if case.agent_stopped:
            victim_was_in_pool = self.batch.by_signal == "SIGKILL" or not self.service_survived
            return self.kernel_kills > 0 and victim_was_in_pool
        return self.service_survived and self.batch.agents_reason is not None and self.kernel_kills == 0


def run_trial(surge: Surge, case: Case) -> Trial:
    with pool_lent_to_batch(surge.capacity_mib, surge.each_mib, ignore_term=case.ignore_term) as pool:
        if case.cpus_busy:
            spin: Command = [built("bench/sublet-spin"), "--threads", str(len(os.sched_getaffinity(0)))]
            busy = Workload("busy", under_agent(pool.agent, "service", "busy"), spin)
            busy.release()
            busy.read_line()
        flags = ["--to", str(surge.each_mib), "--rate", str(surge.mib_per_second)]
        service = Workload(
            "service", under_agent(pool.agent, "service", "service"), [built("bench/sublet-grow"), *flags]
        )
        with pool.agent.paused() if case.agent_stopped else nullcontext():
            service.release()
            with suppress(WorkloadError):
                service.read_line()
        survived = service.is_running
        # Both cannot fit, so batch has gone unless the service has.
        ending = pool.batch_ending() if survived or not pool.batch.is_running else BatchEnding(None, None)
        peak_mib = pool.cgroup.peak_memory_bytes() // MIB
        service.process.terminate()
        rate = re.search(r"grew at (\d+) MiB/s", service.last_words())
        return Trial(int(rate[1]) if rate and survived else None, ending, pool.kernel_kills(), peak_mib)


def spread(values: list[int]) -> str:
    return f"{statistics.median_low(values)} ({min(values)} to {max(values)})" if values else "none"


def row(case: Case, trials: list[Trial]) -> dict[str, str]:
    signals = Counter(trial.batch.by_signal or "none" for trial in trials)
    return {
        "Case": case.name,
        "Service survived": f"{sum(trial.service_survived for trial in trials)} of {len(trials)}",
        "Agent ended batch": str(sum(trial.batch.agents_reason is not None for trial in trials)),
        "Kernel kills": str(sum(trial.kernel_kills for trial in trials)),
        "Batch died of": ", ".join(f"{name} {times}" for name, times in sorted(signals.items())),
        "Growth MiB/s": spread([trial.reached_mib_per_second for trial in trials if trial.reached_mib_per_second]),
        "Pool's peak MiB": spread([trial.peak_mib for trial in trials]),
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.memory.surge", description=__doc__)
    parser.add_argument("--trials", type=console.count, default=20, help="trials with each kind of batch job")
    parser.add_argument("--controls", type=console.count, default=3, help="trials with the agent stopped")
    parser.add_argument("--capacity", type=console.count, default=2048, metavar="MIB", help="the pool's size")
    parser.add_argument("--rate", type=console.count, default=1024, metavar="MIB", help="growth in a second")
    options = parser.parse_args()

    surge = Surge(options.capacity, options.rate)
    # The control goes first. It touches the most memory, and a virtual machine's first touch of a page is slow.
    repeats = {
        Case("control: agent stopped", agent_stopped=True): options.controls,
        Case("batch obeys SIGTERM"): options.trials,
        Case("batch ignores SIGTERM", ignore_term=True): options.trials,
        Case("the same, every CPU busy", ignore_term=True, cpus_busy=True): options.trials,
    }
    results: dict[Case, list[Trial]] = {case: [] for case in repeats}
    for case, trials in results.items():
        for number in range(1, repeats[case] + 1):
            trials.append(trial := run_trial(surge, case))
            outcome = "as expected" if trial.bears_out(case) else f"FAILED: {trial}"
            console.progress(f"  {case.name}, {number} of {repeats[case]}: {outcome}")

    print(
        f"A pool of {surge.capacity_mib} MiB. Batch holds {surge.each_mib} MiB, and a service grows to as much at "
        f"{surge.mib_per_second} MiB/s. Figures are median (least to most).\n"
    )
    print(console.table([row(case, trials) for case, trials in results.items()]), end="\n\n")
    failures = sum(not trial.bears_out(case) for case, trials in results.items() for trial in trials)
    print(f"MISSED: {failures} of {sum(repeats.values())} trials went otherwise." if failures else "Met.")
    return failures == 0


if __name__ == "__main__":
    console.run_main(main)
