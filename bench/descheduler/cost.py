"""What does the descheduler cost beside the Kubernetes project's, on one API server?

Exits with 1 unless a cycle takes 1/50 of the peer's CPU, start and sync no more, and memory 1/10.

Pods are 12 kB each, and the strategies are LowNodeUtilization, topology spread and RemoveDuplicates. A cycle is the
mean of ten in dry run, after the first two.
"""

import argparse
import json
import math
import re
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from bench import console
from bench.descheduler.fleet import fleet, fleet_policy
from bench.descheduler.process import descheduler
from lab.checkout import built
from lab.cluster.api_client import ApiClient
from lab.cluster.control_plane import Cluster
from lab.cluster.populate import populate
from lab.objects import manifests

LOADERS = 4
CYCLES = 10
SAME_WORK = 0.1
Program = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    start_seconds: float
    idle_peak_mib: float
    cycle_seconds: tuple[float, ...]  # Without nodeFit and with it.
    evictions: tuple[int, ...]
    dry_run_peak_mib: float


def load(cluster: Cluster, nodes: int) -> None:
    objects = list(fleet(nodes))
    populate(cluster, (each for each in objects if each["kind"] != "Pod"))
    pods = [each for each in objects if each["kind"] == "Pod"]

    def load_share(share: int) -> None:
        populate(ApiClient(cluster.port, cluster.ca_file, cluster.admin_credentials()["token"]), pods[share::LOADERS])

    with ThreadPoolExecutor(LOADERS) as pool:
        list(pool.map(load_share, range(LOADERS)))
    sample = cluster.get("/api/v1/pods?limit=100")["items"]
    console.progress(f"{len(pods)} pods of {len(json.dumps(sample, separators=(',', ':'))) // len(sample)} bytes")


def victims_in(cycle: str) -> int:
    """The peer logs each victim in every cycle. sublet logs each once, and a count in every cycle."""
    counted = re.search(r"cycle ended: (\d+)", cycle)
    return int(counted[1]) if counted else cycle.count("Evicted pod in dry run")


def measure(program: Program, cluster: Cluster) -> Cost:
    # With no strategy it only starts and syncs, and can be out of dry run, in which the peer keeps a second copy.
    with descheduler(program, cluster, manifests.policy({"DefaultEvictor": {}}), "--descheduling-interval=1h") as idle:
        idle.await_cycles(1)
        time.sleep(1)
        start, idle_peak = idle.cpu_seconds(), idle.peak_mib()
    cycles, evictions, peaks = [], [], []
    for node_fit in (False, True):
        with descheduler(program, cluster, fleet_policy(node_fit), "--dry-run", "--descheduling-interval=1s") as busy:
            # The peer's first cycle in dry run sees only part of the cluster.
            used = []
            for count in range(2, CYCLES + 3):
                logs = busy.await_cycles(count)
                used.append(busy.cpu_seconds())
            cycles.append(statistics.fmean(late - early for early, late in pairwise(used)))
            evictions.append(victims_in(logs[-1]))
            peaks.append(busy.peak_mib())
    return Cost(start, idle_peak, tuple(cycles), tuple(evictions), max(peaks))


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.descheduler.cost", description=__doc__)
    parser.add_argument("peer", type=Path, help="the Kubernetes descheduler's binary")
    parser.add_argument("--nodes", type=console.count, default=500, help="each has 30 pods on average")
    options = parser.parse_args()

    with Cluster() as cluster:
        console.progress("loading the cluster")
        load(cluster, options.nodes)
        console.progress("sublet")
        ours = measure([built("sublet"), "deschedule"], cluster)
        console.progress(f"  {ours}\nthe peer")
        theirs = measure([options.peer.absolute()], cluster)

    figures = [
        ("A cycle, CPU s", ours.cycle_seconds[0], theirs.cycle_seconds[0], 50),
        ("A cycle with nodeFit, CPU s", ours.cycle_seconds[1], theirs.cycle_seconds[1], 50),
        ("Start and sync, CPU s", ours.start_seconds, theirs.start_seconds, 1),
        ("Peak MiB, synced and idle", ours.idle_peak_mib, theirs.idle_peak_mib, 10),
        ("Peak MiB in dry run", ours.dry_run_peak_mib, theirs.dry_run_peak_mib, 10),
    ]
    rows = [
        {
            "Measure": name,
            "sublet": f"{own:.3g}",
            "Peer": f"{peer:.4g}",
            "Ratio": f"1/{peer / own:.3g}",
            "Target": f"1/{target}",
        }
        for name, own, peer, target in figures
    ]
    print(console.table(rows), end="\n\n")
    print(f"Evictions in a cycle, without nodeFit and with it: sublet {ours.evictions}, the peer {theirs.evictions}")
    verdicts = {f"{name}: 1/{target}": own * target <= peer for name, own, peer, target in figures}
    verdicts[f"as many victims as the peer, to within {SAME_WORK:.0%}"] = all(
        math.isclose(own, peer, rel_tol=SAME_WORK) for own, peer in zip(ours.evictions, theirs.evictions, strict=True)
    )
    return console.conclude(verdicts)


if __name__ == "__main__":
    console.run_main(main)
