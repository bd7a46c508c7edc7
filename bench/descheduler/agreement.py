"""Does sublet evict what the Kubernetes descheduler does, on seeded random clusters in one API server?

Each strategy runs alone, in dry run, and every difference is printed. Exits with 1 if one has no known cause.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from bench import console
from bench.descheduler.process import descheduler
from lab.checkout import built
from lab.cluster.control_plane import Cluster
from lab.cluster.populate import depopulate, populate
from lab.objects import manifests
from lab.objects.api import Json
from lab.objects.manifests import SPREAD
from lab.objects.random_cluster import STRATEGIES, random_cluster

PEER_CYCLES = 8
VERDICTS = ("Same pods", "A tie", "Kept for want of room", "Unexplained")


def peer_choices(peer: Path, cluster: Cluster, policy: Json) -> list[set[str]]:
    with descheduler([peer], cluster, policy, "--dry-run", "--descheduling-interval=30ms") as process:
        logs = process.await_cycles(4 + PEER_CYCLES)[4:]  # Its first cycles see only part of the cluster.
    return [set(re.findall(r'Evicted pod in dry run mode.*? pod="([^"]+)"', log)) for log in logs]


def own_plan(cluster: Cluster, policy: Json) -> Json:
    flags = ["--policy-config-file=-", "--dry-run", "-o", "json", f"--kubeconfig={cluster.kubeconfig}"]
    command: list[str | Path] = [built("sublet"), "deschedule", *flags]
    return dict(
        json.loads(
            subprocess.run(command, input=json.dumps(policy).encode(), stdout=subprocess.PIPE, check=True).stdout
        )
    )


def verdict(strategy: str, plan: Json, theirs: list[set[str]], nodes: dict[str, str]) -> str:
    ours = {each["pod"] for each in plan["evictions"]}
    unfit = {each["pod"] for each in plan["kept"] if each["check"] == "nodeFit"}

    def essence(pods: set[str]) -> Counter[object]:
        """Which replica goes is arbitrary for duplicates, and the peer's order is reversed for topology spread."""
        if strategy == "RemoveDuplicates":
            return Counter((pod.partition("-")[0], nodes[pod]) for pod in pods)
        return Counter(pod.partition("-")[0] if strategy == SPREAD else pod for pod in pods)

    if all(ours == each for each in theirs):
        return VERDICTS[0]
    if any(essence(ours) == essence(each) for each in theirs):
        return VERDICTS[1]
    if any(essence(ours) < essence(each) <= essence(ours | unfit) for each in theirs):
        return VERDICTS[2]
    return VERDICTS[-1]


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.descheduler.agreement", description=__doc__)
    parser.add_argument("peer", type=Path, help="the Kubernetes descheduler's binary")
    parser.add_argument("--seeds", type=console.count, default=20)
    options = parser.parse_args()

    verdicts: dict[str, Counter[str]] = {strategy: Counter() for strategy in STRATEGIES}
    evictions: Counter[str] = Counter()
    with Cluster() as cluster:
        for seed in range(1, options.seeds + 1):
            objects = random_cluster(seed, budgets=False)
            nodes = {
                f"shop/{each['metadata']['name']}": each["spec"]["nodeName"]
                for each in objects
                if each["kind"] == "Pod"
            }
            populate(cluster, objects)
            for strategy, arguments in STRATEGIES.items():
                policy = manifests.policy({"DefaultEvictor": {"nodeFit": seed % 2 == 0}, strategy: arguments})
                plan, theirs = own_plan(cluster, policy), peer_choices(options.peer.absolute(), cluster, policy)
                found = verdict(strategy, plan, theirs, nodes)
                verdicts[strategy][found] += 1
                evictions[strategy] += len(plan["evictions"])
                if found not in VERDICTS[:2]:
                    ours = {each["pod"] for each in plan["evictions"]}
                    differences = f"only ours {sorted(ours - theirs[0])}, only theirs {sorted(theirs[0] - ours)}"
                    console.progress(f"seed {seed}, {strategy}: {found}: {differences}")
            depopulate(cluster, objects)

    rows = [
        {"Strategy": strategy, "Evictions": str(evictions[strategy]), **{each: str(counts[each]) for each in VERDICTS}}
        for strategy, counts in verdicts.items()
    ]
    print(console.table(rows))
    return not any(counts[VERDICTS[-1]] for counts in verdicts.values())


if __name__ == "__main__":
    console.run_main(main)
