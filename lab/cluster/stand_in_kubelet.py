"""Lays out pods' cgroups as a kubelet and its runtime would, beneath a scratch cgroup, and reports the pods' status.

The cgroups, the processes and the API server are real. tests/node covers what a real kubelet does besides.
"""

import contextlib
import os
import secrets
import signal
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lab.cluster.api_client import ApiClient
from lab.host.cgroups import Cgroup, Command
from lab.objects.api import Json
from lab.waiting import wait_for

# What each runtime calls the cgroup of the container with some id, under each driver.
CONTAINER_NAMES = {
    ("containerd", "cgroupfs"): "{}",
    ("containerd", "systemd"): "cri-containerd-{}.scope",
    ("cri-o", "cgroupfs"): "crio-{}",
    ("cri-o", "systemd"): "crio-{}.scope",
    ("docker", "cgroupfs"): "{}",
    ("docker", "systemd"): "docker-{}.scope",
}


@dataclass
class RunningPod:
    path: str
    group: Cgroup
    containers: dict[str, Cgroup] = field(default_factory=dict)
    processes: dict[str, "subprocess.Popen[str]"] = field(default_factory=dict)
    statuses: dict[str, dict[str, Json]] = field(default_factory=dict)  # By the status field, then the container.


def pod_path(pod: Json) -> str:
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


class StandInKubelet:
    def __init__(
        self, api: ApiClient, parent: Cgroup, *, driver: str = "cgroupfs", runtime: str = "containerd"
    ) -> None:
        self._api = api
        self._driver = driver
        self._runtime = runtime
        self.root = self._child(parent, "kubepods")
        self.groups = {name: self._child(self.root, name.lower()) for name in ("Burstable", "BestEffort")}
        self.groups["Guaranteed"] = self.root
        _set_least_weight(self.groups["BestEffort"])

    def limit_memory(self, size: int) -> None:
        self.root.limit_memory(size)

    def make_pod_group(self, pod: Json, uid: str | None = None) -> RunningPod:
        qos_class = pod["status"]["qosClass"]
        group = self._child(self.groups[qos_class], f"pod{uid or pod['metadata']['uid']}")
        if qos_class == "BestEffort":
            _set_least_weight(group)
        return RunningPod(pod_path(pod), group)

    def start(self, pod: Json, commands: Mapping[str, Command] | None = None, uid: str | None = None) -> RunningPod:
        """Starts the containers and sidecars. One without a command has a cgroup and no process."""
        running = self.make_pod_group(pod, uid)
        for kind, status in (("initContainers", "initContainerStatuses"), ("containers", "containerStatuses")):
            for container in pod["spec"].get(kind, []):
                if kind == "containers" or container.get("restartPolicy") == "Always":
                    running.statuses.setdefault(status, {})[container["name"]] = {
                        "name": container["name"],
                        "ready": True,
                        "state": {"running": {}},
                        "resources": container.get("resources", {}),
                    }
                    self._start_container(running, container["name"], (commands or {}).get(container["name"]))
        self.report(running)
        return running

    def enforce_limits(self, running: RunningPod, limits: Mapping[str, tuple[int, int]]) -> None:
        """Writes each container's millicores and bytes, and their sums to the pod, before it has any."""
        whole = sum(cpu for cpu, _ in limits.values()), sum(memory for _, memory in limits.values())
        for group, (cpu, memory) in (
            (running.group, whole),
            *((running.containers[name], limits[name]) for name in limits),
        ):
            group.limit_cpu(cpu * 100)
            group.limit_memory(memory)

    def restart_container(self, pod: RunningPod, name: str, command: Command | None = None) -> None:
        _remove(pod.containers[name])
        self._start_container(pod, name, command)
        self.report(pod)

    def assign_cpus(self, pod: RunningPod, name: str, cpus: Iterable[int]) -> None:
        """What the static CPU manager has the runtime do, for exclusive CPUs and for the shared pool alike."""
        pod.containers[name].write("cpuset.cpus", ",".join(map(str, cpus)))

    def report(self, pod: RunningPod) -> None:
        statuses = {kind: list(by_name.values()) for kind, by_name in pod.statuses.items()}
        ready = [{"type": "Ready", "status": "True"}]
        self._api.patch(f"{pod.path}/status", {"status": {"phase": "Running", "conditions": ready, **statuses}})

    def finish(self, pod: RunningPod) -> None:
        """Ends its processes, removes its cgroups, and then deletes its object."""
        _remove(pod.group)
        self._api.request("DELETE", pod.path, {"gracePeriodSeconds": 0})

    def _start_container(self, pod: RunningPod, name: str, command: Command | None) -> None:
        identity = secrets.token_hex(32)
        folder = CONTAINER_NAMES[self._runtime, self._driver].format(identity)
        if self._runtime == "cri-o":
            pod.group.child(folder.replace("crio-", "crio-conmon-"))
        pod.containers[name] = pod.group.child(folder)
        if command:
            pod.processes[name] = pod.containers[name].start(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        for by_name in pod.statuses.values():
            if name in by_name:
                by_name[name]["containerID"] = f"{self._runtime}://{identity}"

    def _child(self, parent: Cgroup, name: str) -> Cgroup:
        if self._driver == "cgroupfs":
            return parent.child(name)
        above = parent.folders["memory"].name
        prefix = above.removesuffix(".slice") + "-" if above.endswith(".slice") else ""
        return parent.child(f"{prefix}{name.replace('-', '_')}.slice")


def _set_least_weight(group: Cgroup) -> None:
    group.write(*(("cpu.weight", 1) if group.is_v2 else ("cpu.shares", 2)))


def _remove(group: Cgroup) -> None:
    def removed() -> bool:
        for pid in group.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for top in group.distinct_folders():
            for folder, _, _ in os.walk(top, topdown=False):
                with contextlib.suppress(OSError):
                    os.rmdir(folder)
        return not any(top.exists() for top in group.distinct_folders())

    wait_for("a cgroup to be removed", removed)
