"""At the same rate of overruns, how much more does the forecast lend than Koordinator's formula?

Exits with 1 unless it lends 10% more in every row.

Each node goes through `sublet replay` with no history. Its capacity is the sum of its services' requests: the sizes
that they were given, or each one's own peak. Koordinator's formula is `usage` over 5 minutes. The forecast's weights
were chosen on the tuning parts.

- Bitbrains: a node is 20 of the 500 machines. July 2013 tunes, and August and September are held out.
- Google: a node is 10 of the 97 jobs that have all ten days, in the extract made for "Virtual Machine Consolidation
  with Multiple Usage Prediction for Energy-Efficient Cloud Data Centers". Days 1 to 5 tune, and 6 to 10 are held out.
- Generated: a node is 12 pods with a daily wave, noise and bursts for 14 days. Ten nodes tune, and ten are held out.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import console
from bench.forecast import traces
from bench.forecast.traces import DataSet, Node
from lab.checkout import built
from lab.objects.api import Json, qos_policy

FORECAST: Json = {}
KOORDINATOR: Json = {"cpuFormula": "usage", "memoryFormula": "usage", "average": "5m"}
RESOURCES = {"CPU": "cpuMilli", "memory": "memoryBytes"}
RATES = (0.001, 0.01, 0.05)
TARGET = 0.10


def replay(node: Node, lending: Json, margins: Sequence[str], *flags: str) -> Json:
    size = [f"--cpu-capacity={node.millicores}m", f"--memory-capacity={node.memory_bytes}"]
    asked = ["--batch=none", "--job-length=1h", f"--margin={','.join(margins)}", "-o", "json", *flags]
    run = subprocess.run(
        [built("sublet"), "replay", "--trace", node.trace, "-f", "-", *size, *asked],
        input=json.dumps(qos_policy("p", lending=lending)),
        capture_output=True,
        text=True,
    )
    if run.returncode != 0:
        raise RuntimeError(run.stderr)
    result: Json = json.loads(run.stdout)
    return result


@dataclass
class Curve:
    """One formula's steps with no margin, as shares of capacity. A margin takes the same from each."""

    lendable: list[float] = field(default_factory=list)
    excess: list[float] = field(default_factory=list)  # Over the room that there turned out to be. Sorted.

    def rate_at(self, margin: float) -> float:
        return 1 - bisect_right(self.excess, margin) / len(self.excess)

    def margin_for(self, rate: float) -> float:
        """The least, in whole hundredths of a percent."""
        allowed = round(rate * len(self.excess))
        return max(0, math.ceil(self.excess[-1 - allowed] * 10_000) / 10_000)

    def lent_at(self, margin: float) -> float:
        return statistics.fmean(max(0, each - margin) for each in self.lendable)


def curves(nodes: Sequence[Node], lending: Json) -> dict[str, Curve]:
    found = {key: Curve() for key in RESOURCES.values()}
    for node in nodes:
        result = replay(node, lending, ["0%"], "--series")
        for key, curve in found.items():
            capacity, rooms = result["trace"][key]["capacity"], result["trace"][key]["series"]["room"]
            for lendable, room in zip(result["runs"][0][key]["series"]["lendable"], rooms, strict=True):
                curve.lendable += [] if lendable is None else [lendable / capacity]
                curve.excess += [] if room is None else [(lendable - room) / capacity]
    for curve in found.values():
        curve.excess.sort()
    return found


@dataclass(frozen=True)
class Outcome:
    lent: float
    overrun_rate: float
    oracle: float


def outcome(results: Sequence[Json], run: int, key: str) -> Outcome:
    """Each node counts as its share of its own capacity, for as many steps as it has."""
    courses, loans = [each["trace"][key] for each in results], [each["runs"][run][key] for each in results]

    def mean(amounts: Sequence[int]) -> float:
        shares = [amount / course["capacity"] for amount, course in zip(amounts, courses, strict=True)]
        return statistics.fmean(shares, [course["knownSteps"] for course in courses])

    return Outcome(
        mean([each["meanLendable"] for each in loans]),
        sum(each["overrunSteps"] for each in loans) / sum(each["judgedSteps"] for each in courses),
        mean([each["meanRoom"] for each in courses]),
    )


def compare(data: DataSet) -> list[tuple[float, dict[str, str]]]:
    """The gain and the table's row, for each resource and rate."""
    console.progress(f"  {data.name}: tuning on {len(data.tuning)} nodes, reporting on {len(data.held_out)}")
    our_curves, their_curves = curves(data.tuning, FORECAST), curves(data.tuning, KOORDINATOR)
    our_margins = {key: [curve.margin_for(rate) for rate in RATES] for key, curve in our_curves.items()}
    # With no margin at all the forecast can overrun less than is allowed. The rate that it has is the one to match.
    their_margins = {
        key: [curve.margin_for(our_curves[key].rate_at(margin)) for margin in our_margins[key]]
        for key, curve in their_curves.items()
    }

    def held_out(lending: Json, margins: dict[str, list[float]]) -> list[Json]:
        pairs = [f"{cpu:.2%}/{memory:.2%}" for cpu, memory in zip(*margins.values(), strict=True)]
        return [replay(node, lending, pairs) for node in data.held_out]

    our_results, their_results = held_out(FORECAST, our_margins), held_out(KOORDINATOR, their_margins)
    hindsight = curves(data.held_out, KOORDINATOR)
    rows = []
    for resource, key in RESOURCES.items():
        for run, rate in enumerate(RATES):
            ours, theirs = outcome(our_results, run, key), outcome(their_results, run, key)
            matched = hindsight[key].lent_at(hindsight[key].margin_for(ours.overrun_rate))
            gain = _gain(ours.lent, theirs.lent)
            row = {
                "Trace": data.name,
                "Resource": resource,
                "Tuned to": f"{rate:.1%}",
                "Margins": f"{our_margins[key][run]:.1%}, {their_margins[key][run]:.1%}",
                "Overruns": f"{ours.overrun_rate:.2%}, {theirs.overrun_rate:.2%}",
                "Lendable": f"{ours.lent:.1%}, {theirs.lent:.1%}",
                "Gain": f"{gain:+.1%}",
                "Matched": f"{_gain(ours.lent, matched):+.1%}",
                "Oracle": f"{_gain(ours.oracle, theirs.lent):+.1%}",
            }
            rows.append((gain, row))
    return rows


def _gain(lent: float, baseline: float) -> float:
    return lent / baseline - 1 if baseline > 0 else math.inf if lent > 0 else 0


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.forecast.gain", description=__doc__)
    parser.add_argument("--bitbrains", type=Path, metavar="DIR", help="GWA-T-12 Rnd: 2013-7, 2013-8 and 2013-9")
    parser.add_argument("--google", type=Path, metavar="DIR", help="the extract's files vm_JOB_DAY")
    parser.add_argument("--nodes", type=console.count, default=10, help="generated, for each part")
    parser.add_argument("--days", type=console.count, default=14, help="generated, for each node")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="sublet-traces-") as folder:
        data = traces.bitbrains(options.bitbrains, Path(folder)) if options.bitbrains else []
        data += traces.google(options.google, Path(folder)) if options.google else []
        data += traces.generated(Path(folder), options.nodes, options.days)
        rows = [row for each in data for row in compare(each)]
    print("On the held-out part. Each pair is the forecast, then Koordinator's formula.\n")
    print(console.table([row for _, row in rows]), end="\n\n")
    missed = sum(gain < TARGET for gain, _ in rows)
    print(f"MISSED: the gain is under {TARGET:.0%} in {missed} of {len(rows)} rows." if missed else "Met.")
    return missed == 0


if __name__ == "__main__":
    console.run_main(main)
