"""How long does the webhook take in a large cluster, and how much memory does the controller?

Each node has 20 labels and 30 pods, of which a third are batch from ten namespaces, and it lends. The nodes are copies
of one, which are put straight into etcd. Pods are then created one at a time, in a namespace with a cap.

Each kind of pod is timed in two ways. `Answers` is the time that the controller takes over both of a pod's reviews, on
a connection of its own, while the API server rests.

`Added` is how much a whole creation takes longer than that of the same pod in kube-system, where no webhook is called.
That includes the API server's own work. The first row shows that floor, for one call. An onboarded pod takes two. The
API server's garbage collector takes every CPU that it finds, so the figure is also given for the time between its runs.

Exits with 1 unless both are under 5 ms at the 99th percentile, and the controller stays under 100 MiB.
"""

import argparse
import http.client
import json
import os
import re
import ssl
import statistics
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from bench import console
from bench.process_cost import cpu_seconds, memory_mib
from lab.cluster.agent import install_chart
from lab.cluster.controller import Controller, running_controller
from lab.cluster.copying import FIRST, CopyingCluster, copy_node
from lab.cluster.list_reads import NO_SELF_CHECK
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, OWNER, POLICIES, REPORTS, Json, qos_policy
from lab.objects.manifests import ago
from lab.objects.rollouts import report
from lab.ports import LOOPBACK
from lab.waiting import PATIENCE_SECONDS, wait_for

MOST_MIB = 100
MOST_MILLISECONDS = 5
PODS_ON_A_NODE = 30
TEAMS = [f"team-{number}" for number in range(10)]
SPACE = TEAMS[0]


def pod(resources: Json, **spec: object) -> Json:
    main = {"name": "main", "image": "none", "resources": {"requests": resources}}
    metadata = {"generateName": "job-", "ownerReferences": [OWNER]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [main], **spec}}


def kinds_of_pod(last_node: str) -> dict[str, tuple[Json, str]]:
    """With the annotation that each must get."""
    small = {"cpu": "1m", "memory": "1Mi"}
    exempt = {**pod(small), "metadata": {"generateName": "job-", "labels": {"exempt": "yes"}}}
    return {
        "No policy changes it": (exempt, ""),
        "Fits anywhere": (pod(small), "sublet.io/admitted-by"),
        "Fits the last node": (pod(small, nodeSelector={"kubernetes.io/hostname": last_node}), "sublet.io/admitted-by"),
        "Too large for all": (pod({"cpu": "100"}), "sublet.io/would-request"),
        "Selects no node": (pod(small, nodeSelector={"pool": "none"}), "sublet.io/would-request"),
    }


def fill(cluster: CopyingCluster, count: int) -> None:
    labels = {f"node.example.com/property-{number}": f"value-of-property-{number}" for number in range(18)}
    cluster.add_node(FIRST, cpu="64", memory="256Gi", labels=labels)
    lent = {BATCH_CPU: "32000", BATCH_MEMORY: "128Gi"}
    cluster.patch(f"/api/v1/nodes/{FIRST}/status", {"status": {"capacity": lent, "allocatable": lent}})
    figures = {"usedCoreSeconds": 1234.5, "requestedCoreSeconds": 2345.6, "usedGibSeconds": 3456.7}
    usage = {"since": ago(0), "namespaces": [{"namespace": team, **figures} for team in TEAMS]}
    cluster.apply(REPORTS, report(FIRST, batchUsage=usage), "sublet")
    for team in TEAMS:
        cluster.kubectl("create", "namespace", team)
    for number in range(PODS_ON_A_NODE):
        requests = {BATCH_CPU: "1000", BATCH_MEMORY: "1Gi"} if number < len(TEAMS) else {"cpu": "1", "memory": "1Gi"}
        body = {**pod(requests, nodeName=FIRST), "metadata": {"name": f"{FIRST}-{number}"}}
        cluster.create(f"/api/v1/namespaces/{TEAMS[number % len(TEAMS)]}/pods", body)
    stored = cluster.stored_for_first_node()
    uids = [
        each["metadata"]["uid"]
        for path in ("/api/v1/nodes", "/api/v1/pods", REPORTS)
        for each in cluster.get(path)["items"]
    ]
    for number in range(1, count):
        copy_node(cluster, stored, uids, f"node-{number:05}")
    last_pods = f"/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName=node-{count - 1:05}"
    wait_for(
        "the server's cache", lambda: len(cluster.get(last_pods)["items"]) == PODS_ON_A_NODE, 10 * PATIENCE_SECONDS
    )

    admission = {"onboard": "always", "cap": {"cpu": 1_000_000}}
    cluster.apply(POLICIES, qos_policy("jobs", namespaces=TEAMS, admission=admission))
    cluster.apply(POLICIES, qos_policy("not", priority=1, podSelector={"matchLabels": {"exempt": "yes"}}, exempt=True))


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def p99(times: list[float]) -> float:
    return statistics.quantiles(times, n=100)[-1]


def time_answers(controller: Controller, given: Json, stored: Json, count: int) -> list[tuple[float, float]]:
    """For each pod, the milliseconds that passed, and those for which the controller's loop had a CPU."""
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE

    def review(of: Json) -> str:
        request = {"uid": "1", "operation": "CREATE", "namespace": SPACE, "resource": {"resource": "pods"}}
        whole = {**of, "metadata": {**of["metadata"], "uid": str(uuid.uuid4())}}
        header = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
        return json.dumps({**header, "request": {**request, "object": whole}})

    with closing(http.client.HTTPSConnection(LOOPBACK, controller.webhook_port, context=trusting)) as link:

        def ask(path: str, body: str) -> float:
            began = time.perf_counter()
            link.request("POST", path, body)
            answer = link.getresponse().read()
            if b'"allowed":true' not in answer:
                raise RuntimeError(answer)
            return (time.perf_counter() - began) * 1000

        def on_cpu() -> float:
            return int(Path(f"/proc/{controller.process.pid}/schedstat").read_text().split()[0]) / 1e6

        def both() -> tuple[float, float]:
            before = on_cpu()
            return ask("/mutate", review(given)) + ask("/validate", review(stored)), on_cpu() - before

        link.connect()
        return [both() for _ in range(count)]


class TracedCluster(CopyingCluster):
    def _environment(self) -> dict[str, str]:
        return {**super()._environment(), "GODEBUG": "gctrace=1"}

    def collections(self) -> list[tuple[float, float]]:
        """When each run of the API server's garbage collector began and ended, in seconds since the machine booted."""
        stat = Path(f"/proc/{self.pid('kube-apiserver')}/stat").read_text()
        started = int(stat.rpartition(")")[2].split()[19]) / os.sysconf("SC_CLK_TCK")
        runs = re.findall(r"gc \d+ @([\d.]+)s \d+%: ([\d.+]+) ms clock", self.log("kube-apiserver"))
        if not runs:
            raise RuntimeError("the API server does not log its garbage collections")
        return [
            (started + float(at), started + float(at) + sum(map(float, phases.split("+"))) / 1000)
            for at, phases in runs
        ]


def await_quiet(cluster: CopyingCluster) -> None:
    def is_quiet() -> bool:
        before = cpu_seconds(cluster.pid("kube-apiserver"))
        time.sleep(1)
        return cpu_seconds(cluster.pid("kube-apiserver")) - before < 0.1

    wait_for("the API server to rest", is_quiet)


def time_kind(cluster: TracedCluster, controller: Controller, name: str, body: Json, mark: str, count: int) -> Json:
    ours, exempt = (f"/api/v1/namespaces/{space}/pods" for space in (SPACE, "kube-system"))
    stored = cluster.create(ours, body)
    if mark and mark not in stored["metadata"].get("annotations", {}):
        raise RuntimeError(f"{name}: the pod lacks {mark}: {stored['metadata']}")
    pairs = {
        time.clock_gettime(time.CLOCK_BOOTTIME): (
            milliseconds(lambda: cluster.create(ours, body)),
            milliseconds(lambda: cluster.create(exempt, body)),
        )
        for _ in range(count)
    }
    await_quiet(cluster)
    runs = cluster.collections()
    calm = [pair for at, pair in pairs.items() if not any(began - 0.1 < at < ended + 0.1 for began, ended in runs)]
    reviewed, plain = map(list, zip(*pairs.values(), strict=True))
    calm_reviewed, calm_plain = map(list, zip(*calm, strict=True))
    answers, on_cpu = map(list, zip(*time_answers(controller, body, stored, count), strict=True))
    return {
        "Pod": name,
        "Answers, median ms": f"{statistics.median(answers):.2f}",
        "Answers, p99 ms": f"{p99(answers):.2f}",
        "Of that on a CPU, p99 ms": f"{p99(on_cpu):.2f}",
        "Added, median ms": f"{statistics.median(reviewed) - statistics.median(plain):.1f}",
        "Added, p99 ms": f"{p99(reviewed) - p99(plain):.1f}",
        "Between collections, p99 ms": f"{p99(calm_reviewed) - p99(calm_plain):.1f}",
        "Pods during collections": str(count - len(calm)),
        "Creation without, p99 ms": f"{p99(plain):.1f}",
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.controller.scale", description=__doc__)
    parser.add_argument("--nodes", type=console.count, default=5000, help="how many the cluster has")
    parser.add_argument("--pods", type=console.count, default=2000, help="how many of each kind are timed")
    options = parser.parse_args()

    with TracedCluster(apiserver_flags=[NO_SELF_CHECK]) as cluster:
        install_chart(cluster, "--set", "controller.replicas=0")
        console.progress(f"storing {options.nodes} nodes")
        fill(cluster, options.nodes)
        began = time.monotonic()

        def await_lists(starting: Controller) -> None:
            wait_for("its lists", lambda: "leading" in starting.log() and starting.page("/readyz")[0] == 200, 900)

        with running_controller(cluster, before_ready=await_lists) as controller:
            pid = controller.process.pid
            print(f"It was ready after {time.monotonic() - began:.0f} s, and {cpu_seconds(pid):.1f} s of its own CPU.")
            controller.await_calm()
            used = cpu_seconds(pid)
            time.sleep(20)
            print(f"At rest it uses {(cpu_seconds(pid) - used) / 20 * 1000:.0f} millicores.")
            kinds = kinds_of_pod(f"node-{options.nodes - 1:05}")
            rows = [time_kind(cluster, controller, name, *kind, options.pods) for name, kind in kinds.items()]
            peak, now = memory_mib(pid, "VmHWM"), memory_mib(pid, "VmRSS")

    print(
        f"Its memory peaked at {peak:.0f} MiB, and ended at {now:.0f} MiB.", console.table(rows), sep="\n\n", end="\n\n"
    )
    return console.conclude(
        {
            f"answers in under {MOST_MILLISECONDS} ms at p99": all(
                float(row["Answers, p99 ms"]) < MOST_MILLISECONDS for row in rows
            ),
            f"adds under {MOST_MILLISECONDS} ms at p99": all(
                float(row["Added, p99 ms"]) < MOST_MILLISECONDS for row in rows
            ),
            f"under {MOST_MIB} MiB": peak < MOST_MIB,
        }
    )


if __name__ == "__main__":
    console.run_main(main)
