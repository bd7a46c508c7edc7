"""What do the controller and the API server spend on a fleet's reports, in the middle of a rollout?

Exits with 1 unless the controller stays under 100 MiB, and its CPU grows no faster than the nodes.

One client writes every node's report, and cannot keep a large fleet's pace. So the total is worked out: the idle cost,
and a report from each node every 52.5 s, which is the mean of the chart's heartbeat.
"""

import argparse
import json
import random
import time
from dataclasses import dataclass

from bench import console
from bench.process_cost import cpu_seconds, memory_mib
from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster
from lab.cluster.controller import Controller, running_controller
from lab.objects.api import POLICIES, REPORTS, Json, qos_policy
from lab.objects.manifests import ago
from lab.objects.rollouts import group, report
from lab.waiting import wait_for

MOST_MIB = 100
MEAN_PERIOD_SECONDS = 52.5  # An agent writes after 75% to 100% of the chart's heartbeat.
SETTINGS = [
    {"name": name, "state": "Applied", "reason": "as the policy default asks"}
    for name in ("cpu.idle", "cpu.max", "cpu.max.burst", "cpu.weight", "memory.high", "memory.low", "memory.max")
]


@dataclass(frozen=True)
class Cost:
    nodes: int
    start_seconds: float
    idle_millicores: float
    report_seconds: float
    peak_mib: float
    requests_a_minute: float
    server_report_seconds: float
    report_bytes: int

    @property
    def millicores(self) -> float:
        return self.idle_millicores + self.report_seconds * self.nodes / MEAN_PERIOD_SECONDS * 1000


def begin_rollout(cluster: Cluster) -> Json:
    """Gives its trial, whose hold is never over."""
    path = f"{POLICIES}/default"
    with running_controller(cluster):
        cluster.apply(POLICIES, qos_policy("default"))
        wait_for("the first revision", lambda: "status" in cluster.get(path))
        rollout = {"steps": [{"percent": "10%", "hold": "1h"}]}
        cluster.apply(POLICIES, qos_policy("default", cpu={"burst": {"mode": "both"}}, rollout=rollout))
        return dict(wait_for("the trial", lambda: cluster.get(path)["status"].get("canary")))


def write_reports(cluster: Cluster, nodes: int, trial: Json, luck: random.Random) -> None:
    seen = {"id": trial["id"], "basisPoints": trial["basisPoints"], "seconds": luck.randrange(600)}
    for number in range(nodes):
        evidence = {**seen, "canary": group(3, luck), "control": group(27, luck)}
        # The period is long, since one client cannot keep a large fleet's pace.
        beat = {"time": ago(0), "periodSeconds": 3600}
        status = {"rollouts": [evidence], "heartbeat": beat, "settings": SETTINGS, "policies": ["default"]}
        cluster.apply(REPORTS, report(f"node-{number}", **status), "sublet")


def requests_made(controller: Controller) -> float:
    return sum(value for name, value in controller.metrics().items() if name.startswith("sublet_api_requests_total"))


def measure(cluster: Cluster, nodes: int, trial: Json, idle_seconds: float) -> Cost:
    luck = random.Random(nodes)
    write_reports(cluster, nodes, trial, luck)
    with running_controller(cluster) as controller:
        pid = controller.process.pid

        def server_seconds() -> float:
            return cpu_seconds(cluster.pid("kube-apiserver")) + cpu_seconds(cluster.pid("etcd"))

        start = cpu_seconds(pid)
        wait_for("every report to count", lambda: f"of {nodes} nodes" in str(cluster.get(f"{POLICIES}/default")))
        requests, used, began = requests_made(controller), cpu_seconds(pid), time.monotonic()
        time.sleep(idle_seconds)
        idle = (cpu_seconds(pid) - used) / idle_seconds

        used, served, busy_from = cpu_seconds(pid), server_seconds(), time.monotonic()
        write_reports(cluster, nodes, trial, luck)
        time.sleep(1)
        busy = cpu_seconds(pid) - used - idle * (time.monotonic() - busy_from)
        return Cost(
            nodes=nodes,
            start_seconds=start,
            idle_millicores=idle * 1000,
            report_seconds=busy / nodes,
            peak_mib=memory_mib(pid, "VmHWM"),
            requests_a_minute=(requests_made(controller) - requests) / (time.monotonic() - began) * 60,
            server_report_seconds=(server_seconds() - served) / nodes,
            report_bytes=len(json.dumps(cluster.get(f"{REPORTS}/node-0"), separators=(",", ":"))),
        )


def row(cost: Cost) -> dict[str, str]:
    return {
        "Nodes": str(cost.nodes),
        "Peak MiB": f"{cost.peak_mib:.1f}",
        "Start, CPU s": f"{cost.start_seconds:.2f}",
        "Idle millicores": f"{cost.idle_millicores:.1f}",
        "A report, µs": f"{cost.report_seconds * 1e6:.0f}",
        "Millicores in all": f"{cost.millicores:.1f}",
        "Its requests a minute": f"{cost.requests_a_minute:.0f}",
        "A report in the servers, ms": f"{cost.server_report_seconds * 1e3:.1f}",
        "A report, bytes": str(cost.report_bytes),
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.controller.cost", description=__doc__)
    parser.add_argument("--nodes", type=console.count, nargs="+", default=[500, 5000], help="the fleets' sizes")
    parser.add_argument("--seconds", type=console.seconds, default=60, help="how long to measure with no reports")
    options = parser.parse_args()

    costs = []
    with Cluster() as cluster:
        install_chart(cluster)
        trial = begin_rollout(cluster)
        for nodes in sorted(options.nodes):
            console.progress(f"writing {nodes} reports")
            costs.append(measure(cluster, nodes, trial, options.seconds))

    print(console.table([row(cost) for cost in costs]), end="\n\n")
    growth = (costs[-1].millicores / costs[-1].nodes) / (costs[0].millicores / costs[0].nodes)
    verdicts = {f"under {MOST_MIB} MiB": costs[-1].peak_mib < MOST_MIB}
    if len(costs) > 1:
        verdicts[f"CPU for each node no higher in the largest fleet ({growth:.2f} times)"] = growth <= 1
    return console.conclude(verdicts)


if __name__ == "__main__":
    console.run_main(main)
