"""The node on which a contender runs: the guest's real kubelet, or a stand-in where the contender needs no more."""

import contextlib
import http.client
import json
import os
import secrets
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.agent.cost import KOORDINATOR_CLASS
from lab.checkout import built
from lab.cluster.stand_in_kubelet import RunningPod, StandInKubelet, pod_path
from lab.guest.cluster import HostsCluster
from lab.host.cgroups import MIB, Cgroup, Command, scratch_cgroup
from lab.node.machine import NODE_PATH, eventually
from lab.node.recipe import NODE_NAME
from lab.node.workloads import WORKLOAD_IMAGE
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, PODS, Json
from lab.ports import LOOPBACK
from lab.waiting import wait_for

POOL_MIB = 2048
THRESHOLD_PERCENT = 90
THRESHOLD_BYTES = POOL_MIB * MIB * THRESHOLD_PERCENT // 100


def meminfo(key: str) -> int:
    return int(Path("/proc/meminfo").read_text().partition(f"{key}:")[2].split()[0]) * 1024


def machine_use() -> int:
    return meminfo("MemTotal") - meminfo("MemAvailable")


@dataclass
class Stage:
    cluster: HostsCluster
    node: str
    pool: Cgroup

    def start_service(self) -> RunningPod:
        """It reserves nearly all the pool, and only sleeps. What is to grow is started in its cgroup."""
        return self._start(
            self._manifest("web", "LS", {"requests": {"cpu": "100m", "memory": "1800Mi"}}), ["sleep", "1d"]
        )

    def start_batch(self, mebibytes: int) -> RunningPod:
        """Returns once it holds that much. It ends on SIGTERM."""
        requests = {BATCH_CPU: "200", BATCH_MEMORY: f"{mebibytes + 8}Mi"}
        manifest = self._manifest("job", "BE", {"requests": requests, "limits": requests})
        pod = self._start(manifest, ["sublet-grow", "--to", str(mebibytes)])
        wait_for("batch to grow", lambda: pod.containers["main"].memory_bytes() >= mebibytes * MIB)
        return pod

    def remove(self, pod: RunningPod) -> None:
        raise NotImplementedError

    def evicted_at(self, pod: RunningPod) -> float | None:
        """When its eviction began, if one did."""
        raise NotImplementedError

    def _start(self, manifest: Json, command: list[str]) -> RunningPod:
        raise NotImplementedError

    def _manifest(self, stem: str, koordinator_class: str, resources: Json) -> Json:
        return {
            "metadata": {"name": f"{stem}-{secrets.token_hex(4)}", "labels": {KOORDINATOR_CLASS: koordinator_class}},
            "spec": {
                "nodeName": self.node,
                "restartPolicy": "Never",
                "automountServiceAccountToken": False,
                "hostNetwork": True,
                "tolerations": [{"operator": "Exists"}],
                "containers": [{"name": "main", "image": WORKLOAD_IMAGE, "resources": resources}],
            },
        }


class RealStage(Stage):
    """The kubelet and containerd, with the cgroupfs driver."""

    def __init__(self, cluster: HostsCluster) -> None:
        super().__init__(cluster, NODE_NAME, Cgroup(dict.fromkeys(("unified", "memory"), "/sys/fs/cgroup/kubepods")))
        lent = {BATCH_CPU: "2000", BATCH_MEMORY: f"{POOL_MIB}Mi"}
        cluster.patch(f"{NODE_PATH}/status", {"status": {"capacity": lent, "allocatable": lent}})

    def remove(self, pod: RunningPod) -> None:
        self.cluster.request("DELETE", pod.path, {"gracePeriodSeconds": 1})
        eventually("a pod's cgroup to go", lambda: not pod.group.folders["unified"].exists())

    def evicted_at(self, pod: RunningPod) -> float | None:
        """When the kubelet logged its choice. Stopping a container is slow under emulation, and is left out."""
        chose = f'ranked for eviction" pods=."default/{pod.path.rpartition("/")[2]}"'
        search = ["journalctl", "--unit=kubelet", "--output=json", f"--grep={chose}"]
        entries = subprocess.run(search, capture_output=True, text=True, check=False).stdout.splitlines()
        return int(json.loads(entries[0])["__MONOTONIC_TIMESTAMP"]) / 1e6 if entries else None

    def _start(self, manifest: Json, command: list[str]) -> RunningPod:
        # A container's first process ignores the signals that it does not handle.
        manifest["spec"]["containers"][0]["command"] = ["sh", "-c", 'trap exit TERM; "$@" & wait', "sh", *command]
        path = pod_path(self.cluster.create(PODS, manifest))

        def running() -> Json | None:
            pod = self.cluster.get(path)
            if pod["status"]["phase"] == "Failed":
                raise RuntimeError(f"a pod did not start: {pod['status']}")
            return pod if pod["status"]["phase"] == "Running" else None

        pod = eventually("a pod to run", running)
        group = self.pool.descendant(f"{pod['status']['qosClass'].lower()}/pod{pod['metadata']['uid']}")
        identity = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        return RunningPod(path, group, {"main": group.descendant(identity)})


class StandInStage(Stage):
    """Sends SIGTERM to a pod as soon as its eviction shows in the watch."""

    def __init__(self, cluster: HostsCluster, node: str, scratch: Cgroup, folder: Path) -> None:
        self.kubelet = StandInKubelet(cluster, scratch)
        super().__init__(cluster, node, self.kubelet.root)
        self.scratch = scratch
        self.folder = folder
        self.objects: dict[str, Json] = {}  # By path, as the watch last showed them.
        self._running: dict[str, RunningPod] = {}
        self._evicted_at: dict[str, float] = {}

    def remove(self, pod: RunningPod) -> None:
        del self._running[pod.path]
        self.kubelet.finish(pod)

    def evicted_at(self, pod: RunningPod) -> float | None:
        """When the watch showed that the API server had accepted it."""
        return self._evicted_at.get(pod.path)

    def follow(self, watch: http.client.HTTPResponse) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException):
            for event in map(json.loads, watch):
                path = pod_path(event["object"])
                if event["type"] == "DELETED":
                    self.objects.pop(path, None)
                    continue
                self.objects[path] = event["object"]
                if "deletionTimestamp" in event["object"]["metadata"] and (pod := self._running.get(path)):
                    self._evicted_at.setdefault(path, time.monotonic())
                    for pid in pod.group.pids():
                        with contextlib.suppress(ProcessLookupError):
                            os.kill(pid, signal.SIGTERM)

    def _start(self, manifest: Json, command: list[str]) -> RunningPod:
        program: Command = command
        if command[0] == "sublet-grow":  # The kubelet gives a BestEffort pod this score.
            program = ["choom", "--adjust", "1000", "--", built("bench/sublet-grow"), *command[1:]]
        pod = self.kubelet.start(self.cluster.create(PODS, manifest), {"main": program})
        self._running[pod.path] = pod
        return pod


@contextlib.contextmanager
def stand_in_stage(cluster: HostsCluster, node: str, *, pooled: bool = True) -> Iterator[StandInStage]:
    """A Node of the guest's size. If `pooled`, its pods have POOL_MIB between them."""
    memory = str(meminfo("MemTotal"))
    cluster.add_node(node, cpu=str(os.cpu_count()), memory=memory)
    status = {
        "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
        "allocatable": {"memory": f"{POOL_MIB}Mi" if pooled else memory},
    }
    cluster.patch(f"/api/v1/nodes/{node}/status", {"status": status})
    context = ssl.create_default_context(cafile=cluster.ca_file)
    with (
        tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp") as folder,
        scratch_cgroup(cpuset=True) as scratch,
        contextlib.closing(http.client.HTTPSConnection(LOOPBACK, cluster.port, context=context)) as connection,
    ):
        stage = StandInStage(cluster, node, scratch, Path(folder))
        if pooled:
            stage.kubelet.limit_memory(POOL_MIB * MIB)
        query = f"watch=1&resourceVersion=0&timeoutSeconds=86400&fieldSelector=spec.nodeName={node}"
        connection.request("GET", f"{PODS}?{query}", headers={"Authorization": f"Bearer {cluster.admin_token}"})
        follower = threading.Thread(target=stage.follow, args=[connection.getresponse()])
        follower.start()
        try:
            yield stage
        finally:
            connection.sock.shutdown(socket.SHUT_RDWR)
            follower.join()
            cluster.delete(f"{PODS}?fieldSelector=spec.nodeName={node}", grace=0)
