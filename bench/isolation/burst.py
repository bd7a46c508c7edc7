"""How much does CPU burst help a spiky service under a CPU limit?

Exits with 1 unless `both` cuts throttled periods by 90% and p99 by half, at each size of spike.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import PIPE

from bench import console
from bench.isolation.latency import percentile
from bench.redis import Redis
from lab.cluster.agent import ClusterAgent, install_chart
from lab.cluster.control_plane import Cluster
from lab.cluster.stand_in_kubelet import StandInKubelet
from lab.host.cgroups import Cgroup, scratch_cgroup
from lab.objects.api import PODS, POLICIES, qos_policy
from lab.waiting import wait_for

MODES = ("none", "kernel", "scale", "both")
LIMIT_MILLICORES = 200
QUOTA_SECONDS = LIMIT_MILLICORES / 10_000
SPIKES_A_SECOND = 2
SPIKE_SIZES = (1.5, 3.0)  # In quotas.
WARM_UP_SECONDS = 20
RESOURCES = {"requests": {"cpu": "100m"}, "limits": {"cpu": f"{LIMIT_MILLICORES}m", "memory": "1Gi"}}


@dataclass(frozen=True)
class Run:
    p99_ms: float
    throttled_periods: int
    millicores: float


def throttled_periods(*groups: Cgroup) -> int:
    return sum(int(dict(map(str.split, group.read("cpu.stat").splitlines()))["nr_throttled"]) for group in groups)


class Bench:
    """Each mode is a canary, so that one agent serves them all."""

    def __init__(self, agent: ClusterAgent, kubelet: StandInKubelet) -> None:
        self._agent, self._kubelet = agent, kubelet
        self._runs = 0

    def run(self, mode: str, quotas: float, seconds: float, seed: int) -> Run:
        self._runs += 1
        name = f"redis-{self._runs}"
        spec = {"nodeName": self._agent.node, "containers": [{"name": "main", "image": "none", "resources": RESOURCES}]}
        manifest = {"metadata": {"name": name, "labels": {"mode": mode}}, "spec": spec}
        pod = self._kubelet.start(self._agent.cluster.create(PODS, manifest))
        main = pod.containers["main"]
        with tempfile.TemporaryDirectory(prefix="sublet-") as folder:
            redis = Redis(partial(main.start, stdin=PIPE, stdout=PIPE, stderr=PIPE), Path(folder))
            redis.add_followers()

            def play(length: float, spike: int, of_seed: int) -> list[float]:
                command = redis.load_command(SPIKES_A_SECOND, length, of_seed, spike)
                output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
                return [each / 1000 for each in json.loads(output.splitlines()[-1])["latenciesMicros"]]

            before = main.cpu_seconds()
            spike = round(quotas * QUOTA_SECONDS * len(play(3, 100, 1)) / (main.cpu_seconds() - before))
            self._kubelet.enforce_limits(pod, {"main": (LIMIT_MILLICORES, 1 << 30)})
            wait_for("the agent to see the pod", lambda: name in str(self._agent.status()["pods"]))
            play(WARM_UP_SECONDS, spike, seed + 1000)
            periods, before = throttled_periods(pod.group, main), main.cpu_seconds()
            p99 = percentile(play(seconds, spike, seed), 0.99)
            run = Run(p99, throttled_periods(pod.group, main) - periods, (main.cpu_seconds() - before) / seconds * 1000)
            self._kubelet.finish(pod)
        return run


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.isolation.burst", description=__doc__)
    parser.add_argument("--rounds", type=console.count, default=2)
    parser.add_argument("--seconds", type=console.seconds, default=30, help="how long to measure each run")
    options = parser.parse_args()

    runs: dict[tuple[float, str], list[Run]] = {(size, mode): [] for size in SPIKE_SIZES for mode in MODES}
    canaries = [
        {"name": mode, "percent": "100%", "podSelector": {"matchLabels": {"mode": mode}}, "cpuBurst": {"mode": mode}}
        for mode in MODES
    ]
    with Cluster() as cluster, tempfile.TemporaryDirectory(prefix="sublet-") as folder, scratch_cgroup() as scratch:
        install_chart(cluster)
        cluster.create(POLICIES, qos_policy("default", canaries=canaries))
        cluster.add_node("node")
        with closing(ClusterAgent(cluster, "node", scratch, Path(folder))) as agent:
            bench = Bench(agent, StandInKubelet(cluster, scratch))
            agent.start()
            for seed in range(1, options.rounds + 1):
                for size, mode in random.Random(seed).sample(list(runs), len(runs)):
                    runs[size, mode].append(bench.run(mode, size, options.seconds, seed))
                    console.progress(f"  {size} quotas, {mode}: {runs[size, mode][-1]}")

    rows, met = [], True
    for (size, mode), ours in runs.items():
        pairs = list(zip(ours, runs[size, "none"], strict=True))
        periods = sum(run.throttled_periods for run in ours)
        periods_cut = 1 - periods / sum(plain.throttled_periods for _, plain in pairs)
        p99_cut = 1 - statistics.fmean(run.p99_ms / plain.p99_ms for run, plain in pairs)
        met = met and (mode != "both" or (periods_cut >= 0.9 and p99_cut >= 0.5))
        rows.append(
            {
                "Spike, in quotas": f"{size:g}",
                "Mode": mode,
                "Millicores": f"{statistics.fmean(run.millicores for run in ours):.0f}",
                "Throttled periods": str(periods),
                "Fewer by": f"{periods_cut:.0%}",
                "p99 ms": ", ".join(f"{run.p99_ms:.0f}" for run in ours),
                "Lower by": f"{p99_cut:.0%}",
            }
        )
    print(console.table(rows), end="\n\n")
    return console.conclude({"with both, 90% fewer throttled periods and half the p99": met})


if __name__ == "__main__":
    console.run_main(main)
