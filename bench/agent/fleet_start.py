"""What do the API server and etcd spend when every node's agent starts?

Exits with 1 unless the pods read for each agent, and the CPU for each, stay level as the cluster grows.

A real agent starts on one node under a policy, and the audit log records its requests until it lends. Those are sent
again for each other node, one node after another, with that node's own token. A watch is closed as soon as it opens.
The other nodes and their pods are copies of the first, which are put straight into etcd.
"""

import argparse
import http.client
import json
import re
import ssl
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bench import console
from bench.process_cost import cpu_seconds
from lab.checkout import built
from lab.cluster.agent import ACCOUNT, ClusterAgent, install_chart
from lab.cluster.api_client import APPLY_PATCH, MERGE_PATCH
from lab.cluster.copying import FIRST, CopyingCluster, copy_node
from lab.cluster.list_reads import NO_SELF_CHECK, ListReads, list_reads
from lab.cluster.populate import populate
from lab.cluster.stand_in_kubelet import StandInKubelet
from lab.host.cgroups import Command, scratch_cgroup
from lab.objects.api import NAMESPACE, POLICIES, Json, qos_policy
from lab.objects.manifests import replicas
from lab.ports import LOOPBACK
from lab.waiting import PATIENCE_SECONDS, wait_for

MOST_READ_GROWTH = 1.1
MOST_CPU_GROWTH = 1.5
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Request", "users": [f"system:serviceaccount:{NAMESPACE}:{ACCOUNT}"]}],
}


@dataclass(frozen=True)
class Cost:
    nodes: int
    pods: int
    requests: int
    reads: ListReads
    server_seconds: float
    etcd_seconds: float

    @property
    def reads_each(self) -> float:
        return (self.reads.from_etcd + self.reads.from_cache) / self.nodes

    @property
    def seconds_each(self) -> float:
        return (self.server_seconds + self.etcd_seconds) / self.nodes


class ChosenAgent(ClusterAgent):
    program: Path

    def as_deployed(self, container: str, *arguments: str | Path) -> Command:
        usual = super().as_deployed(container, *arguments)
        return [self.program if word == built("sublet") else word for word in usual]


def record(cluster: CopyingCluster, program: Path, pods: int) -> tuple[dict[bytes, bytes], list[Json]]:
    """Gives what was stored before the agent started, and the audit events of its requests."""
    cluster.add_node(FIRST)
    cluster.apply(POLICIES, qos_policy("default"))
    populate(cluster, [{"kind": "Namespace", "metadata": {"name": "shop"}}, *replicas(FIRST, [FIRST] * (pods - 1))])
    with (
        tempfile.TemporaryDirectory(prefix="sublet-") as folder,
        scratch_cgroup() as scratch,
        closing(ChosenAgent(cluster, FIRST, scratch, Path(folder))) as agent,
    ):
        stored = cluster.stored_for_first_node()
        StandInKubelet(cluster, scratch)
        agent.program, agent.serves_views = program, False
        agent.start()
        agent.await_ready()
        wait_for("the agent to lend and report", lambda: agent.offer() and agent.report())
        wait_for("the audit log", lambda: all(part in str(agent.api_writes()) for part in ("/status", "/nodereports")))
        return stored, [each for each in cluster.audit() if "continue=" not in each["requestURI"]]


def requests_of(events: Sequence[Json], old_uid: str, node: Json) -> Iterator[tuple[str, str, str | None]]:
    """The verb, path and body of each, as this Node's agent would send them."""

    def renamed(text: str) -> str:
        return text.replace(FIRST, node["metadata"]["name"]).replace(old_uid, node["metadata"]["uid"])

    for event in events:
        body = renamed(json.dumps(event["requestObject"])) if "requestObject" in event else None
        yield event["verb"], renamed(event["requestURI"]), body


class Replay:
    """One agent's start."""

    def __init__(self, port: int, trust: ssl.SSLContext, token: str) -> None:
        self._port, self._trust, self._token = port, trust, token
        self._versions: dict[str, str] = {}  # Of the last list, by its collection.
        self.sent = 0

    def run(self, requests: Iterator[tuple[str, str, str | None]], node: str) -> int:
        """Gives the number of the node's pods that were listed."""
        pods = 0
        with closing(self._connect()) as kept:
            for verb, path, body in requests:
                if verb == "list":
                    pods += sum(each["spec"].get("nodeName") == node for each in self._list(kept, path))
                elif verb == "watch":
                    self._watch(path)
                else:
                    self._send(kept, {"get": "GET", "create": "POST", "patch": "PATCH"}[verb], path, body).read()
        return pods

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(LOOPBACK, self._port, timeout=PATIENCE_SECONDS, context=self._trust)

    def _send(
        self, connection: http.client.HTTPSConnection, method: str, path: str, body: str | None = None
    ) -> http.client.HTTPResponse:
        patch = APPLY_PATCH if "force=true" in path else MERGE_PATCH
        kind = patch if method == "PATCH" else "application/json"
        connection.request(method, path, body, {"Authorization": f"Bearer {self._token}", "Content-Type": kind})
        self.sent += 1
        reply = connection.getresponse()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} was answered with {reply.status}: {reply.read().decode()}")
        return reply

    def _list(self, connection: http.client.HTTPSConnection, path: str) -> Iterator[Json]:
        page = json.load(self._send(connection, "GET", path))
        yield from page["items"]
        while token := page["metadata"].get("continue"):
            page = json.load(self._send(connection, "GET", f"{path}&continue={token}"))
            yield from page["items"]
        self._versions[path.partition("?")[0]] = page["metadata"]["resourceVersion"]

    def _watch(self, path: str) -> None:
        version = self._versions[path.partition("?")[0]]
        with closing(self._connect()) as own:
            self._send(own, "GET", re.sub(r"resourceVersion=\d+", f"resourceVersion={version}", path)).close()


def measure(cluster: CopyingCluster, program: Path, count: int, pods: int) -> Cost:
    install_chart(cluster)
    stored, events = record(cluster, program, pods)
    uids = [each["metadata"]["uid"] for kind in ("nodes", "pods") for each in cluster.get(f"/api/v1/{kind}")["items"]]
    names = [f"node-{number:05}" for number in range(1, count + 1)]
    console.progress(f"storing {count} nodes")
    for name in names:
        copy_node(cluster, stored, uids, name)
    last_pods = f"/api/v1/pods?resourceVersion=0&fieldSelector=spec.nodeName={names[-1]}"
    wait_for("the server's cache to fill", lambda: len(cluster.get(last_pods)["items"]) == pods, 10 * PATIENCE_SECONDS)
    nodes = cluster.get(f"/api/v1/nodes?fieldSelector=metadata.name!={FIRST}")["items"]
    tokens = {name: cluster.token(NAMESPACE, ACCOUNT, pod=f"{name}-agent-0") for name in names}
    trust = ssl.create_default_context(cafile=cluster.ca_file)

    console.progress(f"starting {count} agents")
    reads = list_reads(cluster, "pods")
    began = {server: cpu_seconds(cluster.pid(server)) for server in ("kube-apiserver", "etcd")}
    requests = 0
    for node in nodes:
        name = node["metadata"]["name"]
        replay = Replay(cluster.port, trust, tokens[name])
        if (listed := replay.run(requests_of(events, uids[0], node), name)) != pods:
            raise RuntimeError(f"{listed} of the {pods} pods of {name} were listed")
        requests += replay.sent
    server, etcd = (cpu_seconds(cluster.pid(name)) - seconds for name, seconds in began.items())
    return Cost(len(nodes), len(nodes) * pods, requests, list_reads(cluster, "pods") - reads, server, etcd)


def row(cost: Cost) -> dict[str, str]:
    return {
        "Nodes": str(cost.nodes),
        "Pods": str(cost.pods),
        "Requests": str(cost.requests),
        "Pods read from etcd": str(cost.reads.from_etcd),
        "From the cache": str(cost.reads.from_cache),
        "API server, CPU s": f"{cost.server_seconds:.1f}",
        "etcd, CPU s": f"{cost.etcd_seconds:.1f}",
        "Both, ms an agent": f"{cost.seconds_each * 1e3:.1f}",
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.agent.fleet_start", description=__doc__)
    parser.add_argument("program", type=Path, nargs="?", default=built("sublet"), help="the sublet to measure")
    parser.add_argument("--nodes", type=console.count, nargs="+", default=[200, 1000, 5000], help="the clusters' sizes")
    parser.add_argument("--pods", type=console.count, default=30, help="on each node, with the agent's own")
    options = parser.parse_args()

    costs = []
    with tempfile.NamedTemporaryFile("w") as audit_policy:
        print(json.dumps(AUDIT_POLICY), file=audit_policy, flush=True)
        for nodes in sorted(options.nodes):
            with CopyingCluster(apiserver_flags=[f"--audit-policy-file={audit_policy.name}", NO_SELF_CHECK]) as cluster:
                costs.append(measure(cluster, options.program.absolute(), nodes, options.pods))

    print(console.table([row(cost) for cost in costs]), end="\n\n")
    if len(costs) == 1:
        return True
    reads, cpu = costs[-1].reads_each / costs[0].reads_each, costs[-1].seconds_each / costs[0].seconds_each
    return console.conclude(
        {
            f"as few pods read for each agent in the largest cluster ({reads:.2f} times)": reads <= MOST_READ_GROWTH,
            f"at most {MOST_CPU_GROWTH} times the CPU for each agent there ({cpu:.2f} times)": cpu <= MOST_CPU_GROWTH,
        }
    )


if __name__ == "__main__":
    console.run_main(main)
