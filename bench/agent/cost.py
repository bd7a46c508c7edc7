"""What does the Kubernetes agent cost on a full node, and does it still win a memory surge there?

Exits with 1 unless the smallest node meets every target, and cost grows no faster than the pods.

- The API server is real, with the chart's RBAC. Each pod has two containers, of which one wakes every second.
- The policy is the default, but for an hour's tolerance in reclaimedResources, which would evict idle pods under the
  low memory limit that the surges need.
- Timing follows 80 s of settling, with /metrics, /readyz and /healthz fetched every 10 s. CPU is that of the agent's
  cgroup, and resident memory includes what of the watchdog's is not from files.
- API writes come from the server's audit log. The repair is the slowest of 10 CPU quotas that are wiped from outside.
"""

import argparse
import math
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import console
from bench.batch import RunningBatch, prepare
from bench.files import folder_on
from bench.isolation.protection import committer
from bench.placements import in_cgroup
from bench.process_cost import memory_with_helpers_mib
from lab.checkout import built
from lab.cluster.agent import ClusterAgent
from lab.cluster.control_plane import Cluster
from lab.cluster.stand_in_kubelet import RunningPod, StandInKubelet
from lab.guest.cluster import HostsCluster, cluster_with_chart
from lab.host.cgroups import MIB, Cgroup, Command, kernel_oom_kills, scratch_cgroup
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, PODS, POLICIES, Json, qos_policy
from lab.waiting import wait_for

KOORDINATOR_CLASS = "koordinator.sh/qosClass"
MOST_MILLICORES = 6
MOST_MILLICORES_WHILE_LIMITING = 15
MOST_TIMES_THE_FLOOR = 2
MOST_RESIDENT_MIB = 25
MOST_WRITES_A_MINUTE = 2
MOST_REPAIR_SECONDS = 10
# The offer rises a minute after the last pod has been measured, and the node is steady only then.
SETTLING_SECONDS = 80
# Wakes each second, so that the kernel has new statistics to gather.
TICKER: Command = ["bash", "-c", "exec 3<> <(:); while :; do read -t 1 -u 3; done"]

# The surges' memory limit leaves less to lend than the idle batch pods request. After 5 minutes some would be evicted
# for that, and counted against a surge.
EVICTION: Json = {"reclaimedResources": {"tolerance": "1h"}}

# System settings aside, which a benchmark may not write.
THROTTLED = {"high": "80%", "reclaimAt": "95%", "oomGroup": "container"}
ALL_QOS: Json = {
    "cpu": {"burst": {"mode": "both"}},
    "memory": {"qos": {"enabled": True, "services": THROTTLED, "batch": THROTTLED}},
    "io": {"batch": [{"device": "*", "readBytes": "100Mi", "writeOperations": 1000}]},
    "canaries": [{"name": "less", "percent": "25%", "cpuBurst": {"amount": "50%"}, "memoryQoS": {"low": "80%"}}],
}


@dataclass(frozen=True)
class Node:
    agent: ClusterAgent
    kubelet: StandInKubelet
    pods: list[RunningPod]


@dataclass(frozen=True)
class Cost:
    pods: int
    millicores: float
    resident_mib: float
    heap_mib: float
    peak_mib: float
    charged_mib: float
    open_files: int
    writes_a_minute: float
    floor_millicores: float
    repair_seconds: float


def manifest(name: str, node: str, resources: Json, containers: int = 2) -> Json:
    """About the size of a Deployment's pod, most of it of no use to the agent."""
    environment = [{"name": f"SETTING_{number}", "value": "x" * 40} for number in range(15)]
    probe = {"httpGet": {"path": "/healthz", "port": 8080}}
    container = {"image": "example.com/app:1", "env": environment, "livenessProbe": probe, "resources": resources}
    labels = {f"app.kubernetes.io/{key}": name for key in ("name", "instance", "component", "part-of", "version")}
    return {
        "metadata": {"name": name, "labels": labels, "annotations": {"example.com/config": "y" * 500}},
        "spec": {"nodeName": node, "containers": [{"name": f"c{each}", **container} for each in range(containers)]},
    }


def borrowing(memory: str) -> Json:
    amounts = {BATCH_CPU: "1000", BATCH_MEMORY: memory}
    return {"requests": {**amounts, BATCH_CPU: "1"}, "limits": amounts}


SERVICE = {"requests": {"cpu": "10m", "memory": "16Mi"}, "limits": {"cpu": "1", "memory": "4Gi"}}


def fill(cluster: Cluster, kubelet: StandInKubelet, node: str, count: int) -> list[RunningPod]:
    """Every second pod is batch."""
    pods = []
    for number in range(count):
        resources = borrowing("16Mi") if number % 2 else SERVICE
        wanted = manifest(f"{node}-{number}", node, resources)
        wanted["metadata"]["labels"][KOORDINATOR_CLASS] = "BE" if number % 2 else "LS"
        pod = kubelet.start(cluster.create(PODS, wanted))
        if resources is SERVICE:
            kubelet.enforce_limits(pod, dict.fromkeys(pod.containers, (1000, 4096 * MIB)))
        pod.containers["c0"].start(TICKER)
        pod.containers["c1"].start(["sleep", "1d"])
        pods.append(pod)
    return pods


def floor_millicores(pods: Cgroup, seconds: int = 20) -> float:
    """The cost of reading CPU use in every cgroup once a second, through descriptors kept open."""
    file = pods.path("cpu.stat" if pods.is_v2 else "cpuacct.usage")
    files = list(file.parent.rglob(file.name))
    command: Command = [built("bench/sublet-read-floor"), "--seconds", str(seconds), "--", *files]
    return float(subprocess.check_output(command))


@contextmanager
def full_node(cluster: Cluster, count: int, files_per_pod: int | None) -> Iterator[Node]:
    """The agent starts last, as after an upgrade."""
    name = f"node-{count}"
    cluster.add_node(name)
    with (
        tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp") as folder,
        scratch_cgroup() as scratch,
        closing(ClusterAgent(cluster, name, scratch, Path(folder))) as agent,
    ):
        kubelet = StandInKubelet(cluster, scratch)
        pods = fill(cluster, kubelet, name, count)
        agent.most_open_files = files_per_pod * count if files_per_pod else None
        agent.extra_flags = ["--heartbeat=60s"]  # As the chart gives it.
        agent.start()
        agent.await_ready()
        yield Node(agent, kubelet, pods)
        agent.stop()


def slowest_repair(node: Node) -> float:
    """Of a batch container's quota, wiped from outside."""
    times = []
    for pod in node.pods[1:20:2]:
        group = pod.containers["c0"]
        wanted, started = group.cpu_quota(), time.monotonic()
        if wanted is None:
            raise RuntimeError("the agent never wrote the quota")
        group.limit_cpu(None)
        wait_for("the repair", lambda: group.cpu_quota() == wanted, longest_pause=0.02)  # noqa: B023
        times.append(time.monotonic() - started)
    return max(times)


def measure(node: Node, seconds: float) -> Cost:
    agent = node.agent
    time.sleep(SETTLING_SECONDS)

    def api_writes() -> float:
        return math.nan if isinstance(agent.cluster, HostsCluster) else len(agent.api_writes())

    writes, cpu_seconds, started = api_writes(), agent.cgroup.cpu_seconds(), time.monotonic()
    while time.monotonic() - started < seconds:
        agent.page("/metrics")
        agent.page("/readyz")
        agent.page("/healthz")
        time.sleep(10)
    elapsed = time.monotonic() - started
    return Cost(
        pods=len(node.pods),
        millicores=(agent.cgroup.cpu_seconds() - cpu_seconds) / elapsed * 1000,
        resident_mib=memory_with_helpers_mib(agent.process.pid, agent.cgroup, "VmRSS"),
        heap_mib=memory_with_helpers_mib(agent.process.pid, agent.cgroup, "RssAnon"),
        peak_mib=memory_with_helpers_mib(agent.process.pid, agent.cgroup, "VmHWM"),
        charged_mib=agent.cgroup.memory_bytes() / MIB,
        open_files=len(list(Path(f"/proc/{agent.process.pid}/fd").iterdir())),
        writes_a_minute=(api_writes() - writes) / elapsed * 60,
        floor_millicores=floor_millicores(node.kubelet.root),
        repair_seconds=slowest_repair(node),
    )


def cost_of_limiting(node: Node, seconds: float) -> tuple[float, float]:
    """Millicores while a batch pod scans a file beside a service that syncs, and the share of that time limited."""
    agent = node.agent
    with ExitStack() as stack:
        folder = stack.enter_context(folder_on(Path("/var/tmp")))
        counters = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
        job, service = (
            node.kubelet.start(agent.cluster.create(PODS, manifest(name, agent.node, resources, 1)))
            for name, resources in (("scan", borrowing("512Mi")), ("db", SERVICE))
        )
        for pod in (job, service):
            stack.callback(node.kubelet.finish, pod)
        scan = RunningBatch(prepare("scan", folder), in_cgroup(job.containers["c0"]), counters)
        service.containers["c0"].start(committer(folder / "log"), stdout=subprocess.DEVNULL)
        time.sleep(10)
        scan.start()
        limited = []
        cpu_seconds, started = agent.cgroup.cpu_seconds(), time.monotonic()
        while time.monotonic() - started < seconds:
            time.sleep(10)
            limited.append("sublet_harm_limit{" in agent.page("/metrics")[1])
        millicores = (agent.cgroup.cpu_seconds() - cpu_seconds) / (time.monotonic() - started) * 1000
        scan.units()  # This fails if it has ended.
    return millicores, sum(limited) / len(limited)


def survives_surge(node: Node, number: int) -> bool:
    """Batch holds 1.5 GiB of the 2 GiB that are free, and a service grows by as much at 1 GiB/s."""
    cluster, grow = node.agent.cluster, built("bench/sublet-grow")
    kills, evictions = kernel_oom_kills(), node.agent.metrics()['sublet_actions_total{action="evict"}']
    pair = []
    for name, resources, flags in (("job", borrowing("2Gi"), ["--ignore-term"]), ("web", SERVICE, [])):
        pod = node.kubelet.start(cluster.create(PODS, manifest(f"{name}-{number}", node.agent.node, resources, 1)))
        time.sleep(1)
        command: Command = [grow, "--to", "1536", "--rate", "1024", *flags]
        process = pod.containers["c0"].start(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        pair.append((pod, process.stdout is not None and bool(process.stdout.readline())))
    time.sleep(1)
    evicted = node.agent.metrics()['sublet_actions_total{action="evict"}'] - evictions
    only_the_job = evicted == 1 and "deletionTimestamp" in cluster.get(pair[0][0].path)["metadata"]
    for pod, _ in pair:
        node.kubelet.finish(pod)
    kills = kernel_oom_kills() - kills
    is_won = only_the_job and all(grew for _, grew in pair) and not kills
    if not is_won:
        console.progress(f"  surge {number + 1} was lost: {evicted:g} evictions and {kills} kernel kills")
    return is_won


def row(cost: Cost) -> dict[str, str]:
    return {
        "Pods": str(cost.pods),
        "Millicores": f"{cost.millicores:.1f}",
        "Floor, millicores": f"{cost.floor_millicores:.1f}",
        "Resident MiB": f"{cost.resident_mib:.1f}",
        "Not from files MiB": f"{cost.heap_mib:.1f}",
        "Peak MiB": f"{cost.peak_mib:.1f}",
        "Charged MiB": f"{cost.charged_mib:.1f}",
        "Open files": str(cost.open_files),
        "API writes a minute": f"{cost.writes_a_minute:.1f}",
        "Slowest repair s": f"{cost.repair_seconds:.2f}",
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.agent.cost", description=__doc__)
    parser.add_argument("--pods", type=console.count, nargs="+", default=[250, 2500], help="the nodes' sizes")
    parser.add_argument("--seconds", type=console.seconds, default=120, help="how long to measure each")
    parser.add_argument("--surges", type=int, default=20, help="trials on the first node, half of them after a scan")
    parser.add_argument(
        "--files-per-pod", type=console.count, help="limit the agent's open files in step with the pods"
    )
    parser.add_argument("--all-qos", action="store_true", help="turn on CPU burst, memory QoS, block I/O and a canary")
    options = parser.parse_args()

    costs: list[Cost] = []
    won: list[bool] = []
    with cluster_with_chart() as cluster:
        cluster.create(POLICIES, qos_policy("default", eviction=EVICTION, **(ALL_QOS if options.all_qos else {})))
        for count in options.pods:
            console.progress(f"starting {count} pods")
            with full_node(cluster, count, options.files_per_pod) as node:
                costs.append(measure(node, options.seconds))
                console.progress(f"  {costs[-1]}")
                if len(costs) == 1:
                    node.kubelet.limit_memory(node.kubelet.root.memory_bytes() + 2048 * MIB)
                    won = [survives_surge(node, number) for number in range(options.surges // 2)]
                    limiting, share_limited = cost_of_limiting(node, options.seconds)
                    won += [survives_surge(node, number) for number in range(len(won), options.surges)]

    first = costs[0]
    over_floor = first.millicores / first.floor_millicores
    growth = max(cost.millicores / cost.pods for cost in costs) / (first.millicores / first.pods)
    print(console.table([row(cost) for cost in costs]), end="\n\n")
    verdicts = {
        f"at most {MOST_TIMES_THE_FLOOR} times the floor ({over_floor:.2f})": over_floor <= MOST_TIMES_THE_FLOOR,
        f"at most {MOST_RESIDENT_MIB} MiB resident": first.resident_mib <= MOST_RESIDENT_MIB,
        f"drift repaired in {MOST_REPAIR_SECONDS} s": first.repair_seconds <= MOST_REPAIR_SECONDS,
    }
    if not math.isnan(first.writes_a_minute):  # The guest has no audit log, and its CPU time is that of emulation.
        verdicts[f"at most {MOST_MILLICORES} millicores"] = first.millicores <= MOST_MILLICORES
        target = f"at most {MOST_MILLICORES_WHILE_LIMITING} millicores while limiting batch"
        verdicts[f"{target} ({limiting:.1f}, with a limit {share_limited:.0%} of the time)"] = (
            limiting <= MOST_MILLICORES_WHILE_LIMITING and share_limited > 0.5
        )
        verdicts[f"at most {MOST_WRITES_A_MINUTE} writes a minute"] = first.writes_a_minute <= MOST_WRITES_A_MINUTE
    if won:
        verdicts[f"only the one job lost, and no kernel kill, in {sum(won)} of {len(won)} surges"] = all(won)
    if len(costs) > 1:
        verdicts[f"CPU for each pod no higher on a larger node (at worst {growth:.2f} times)"] = growth <= 1
    return console.conclude(verdicts)


if __name__ == "__main__":
    console.run_main(main)
