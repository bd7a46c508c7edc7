"""What does batch work cost a service, and how much work does it get done? Exits with 1 on a missed target.

- Redis answers 1,500 SINTERCARDs a second on two sets of 2,000 members. PostgreSQL 15 has 450 MB of tables that it has
  read twice and a request of 768 MiB, under pgbench's select-only (1,500 a second) or simple-update (200). nginx serves
  256 MiB of cached files, and etcd syncs each put.
- Requests come at seeded Poisson times over loopback, and each is timed from when it was due.
- Batch has two threads for each CPU. `stream` dirties every cache line of 64 MiB a thread, `scan` reads a file of three
  times the memory, and `write` overwrites it and syncs every 64 MiB. `sort` sorts 1 GiB, and `tar` reads 16,384 files.
- The service works alone for 3 s, and measuring begins 4 s after batch starts. Scenarios run in a shuffled order.
- Stock weights are the kubelet's tree, with the service (750m) and the load (250m) Burstable and batch BestEffort.
  koordlet's values add the quota that its cfsQuota suppression would settle on at 65%.
- A ratio under 1 is no gain: an idle virtual CPU is slow to wake, and batch keeps it awake. The hypervisor's work for
  the virtual disk is the likely reason why a scan slows even a service that reads no file.
"""

import argparse
import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from bench import console
from bench.batch import BATCH_KINDS, BATCH_THREADS, UNTUNED_KINDS, Batch, prepare
from bench.files import folder_on
from bench.isolation.comparison import ALONE, AWAKE, KOORDLET, KUBERNETES, SUBLET, UNMANAGED, Series, beside, interleave
from bench.isolation.latency import Timing, free_rate, measure
from bench.isolation.report import FreeRates, Results, report
from bench.isolation.services import SERVICES, UNTUNED_SERVICES, Service
from bench.placements import CPUS, POOL_MIB

SCENARIOS = {"unmanaged": UNMANAGED, "kubernetes": KUBERNETES, "koordlet": KOORDLET}


def plan(service: Service, batches: Sequence[Batch], scenarios: Sequence[str]) -> Results:
    if KOORDLET in scenarios:
        service.cpu = measure(ALONE, service, Timing(2, alone=1, settling=0), seed=0).service_cpu
    cells = {batch.kind: {each.name: Series(each, service) for each in beside(batch, scenarios)} for batch in batches}
    return Results(Series(ALONE, service), Series(AWAKE, service), cells)


def save_runs(path: Path, results: Sequence[Results]) -> None:
    runs = [
        {
            "service": series.service.name,
            "scenario": series.scenario.name,
            "batch": series.scenario.batch.kind if series.scenario.batch else None,
            "round": number,
            **asdict(run),
        }
        for each in results
        for series in each.series
        for number, run in enumerate(series.runs, 1)
    ]
    path.write_text(json.dumps(runs, indent=2) + "\n")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.isolation.colocation", description=__doc__)
    parser.add_argument("--rounds", type=console.count, default=3, help="runs of each scenario")
    parser.add_argument("--seconds", type=console.count, default=20, help="measured length of a run")
    parser.add_argument("--services", nargs="+", choices=[*SERVICES, *UNTUNED_SERVICES], default=list(SERVICES))
    parser.add_argument("--batch", nargs="+", choices=[*BATCH_KINDS, *UNTUNED_KINDS], default=BATCH_KINDS)
    parser.add_argument(
        "--also", nargs="*", choices=["koordlet", "unmanaged"], default=["koordlet"], help="beside stock and sublet"
    )
    parser.add_argument("--disk", type=Path, default=Path("/var/tmp"), metavar="FOLDER", help="where all files go")
    parser.add_argument("--runs", type=Path, metavar="FILE", help="also save every run, as JSON")
    options = parser.parse_args()
    if options.runs and not options.runs.parent.is_dir():
        parser.error(f"--runs: there is no folder {options.runs.parent}")
    return options


def main() -> bool:
    options = parse_options()
    scenarios = [KUBERNETES, *(SCENARIOS[name] for name in options.also), SUBLET]
    timing = Timing(options.seconds)
    with ExitStack() as stack:
        folder = stack.enter_context(folder_on(options.disk))
        batches = [prepare(kind, folder) for kind in options.batch]
        results = [plan((SERVICES | UNTUNED_SERVICES)[name](folder), batches, scenarios) for name in options.services]
        if options.runs:
            stack.callback(save_runs, options.runs, results)  # An interrupted benchmark keeps what it has.
        free: FreeRates = {batch.kind: {KUBERNETES: [], SUBLET: []} for batch in batches if batch.data}
        for number in range(1, options.rounds + 1):
            interleave([each.series for each in results], number, timing)
            for batch in batches:
                for scenario in beside(batch, list(free.get(batch.kind, {}))):
                    free[batch.kind][scenario.name].append(free_rate(scenario, Timing(options.seconds / 2)))
    print(
        f"Medians of {options.rounds} runs of {options.seconds} s, which begin {timing.settling:g} s after batch does: "
        f"{len(CPUS)} CPUs, {POOL_MIB} MiB, {BATCH_THREADS} batch threads.\n"
    )
    return report(results, free)


if __name__ == "__main__":
    console.run_main(main)
