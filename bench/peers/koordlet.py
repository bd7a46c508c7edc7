"""What koordlet needs in order to run: its custom resources, and a kubelet's list of pods."""

import json
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

from bench.peers.contenders import Contender, Daemon, Gauge, running_daemon
from bench.peers.stage import THRESHOLD_BYTES, StandInStage, machine_use, meminfo
from lab.cluster.control_plane import Cluster
from lab.node.machine import eventually
from lab.objects.api import CRDS, Json, open_crd
from lab.ports import LOOPBACK, reserve_port
from lab.waiting import PATIENCE_SECONDS, wait_for

SLO = "slo.koordinator.sh"
KINDS = {
    "NodeSLO": (SLO, "nodeslos"),
    "NodeMetric": (SLO, "nodemetrics"),
    "NodeResourceTopology": ("topology.node.k8s.io", "noderesourcetopologies"),
    "Device": ("scheduling.koordinator.sh", "devices"),
}
EVERYTHING_ON: Json = {
    "resourceUsedThresholdWithBE": {"enable": True, "cpuSuppressPolicy": "cfsQuota", "memoryEvictThresholdPercent": 90},
    "cpuBurstStrategy": {"policy": "auto"},
    "resourceQOSStrategy": {each: {"memoryQOS": {"enable": True}} for each in ("lsClass", "beClass")},
}


def _collection(kind: str) -> str:
    return "/apis/{}/v1alpha1/{}".format(*KINDS[kind])


def _define_kinds(cluster: Cluster) -> None:
    for kind, (group, plural) in KINDS.items():
        definition = open_crd(group, "v1alpha1", kind, plural, subresources={"status": {}})
        cluster.request("POST", CRDS, definition)  # It may be there already.
        wait_for(f"{kind} to be served", lambda: cluster.exists(_collection(kind)))  # noqa: B023


@contextmanager
def _serving_pods(stage: StandInStage) -> Iterator[int]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            pods = {"kind": "PodList", "apiVersion": "v1", "items": list(stage.objects.values())}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(pods).encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def running_koordlet(stage: StandInStage, slo: Json) -> Iterator[Daemon]:
    """With its chart's feature gates, but for accelerators, and no verbose log. The node must have a pod."""
    cluster, folder = stage.cluster, stage.folder
    _define_kinds(cluster)
    for kind, spec in (("NodeSLO", slo), ("NodeMetric", {"metricCollectPolicy": {"reportIntervalSeconds": 60}})):
        manifest = {"apiVersion": f"{SLO}/v1alpha1", "kind": kind, "metadata": {"name": stage.node}, "spec": spec}
        cluster.create(_collection(kind), manifest)
    with reserve_port() as reserved:
        address = f"{LOOPBACK}:{reserved.getsockname()[1]}"

    def scrape() -> bytes:
        with urllib.request.urlopen(f"http://{address}/metrics", timeout=PATIENCE_SECONDS) as page:
            return bytes(page.read())

    with _serving_pods(stage) as port:
        kubeconfig = cluster.write_kubeconfig(folder / "koordlet.kubeconfig", token=cluster.admin_token)
        command = [
            *("env", f"NODE_NAME={stage.node}", "agent_mode=hostMode", f"KUBECONFIG={kubeconfig}", "koordlet"),
            "-feature-gates=BECPUEvict=true,BEMemoryEvict=true,CgroupReconcile=true",
            f"-cgroup-root-dir={stage.scratch.folders['unified']}/",
            *("-kubelet-insecure-tls", f"-kubelet-read-only-port={port}", "-disable-query-kubelet-config"),
            *("-only-evict-by-api", "-enable-nri-runtime-hook=false", f"-addr={address}"),
            *(f"-runtime-hooks-addr={folder}/hooks.sock", f"-runtime-hooks-config-path={folder}"),
            *(f"-tsdb-path={folder}/tsdb", f"-prediction-checkpoint-filepath={folder}/prediction"),
        ]
        with running_daemon(stage, "koordlet", command) as daemon:

            def has_started() -> bool:
                if daemon.process.poll() is not None:
                    raise RuntimeError("it did not start")
                return "Start daemon successfully" in (folder / "koordlet.log").read_text()

            eventually("it to start", has_started, 2 * PATIENCE_SECONDS)
            yield replace(daemon, scrape=scrape)


@contextmanager
def koordlet(stage: StandInStage) -> Iterator[Contender]:
    """It knows only whole percents of the machine, so it gets the nearest one."""
    with running_koordlet(stage, {}):
        total = meminfo("MemTotal")
        percent = round((machine_use() - stage.pool.memory_bytes() + THRESHOLD_BYTES) * 100 / total)
        eviction: Json = {"enable": True, "memoryEvictThresholdPercent": percent}
        # Its CPU suppression has the same switch, and is kept out of the way.
        eviction |= {"cpuSuppressPolicy": "cfsQuota", "cpuSuppressThresholdPercent": 100, "cpuSuppressMinPercent": 50}
        stage.cluster.patch(
            f"{_collection('NodeSLO')}/{stage.node}", {"spec": {"resourceUsedThresholdWithBE": eviction}}
        )
        yield Contender(lambda: Gauge(None, total * percent // 100), 1, 4)
