"""Interleaved runs of several scenarios, and their medians."""

import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bench import placements
from bench.batch import Batch
from bench.console import progress
from bench.isolation.latency import Run, Scenario, Timing, measure
from bench.isolation.services import Service

ALONE = Scenario("alone", placements.equal_weights, None)
# An idle virtual CPU is slow to wake, so any batch that keeps it awake can seem to speed a service up.
AWAKE = Scenario("alone, CPUs kept awake", placements.idle_batch, Batch("awake"))
UNMANAGED, KUBERNETES, KOORDLET, SUBLET = "unmanaged", "Kubernetes weights", "koordlet's values", "sublet"
PLACEMENTS = {
    UNMANAGED: placements.equal_weights,
    KUBERNETES: placements.kubernetes_weights,
    KOORDLET: placements.koordlet_values,
    SUBLET: placements.sublet,
}


@dataclass
class Series:
    """Every run of one scenario. No run is ever dropped."""

    scenario: Scenario
    service: Service
    runs: list[Run] = field(default_factory=list)

    @property
    def label(self) -> str:
        batch = self.scenario.batch
        return f"{batch.kind}, {self.scenario.name}" if batch and self.scenario != AWAKE else self.scenario.name

    def median(self, figure: Callable[[Run], float]) -> float:
        return statistics.median(map(figure, self.runs))

    @property
    def p50_ms(self) -> float:
        return self.median(lambda run: run.p50_ms)

    @property
    def p99_ms(self) -> float:
        return self.median(lambda run: run.p99_ms)

    @property
    def batch_units_per_second(self) -> float:
        return self.median(lambda run: run.batch_units_per_second)

    @property
    def idle_cpu_to_batch(self) -> float:
        return self.median(lambda run: run.idle_cpu_to_batch)

    @property
    def utilisation(self) -> float:
        return self.median(lambda run: run.service_cpu + run.batch_cpu)


def beside(batch: Batch, names: Sequence[str]) -> list[Scenario]:
    return [Scenario(name, PLACEMENTS[name], batch) for name in names]


def interleave(groups: Sequence[Sequence[Series]], number: int, timing: Timing) -> None:
    """Adds the round of that number to every series.

    A group's series, which are to be compared, run one after another on the same arrivals. The order is shuffled, so
    that drift favours none.
    """
    order = random.Random(number)
    for group in groups:
        for series in order.sample(group, len(group)):
            run = measure(series.scenario, series.service, timing, seed=number)
            series.runs.append(run)
            progress(
                f"  round {number}  {series.service.name:<15}  {series.label:<30} p50 {run.p50_ms:6.2f} ms  "
                f"p99 {run.p99_ms:7.2f} ms  batch {run.batch_units_per_second:5.0f}/s  {'; '.join(run.limits)}"
            )
