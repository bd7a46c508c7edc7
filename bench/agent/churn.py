"""Does the Kubernetes agent grow while pods come and go?

A node holds a steady number of pods, with every feature on, and the oldest keeps giving way to a new one. Exits with 1
if a measure peaks higher in the last third of the run than in the middle third, by more than its slack, or if anything
of a pod outlives it. The first third lets the audit trail fill.
"""

import argparse
import sqlite3
import time
from collections import deque
from contextlib import closing
from pathlib import Path

from bench import console
from bench.agent.cost import ALL_QOS, SERVICE, Node, borrowing, full_node, manifest
from bench.process_cost import memory_mib
from lab.cluster.agent import ClusterAgent
from lab.cluster.stand_in_kubelet import RunningPod
from lab.guest.cluster import cluster_with_chart
from lab.host.cgroups import MIB
from lab.objects.api import PODS, POLICIES, qos_policy
from lab.waiting import wait_for

Sample = dict[str, float]

SAMPLES = 180
ROWS = 6
# A sample may catch a pod's files still open, or one more connection.
SLACK: Sample = {
    "Resident MiB": 1,
    "Not from files MiB": 0.5,
    "Open files": 30,
    "Watches": 10,
    "Threads": 0,
    "Metric series": 2,
    "Journal MiB": 0.5,
    "Other state MiB": 0.5,
}


def sample(agent: ClusterAgent) -> Sample:
    pid = agent.process.pid
    descriptors = list(Path(f"/proc/{pid}/fd").iterdir())
    sizes = {
        file.name: file.stat().st_size / MIB for file in agent.state_dir.glob("*.db*") if file.suffix != ".db-journal"
    }
    journal = sum(size for name, size in sizes.items() if name.startswith("journal"))
    return {
        "Resident MiB": memory_mib(pid, "VmRSS"),
        "Not from files MiB": memory_mib(pid, "RssAnon"),
        "Open files": len(descriptors),
        "Watches": sum(map(inotify_watches, descriptors)),
        "Threads": len(list(Path(f"/proc/{pid}/task").iterdir())),
        "Metric series": len(agent.metrics()),
        "Journal MiB": journal,
        "Other state MiB": sum(sizes.values()) - journal,
    }


def inotify_watches(descriptor: Path) -> int:
    try:
        return (descriptor.parent.with_name("fdinfo") / descriptor.name).read_text().count("inotify wd:")
    except FileNotFoundError:
        return 0


def start_pod(node: Node, number: int) -> RunningPod:
    """Every second one is batch, and every tenth has a container restarted."""
    resources = borrowing("16Mi") if number % 2 else SERVICE
    pod = node.kubelet.start(node.agent.cluster.create(PODS, manifest(f"churn-{number}", node.agent.node, resources)))
    if resources is SERVICE:
        node.kubelet.enforce_limits(pod, dict.fromkeys(pod.containers, (1000, 4096 * MIB)))
    elif number % 10 == 1:
        node.kubelet.restart_container(pod, "c1")
    pod.containers["c0"].start(["sleep", "1d"])
    return pod


def churn(node: Node, count: int, seconds: float) -> list[Sample]:
    """Ends with no pod left."""
    living = deque(node.pods)
    samples: list[Sample] = []
    started = time.monotonic()
    for number in range(1, count + 1):
        time.sleep(max(0, started + seconds * number / count - time.monotonic()))
        node.kubelet.finish(living.popleft())
        living.append(start_pod(node, number))
        if number * SAMPLES >= (len(samples) + 1) * count:
            samples.append({"Minute": (time.monotonic() - started) / 60, "Pods so far": number, **sample(node.agent)})
            console.progress("  " + ", ".join(f"{name} {value:g}" for name, value in samples[-1].items()))
    for pod in living:
        node.kubelet.finish(pod)
    return samples


def peaks(samples: list[Sample], parts: int) -> list[Sample]:
    spans = [samples[len(samples) * part // parts : len(samples) * (part + 1) // parts] for part in range(parts)]
    return [{name: max(each[name] for each in span) for name in span[0]} for span in spans]


def records_of_pods(agent: ClusterAgent) -> int:
    with closing(sqlite3.connect(agent.state_dir / "journal.db", timeout=60)) as journal:
        (count,) = journal.execute("SELECT count(*) FROM settings WHERE target GLOB '*/default/*'").fetchone()
    return int(count)


def forgets_every_pod(agent: ClusterAgent) -> bool:
    try:
        return wait_for("the journal to empty", lambda: records_of_pods(agent) == 0)
    except TimeoutError:
        return False


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.agent.churn", description=__doc__)
    parser.add_argument("--pods", type=console.count, default=10_000, help="how many come and go")
    parser.add_argument("--standing", type=console.count, default=110, help="how many the node holds")
    parser.add_argument("--seconds", type=console.seconds, default=1800, help="how long they take")
    options = parser.parse_args()
    if options.pods < SAMPLES:
        parser.error(f"--pods must be at least {SAMPLES}")

    with cluster_with_chart() as cluster:
        cluster.create(POLICIES, qos_policy("default", **ALL_QOS))
        with full_node(cluster, options.standing, None) as node:
            samples = churn(node, options.pods, options.seconds)
            forgot = forgets_every_pod(node.agent)
            metrics = node.agent.metrics()
            console.progress(f"  with no pod: {sample(node.agent)}")

    print(
        console.table([{name: f"{round(value, 1):g}" for name, value in row.items()} for row in peaks(samples, ROWS)])
    )
    writes = metrics['sublet_actions_total{action="write"}']
    print(f"\nEach row has the highest values since the last. The agent wrote {writes:,.0f} values.")
    # It sees the whole machine, and so evicts batch when other work leaves no CPU to lend.
    for series, count in metrics.items():
        if series.startswith("sublet_evictions_total") and count > 0:
            print(f"{series}: {count:,.0f}")
    print()
    _, middle, last = peaks(samples, 3)
    verdicts = {f"{name} flat": last[name] <= middle[name] + slack for name, slack in SLACK.items()}
    verdicts["the journal holds nothing of a pod that has gone"] = forgot
    return console.conclude(verdicts)


if __name__ == "__main__":
    console.run_main(main)
