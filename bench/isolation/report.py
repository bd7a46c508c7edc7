"""The colocation benchmark's tables, and its verdict on each target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from bench import console
from bench.isolation.comparison import KUBERNETES, SUBLET, Series
from bench.placements import CPUS

MOST_P99_RATIO = 1.25
MOST_MEDIAN_RATIO_BESIDE_A_WRITER = 1.5
GAIN_OVER_STOCK = 5
LEAST_SHARE_OF_FREE_RATE = 0.25
LEAST_SHARE_WITH_NO_SERVICE = 0.9
LEAST_IDLE_CPU_TO_BATCH = 0.95

# Batch's units in a second with no service, by kind and scenario.
FreeRates = dict[str, dict[str, list[float]]]


@dataclass(frozen=True)
class Results:
    """One service's runs: alone, and by kind of batch and scenario."""

    alone: Series
    awake: Series
    cells: dict[str, dict[str, Series]]

    @property
    def series(self) -> list[Series]:
        return [self.alone, self.awake, *(series for cell in self.cells.values() for series in cell.values())]


def report(results: Sequence[Results], free: FreeRates) -> bool:
    """Prints it all, and returns whether no target was missed."""
    print(console.table([_baseline_row(each) for each in results]), end="\n\n")
    print("Each scenario's p99 over the p99 alone, with its least and most, and then batch's units in a second:\n")
    print(console.table([_row(each, kind) for each in results for kind in each.cells]), end="\n\n")
    outside = [run.outside_cpu for each in results for series in each.series for run in series.runs]
    manager = [run.manager_cpu for each in results for cell in each.cells.values() for run in cell[SUBLET].runs]
    print(
        f"Other processes and the hypervisor took {median(outside):.1%} of the CPU in the median run and "
        f"{max(outside):.1%} in the worst. sublet itself used {median(manager) * len(CPUS):.2%} of one CPU.\n"
    )
    verdicts = {
        f"{each.alone.service.name}, {kind}: {target}": met
        for each in results
        for kind in each.cells
        for target, met in _judge(each, kind, free)
    }
    for kind, rates in free.items():
        stock, ours = median(rates[KUBERNETES]), median(rates[SUBLET])
        target = f"{kind} keeps {LEAST_SHARE_WITH_NO_SERVICE:.0%} of its {stock:.0f} units a second with no service"
        verdicts[f"{target} ({ours / stock:.0%})"] = ours / stock >= LEAST_SHARE_WITH_NO_SERVICE
    return console.conclude(verdicts)


def _judge(results: Results, kind: str, free: FreeRates) -> Iterator[tuple[str, bool]]:
    alone, ours, stock = results.alone, results.cells[kind][SUBLET], results.cells[kind][KUBERNETES]
    if kind == "write":
        ratio = ours.p50_ms / alone.p50_ms
        most = MOST_MEDIAN_RATIO_BESIDE_A_WRITER
        yield f"the median is at most {most} times alone ({ratio:.2f})", ratio <= most
    else:
        ratio = ours.p99_ms / alone.p99_ms
        yield f"p99 is at most {MOST_P99_RATIO} times alone ({ratio:.2f})", ratio <= MOST_P99_RATIO
    if kind == "write" or stock.p99_ms > GAIN_OVER_STOCK * alone.p99_ms:
        gain = stock.p99_ms / ours.p99_ms
        yield f"p99 is {GAIN_OVER_STOCK} times lower than under stock weights ({gain:.1f})", gain >= GAIN_OVER_STOCK
    if kind in free:
        share = ours.batch_units_per_second / median(free[kind][KUBERNETES])
        yield (
            f"batch keeps {LEAST_SHARE_OF_FREE_RATE:.0%} of its free rate ({share:.0%})",
            share >= LEAST_SHARE_OF_FREE_RATE,
        )
    elif kind != "fork":
        share = ours.idle_cpu_to_batch
        yield (
            f"batch gets {LEAST_IDLE_CPU_TO_BATCH:.0%} of the idle CPU ({share:.1%})",
            share >= LEAST_IDLE_CPU_TO_BATCH,
        )


def _spread(series: Series, unit: float) -> str:
    values = [run.p99_ms / unit for run in series.runs]
    return f"{series.p99_ms / unit:.2f}" + (f" ({min(values):.2f} to {max(values):.2f})" if len(values) > 1 else "")


def _baseline_row(results: Results) -> dict[str, str]:
    alone = results.alone
    return {
        "Service": alone.service.name,
        "Requests a second": str(alone.service.requests_per_second),
        "CPU used": f"{alone.median(lambda run: run.service_cpu):.0%}",
        "p50 alone, ms": f"{alone.p50_ms:.2f}",
        "p99 alone, ms": _spread(alone, 1),
        "p99 with the CPUs kept awake, ms": _spread(results.awake, 1),
    }


def _row(results: Results, kind: str) -> dict[str, str]:
    return {
        "Service": results.alone.service.name,
        "Batch": kind,
        **{
            name: f"{_spread(series, results.alone.p99_ms)}; {series.batch_units_per_second:.0f}"
            for name, series in results.cells[kind].items()
        },
    }
