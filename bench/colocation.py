"""What does batch work cost a service, and how much of the idle CPU does it get? Exits with 1 on a missed target."""

import argparse
import json
import random
import statistics
from dataclasses import asdict
from pathlib import Path

from bench import console
from bench.comparison import ALONE, Series, beside_batch, interleave
from bench.latency import BATCH_THREADS, CPUS, DEFAULT_REQUESTS_PER_SECOND, percentile

MOST_P99_RATIO = 1.05
LEAST_IDLE_CPU_TO_BATCH = 0.95
BATCH_KINDS = ("arithmetic", "stream")
RESAMPLES = 10_000


def row(series: Series, alone: Series) -> dict[str, str]:
    ratios = [run.p99_ms / alone.p99_ms for run in series.runs]
    return {
        "Scenario": series.scenario.name,
        "Batch": series.scenario.batch_kind or "none",
        "p50 ms": f"{series.p50_ms:.2f}",
        "p99 ms": f"{series.p99_ms:.2f}",
        "p99 / alone": f"{series.p99_ms / alone.p99_ms:.2f}",
        "Quartiles": f"{percentile(ratios, 0.25):.2f} to {percentile(ratios, 0.75):.2f}",
        "Worst": f"{max(ratios):.2f}",
        "Batch units/s": f"{series.batch_units_per_second:.0f}",
        "Idle CPU to batch": f"{series.idle_cpu_to_batch:.1%}",
        "CPU used": f"{series.utilisation:.1%}",
    }


def ratio_interval(series: Series, alone: Series) -> tuple[float, float]:
    """A 95% bootstrap interval for the ratio of median p99s. It resamples whole rounds, which share their arrivals."""
    rounds = [(run.p99_ms, reference.p99_ms) for run, reference in zip(series.runs, alone.runs, strict=True)]
    draw = random.Random(0)
    ratios = []
    for _ in range(RESAMPLES):
        beside, references = zip(*draw.choices(rounds, k=len(rounds)), strict=True)
        ratios.append(statistics.median(beside) / statistics.median(references))
    return percentile(ratios, 0.025), percentile(ratios, 0.975)


def judge(series: Series, alone: Series) -> bool:
    ratio = series.p99_ms / alone.p99_ms
    low, high = ratio_interval(series, alone)
    met = ratio <= MOST_P99_RATIO and series.idle_cpu_to_batch >= LEAST_IDLE_CPU_TO_BATCH
    print(
        f"{'Met' if met else 'MISSED'} with {series.scenario.batch_kind} batch: "
        f"p99 {ratio:.3f} times alone (at most {MOST_P99_RATIO}; 95% interval {low:.2f} to {high:.2f}), "
        f"batch got {series.idle_cpu_to_batch:.1%} of the idle CPU (at least {LEAST_IDLE_CPU_TO_BATCH:.0%}); "
        f"sublet itself used {series.median(lambda run: run.manager_cpu) * len(CPUS):.2%} of one CPU."
    )
    return met


def report(results: list[Series]) -> bool:
    alone = results[0]
    runs = [run for series in results for run in series.runs]
    outside = [run.outside_cpu for run in runs]
    print(console.table([row(series, alone) for series in results]), end="\n\n")
    print(
        f"Other processes and the hypervisor took {percentile(outside, 0.5):.1%} of the CPU in the median run and "
        f"{max(outside):.1%} in the worst. Unanswered requests: {sum(run.unanswered for run in runs)}."
    )
    verdicts = [judge(series, alone) for series in results if series.scenario.name == "sublet"]
    return all(verdicts)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.colocation", description=__doc__)
    parser.add_argument("--rounds", type=console.count, default=21, help="runs of each scenario")
    parser.add_argument("--seconds", type=console.seconds, default=3.0, help="length of a run")
    parser.add_argument("--rate", type=console.count, default=DEFAULT_REQUESTS_PER_SECOND, help="requests a second")
    parser.add_argument("--batch", choices=BATCH_KINDS, help="only this kind of batch work")
    parser.add_argument("--runs", type=Path, metavar="FILE", help="also save every run, as JSON")
    options = parser.parse_args()

    kinds = [options.batch] if options.batch else BATCH_KINDS
    scenarios = [ALONE, *(scenario for kind in kinds for scenario in beside_batch(kind))]
    results = interleave(scenarios, options.rounds, options.rate, options.seconds)
    if options.runs:
        runs = [
            {"scenario": series.scenario.name, "batch": series.scenario.batch_kind, "round": number, **asdict(run)}
            for series in results
            for number, run in enumerate(series.runs, 1)
        ]
        options.runs.write_text(json.dumps(runs, indent=2) + "\n")
    print(
        f"Medians of {options.rounds} runs of {options.seconds:g} s: {options.rate} requests a second, "
        f"{BATCH_THREADS} batch threads, {len(CPUS)} CPUs.\n"
    )
    return report(results)


if __name__ == "__main__":
    console.run_main(main)
