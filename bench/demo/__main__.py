"""Runs redis beside a job that computes and one that scans files, lets its memory surge, and charts what happened."""

import argparse
import os
import platform
from pathlib import Path

from bench import console
from bench.batch import BATCH_THREADS, Batch, prepare
from bench.demo import chart, redis_surge
from bench.files import folder_on
from bench.isolation.comparison import ALONE, KUBERNETES, SUBLET, Series, beside, interleave
from bench.isolation.latency import Timing
from bench.isolation.services import RedisService
from bench.placements import CPUS
from lab.checkout import built

# Twice the share of requests that lie beyond the p99.
MOST_OUTSIDE_CPU = 0.02


def row(series: Series, alone: Series) -> dict[str, str]:
    return {
        "Redis runs": series.label,
        "p50 ms": f"{series.p50_ms:.2f}",
        "p99 ms": f"{series.p99_ms:.2f}",
        "p99 / alone": f"{series.p99_ms / alone.p99_ms:.2f}",
        "Batch units/s": f"{series.batch_units_per_second:.0f}",
        "CPU used": f"{series.utilisation:.0%}",
    }


def describe_interference(results: list[Series]) -> str:
    # A scan makes work for the hypervisor, which is part of its harm.
    calm = [series for series in results if not (series.scenario.batch and series.scenario.batch.data)]
    outside = [run.outside_cpu for series in calm for run in series.runs]
    disturbed = sum(share > MOST_OUTSIDE_CPU for share in outside)
    advice = " Do not trust this table: try again on a quieter machine." if disturbed > len(outside) / 4 else ""
    return (
        f"Other processes or the hypervisor took over {MOST_OUTSIDE_CPU:.0%} of the CPU in {disturbed} of "
        f"{len(outside)} runs without a scan.{advice}"
    )


def describe_surge(surge: redis_surge.RedisSurge) -> str:
    reason = surge.batch.agents_reason
    return (
        f"Redis grew to {surge.samples[-1].redis_mib:.0f} MiB and kept {surge.values_kept} of its "
        f"{surge.values_written} values. Kernel OOM kills: {surge.kernel_kills}.\n"
        + (f"The agent ended the batch job: {reason}" if reason else "The agent did NOT end the batch job.")
    )


def save(path: Path, text: str) -> None:
    path.write_text(text)
    if os.geteuid() == 0:  # Under sudo, leave no file of root's in someone else's folder.
        folder = path.parent.stat()
        os.chown(path, folder.st_uid, folder.st_gid)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--rounds", type=console.count, default=1, help="runs of each scenario")
    parser.add_argument("--seconds", type=console.seconds, default=12.0, help="length of a run")
    parser.add_argument("--rate", type=console.count, default=1000, help="requests a second")
    parser.add_argument("--disk", type=Path, default=Path("/var/tmp"), metavar="FOLDER", help="for the scanned file")
    parser.add_argument("--file-mib", type=console.count, default=3072, help="its size")
    parser.add_argument("--chart", type=Path, default=built("demo.svg"), metavar="FILE", help="where the chart goes")
    options = parser.parse_args()
    if not options.chart.parent.is_dir():
        parser.error(f"--chart: there is no folder {options.chart.parent}")

    console.progress(f"Redis serves {options.rate} requests a second, beside {BATCH_THREADS} batch threads.")
    # The agent sees the service alone for a moment, and has a few seconds to act.
    timing = Timing(options.seconds, alone=min(2, options.seconds), settling=min(4, options.seconds))
    with folder_on(options.disk) as folder:
        service = RedisService(folder)
        service.requests_per_second = options.rate
        jobs = [Batch("arithmetic"), prepare("scan", folder, options.file_mib)]
        scenarios = [ALONE, *(each for job in jobs for each in beside(job, [KUBERNETES, SUBLET]))]
        results = [Series(scenario, service) for scenario in scenarios]
        for number in range(1, options.rounds + 1):
            interleave([results], number, timing)
    caption = (
        f"Runs of {options.seconds:g} s at {options.rate} requests a second, "
        f"on {len(CPUS)} CPUs and Linux {platform.release().partition('-')[0]}. Runs this short are noisy."
    )
    print(f"\n{console.table([row(series, results[0]) for series in results])}\n\n{caption}")
    for limit in results[-1].runs[-1].limits:
        print(f"Beside the scan, sublet said: {limit}.")
    print(f"docs/reference/performance.md has longer ones.\n{describe_interference(results)}\n", flush=True)

    console.progress(
        f"Memory: batch holds {redis_surge.BATCH_MIB} MiB of a {redis_surge.CAPACITY_MIB} MiB pool, "
        f"and redis now takes in {redis_surge.REDIS_MIB} MiB."
    )
    surge = redis_surge.surge_redis()
    save(options.chart, chart.render(results, surge, caption))
    print(f"{describe_surge(surge)}\n\nChart: {options.chart}")
    return surge.went_well


if __name__ == "__main__":
    console.run_main(main)
