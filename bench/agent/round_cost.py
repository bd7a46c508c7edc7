"""What does a round of lending and eviction cost on a full node, beside reading the pods' cgroups?

Exits with 1 unless it is under a tenth in every case.
"""

import argparse
import time

from bench import console
from bench.agent.cost import Node, full_node
from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster
from lab.objects.api import POLICIES, Json, qos_policy

LARGEST_SHARE = 0.1
SETTLING_SECONDS = 10
PLUGINS = (
    "memoryWatermark",
    "memoryStall",
    "batchMemoryUsage",
    "memoryUsage",
    "cpuUsage",
    "rssOveruse",
    "cpuStarvation",
)
ALL_ON = {name: {"enabled": True, "dryRun": True} for name in PLUGINS}
# In dry run, so that the victims stay and have to be chosen again in every round.
PRESSED = {"dryRun": True, "tolerance": "0s", "memory": {"above": "10%"}}
CASES: dict[str, Json] = {
    "The default policy": {},
    "Every plugin on": {"eviction": ALL_ON},
    "And choosing victims": {"eviction": {**ALL_ON, "reclaimedResources": PRESSED}},
}


def totals(node: Node) -> tuple[float, ...]:
    metrics = node.agent.metrics()
    steps = (metrics[f'sublet_step_seconds_total{{step="{step}"}}'] for step in ("read", "reclaim", "values"))
    return metrics["sublet_rounds_total"], *steps


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.agent.round_cost", description=__doc__)
    parser.add_argument("--pods", type=console.count, default=250)
    parser.add_argument("--seconds", type=console.seconds, default=60, help="how long to measure each case")
    options = parser.parse_args()

    rows, shares = [], []
    with Cluster() as cluster:
        install_chart(cluster)
        console.progress(f"starting {options.pods} pods")
        with full_node(cluster, options.pods, None) as node:
            for case, spec in CASES.items():
                console.progress(case)
                cluster.apply(POLICIES, qos_policy("default", **spec), "bench")
                time.sleep(SETTLING_SECONDS)
                before = totals(node)
                time.sleep(options.seconds)
                rounds, reading, deciding, values = (
                    late - early for early, late in zip(before, totals(node), strict=True)
                )
                shares.append(deciding / reading)
                rows.append(
                    {
                        "Case": case,
                        "Victims": str(len(node.agent.status()["dryRunEvictions"])),
                        "Rounds": f"{rounds:.0f}",
                        "Reading µs": f"{reading / rounds * 1e6:.0f}",
                        "Lending and eviction µs": f"{deciding / rounds * 1e6:.0f}",
                        "Of reading": f"{shares[-1]:.1%}",
                        "Planning values µs": f"{values / rounds * 1e6:.0f}",
                        "Both, of reading": f"{(deciding + values) / reading:.1%}",
                    }
                )
    print(console.table(rows), end="\n\n")
    met = max(shares) < LARGEST_SHARE
    return console.conclude({f"lending and eviction cost under {LARGEST_SHARE:.0%} of reading": met})


if __name__ == "__main__":
    console.run_main(main)
