"""Interleaved runs of several scenarios, and their medians."""

import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bench import placements
from bench.console import progress
from bench.latency import Load, Run, Scenario, measure

ALONE = Scenario("alone", placements.equal_weights, None)


@dataclass
class Series:
    """Every run of one scenario. No run is ever dropped."""

    scenario: Scenario
    runs: list[Run] = field(default_factory=list)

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


def beside_batch(kind: str) -> list[Scenario]:
    return [
        Scenario("unmanaged", placements.equal_weights, kind),
        Scenario("Kubernetes weights", placements.kubernetes_weights, kind),
        Scenario("sublet", placements.sublet, kind),
    ]


def interleave(scenarios: Sequence[Scenario], rounds: int, requests_per_second: int, seconds: float) -> list[Series]:
    """A round plays the same arrivals to every scenario, in a shuffled order, so that drift favours none."""
    results = [Series(scenario) for scenario in scenarios]
    for number in range(1, rounds + 1):
        for series in random.Random(number).sample(results, len(results)):
            run = measure(series.scenario, Load(requests_per_second, seconds, seed=number))
            series.runs.append(run)
            label = ", ".join(filter(None, (series.scenario.name, series.scenario.batch_kind)))
            progress(f"  round {number} of {rounds}  {label:<31} p99 {run.p99_ms:6.2f} ms")
    return results
