"""Does a burst of pods get past the webhook, or past a cap, while a second replica starts?

Exits with 1 unless every pod that is created was onboarded and checked, and a cap is filled to within 1%.
"""

import argparse
import contextlib
import http.client
import json
import multiprocessing
import re
import resource
import ssl
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench import console
from bench.process_cost import cpu_seconds, memory_mib
from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster
from lab.cluster.controller import running_controller
from lab.objects.api import OWNER, POLICIES, Json, qos_policy
from lab.objects.rollouts import add_lender
from lab.ports import LOOPBACK
from lab.waiting import PATIENCE_SECONDS, wait_for

SPACE = "jobs"
PODS = f"/api/v1/namespaces/{SPACE}/pods"
POD_MILLICORES = 100
MOST_RETRIES = 10  # As in client-go.


@dataclass(frozen=True)
class Creation:
    status: int
    is_onboarded: bool
    seconds: float


def pod(name: str, millicores: int = POD_MILLICORES) -> Json:
    resources = {"requests": {"cpu": f"{millicores}m", "memory": "64Mi"}}
    metadata = {"name": name, "ownerReferences": [OWNER]}
    return {"metadata": metadata, "spec": {"containers": [{"name": "a", "image": "a", "resources": resources}]}}


def is_onboarded(answer: Json) -> bool:
    return "sublet.io/admitted-by" in answer.get("metadata", {}).get("annotations", {})


def create_pods(port: int, authority: Path, token: str, space: str, count: int, at_once: int) -> list[Creation]:
    """Each client connects first, so that all start together. Like Kubernetes' own, it obeys Retry-After."""
    context = ssl.create_default_context(cafile=authority)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    start = threading.Barrier(at_once)

    def create(link: http.client.HTTPSConnection, number: int) -> Creation:
        began = time.monotonic()
        for retries_left in range(MOST_RETRIES, -1, -1):
            link.request("POST", f"/api/v1/namespaces/{space}/pods", json.dumps(pod(f"job-{number}")), headers)
            reply = link.getresponse()
            body = reply.read()
            if not (pause := reply.getheader("Retry-After")) or not retries_left:
                break
            time.sleep(int(pause))
        return Creation(reply.status, reply.status == 201 and is_onboarded(json.loads(body)), time.monotonic() - began)

    def client(first: int) -> list[Creation]:
        link = http.client.HTTPSConnection(LOOPBACK, port, timeout=2 * PATIENCE_SECONDS, context=context)
        with contextlib.closing(link):
            link.connect()
            start.wait(PATIENCE_SECONDS)
            return [create(link, number) for number in range(first, count, at_once)]

    with ThreadPoolExecutor(at_once) as clients:
        return [each for made in clients.map(client, range(at_once)) for each in made]


def prepare(cluster: Cluster, cap: int) -> str:
    """Gives the token of an ordinary account, which the API server queues as it does a tenant's."""
    install_chart(cluster)
    cluster.kubectl("create", "namespace", SPACE)
    for words in (
        "serviceaccount user",
        "role user --verb=create --resource=pods",
        f"rolebinding user --role=user --serviceaccount={SPACE}:user",
    ):
        cluster.kubectl("--namespace", SPACE, "create", *words.split())
    add_lender(cluster, "worker")
    admission = {"onboard": "always", "cap": {"cpu": f"{cap * POD_MILLICORES}m"}}
    cluster.apply(POLICIES, qos_policy("jobs", namespaces=[SPACE], admission=admission))
    return cluster.token(SPACE, "user")


def calls_failed_open(cluster: Cluster) -> int:
    """By the API server's own count."""
    lines = cluster.request("GET", "/metrics")[1].splitlines()
    return sum(
        int(line.split()[-1]) for line in lines if line.startswith("apiserver_admission_webhook_fail_open_count")
    )


def causes_of_failing_open(cluster: Cluster) -> Counter[str]:
    found = re.findall(r"^W.* failing open (\S+): .*: (.*)$", cluster.log("kube-apiserver"), re.M)
    return Counter(f"{webhook} {cause}" for webhook, cause in found)


@dataclass(frozen=True)
class Burst:
    cap: int
    creations: list[Creation]
    seconds: float
    failed_open: int
    metrics: list[dict[str, float]]  # Of each replica.
    cpu_seconds: float
    peak_mib: float

    def count(self, status: int) -> int:
        return sum(each.status == status for each in self.creations)

    @property
    def unchanged(self) -> int:
        return self.count(201) - self.onboarded

    @property
    def onboarded(self) -> int:
        return sum(each.is_onboarded for each in self.creations)

    def by_replica(self, part: str) -> str:
        return " + ".join(f"{sum(n for name, n in each.items() if part in name):.0f}" for each in self.metrics)


def measure(count: int, at_once: int, cap: int, replicas_before: int) -> Burst:
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(Cluster())
        token = prepare(cluster, cap)
        replicas = [stack.enter_context(running_controller(cluster)) for _ in range(replicas_before)]
        for replica in replicas:
            replica.await_calm()
        too_large = pod("trial", (cap + 1) * POD_MILLICORES)
        wait_for(
            "the cap", lambda: "its cap" in str(cluster.request("POST", f"{PODS}?dryRun=All", too_large, token=token))
        )
        failed_before = calls_failed_open(cluster)

        # In a process of their own, the clients do not hold up this one's relay to the webhook.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as clients:
            running = clients.submit(create_pods, cluster.port, cluster.ca_file, token, SPACE, count, at_once)
            wait_for("the first pod", lambda: running.done() or cluster.get(f"{PODS}?limit=1")["items"])
            began = time.monotonic()
            replicas.append(stack.enter_context(running_controller(cluster)))
            creations = running.result()
        for cause, calls in causes_of_failing_open(cluster).items():
            console.progress(f"{calls} calls failed open: {cause}")
        return Burst(
            cap=cap,
            creations=creations,
            seconds=time.monotonic() - began,
            failed_open=calls_failed_open(cluster) - failed_before,
            metrics=[each.metrics() for each in replicas],
            cpu_seconds=sum(cpu_seconds(each.process.pid) for each in replicas),
            peak_mib=max(memory_mib(each.process.pid, "VmHWM") for each in replicas),
        )


def row(burst: Burst) -> dict[str, str]:
    return {
        "Cap, pods": str(burst.cap),
        "Onboarded": str(burst.onboarded),
        "Created unchanged": str(burst.unchanged),
        "Refused": str(burst.count(403)),
        "Other answers": str(len(burst.creations) - burst.count(201) - burst.count(403)),
        "Calls failed open": str(burst.failed_open),
        "Allowed, by replica": burst.by_replica('outcome="allowed"'),
        "Put off": burst.by_replica('outcome="put_off"'),
        "Dropped": burst.by_replica("dropped_requests_total"),
        "Seconds": f"{burst.seconds:.1f}",
        "Median wait, s": f"{statistics.median(each.seconds for each in burst.creations):.1f}",
        "CPU s": f"{burst.cpu_seconds:.1f}",
        "Peak MiB": f"{burst.peak_mib:.0f}",
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.controller.admission", description=__doc__)
    parser.add_argument("--pods", type=console.count, default=2000, help="how many are created")
    parser.add_argument("--at-once", type=console.count, default=500, help="how many clients create them")
    parser.add_argument("--caps", type=console.count, nargs="+", default=[500, 1500, 20000], help="in pods, a run each")
    parser.add_argument("--replicas", type=console.count, default=1, help="how many run before one more starts")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    bursts = []
    for cap in options.caps:
        console.progress(f"creating {options.pods} pods under a cap of {cap}")
        bursts.append(measure(options.pods, options.at_once, cap, options.replicas))

    print(console.table([row(burst) for burst in bursts]), end="\n\n")
    return console.conclude(
        {
            "no pod passes unseen": all(each.unchanged == each.failed_open == 0 for each in bursts),
            "no cap is exceeded by more than 1%": all(each.count(201) <= each.cap * 1.01 for each in bursts),
            "99% of the pods that fit are onboarded": all(
                each.onboarded >= min(each.cap, options.pods) * 0.99 for each in bursts
            ),
        }
    )


if __name__ == "__main__":
    console.run_main(main)
