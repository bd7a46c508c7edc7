"""The guest as a Kubernetes node: containerd and a real kubelet, joined to a control plane on the host.

with running_node("systemd") as node:
    print(node.cluster.kubectl("describe", "node").stdout)
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from lab.cluster.binaries import find
from lab.cluster.control_plane import SERVICE_ADDRESS, Cluster
from lab.guest.machine import Guest, GuestError
from lab.node import recipe
from lab.node.recipe import NODE_NAME, CgroupDriver
from lab.node.workloads import workload_archive
from lab.objects.api import Json
from lab.ports import reserve_port
from lab.waiting import wait_for

T = TypeVar("T")

NODE_PATH = f"/api/v1/nodes/{NODE_NAME}"
# An emulated kubelet on a busy machine can take minutes. Only a failure waits it out.
PATIENCE_SECONDS = 300.0


def eventually(what: str, probe: Callable[[], T | None], seconds: float = PATIENCE_SECONDS) -> T:
    """`wait_for`, at a pace that leaves the CPUs to the guest."""

    def paced() -> T | None:
        if not (result := probe()):
            time.sleep(0.5)
        return result

    return wait_for(what, paced, seconds)


@dataclass(frozen=True)
class Node:
    cluster: Cluster
    guest: Guest
    driver: CgroupDriver

    def import_image(self, archive: bytes) -> None:
        self.guest.write("/var/tmp/image.tar", archive)
        command = "ctr --namespace k8s.io images import /var/tmp/image.tar && rm /var/tmp/image.tar"
        self.guest.run(command, timeout=PATIENCE_SECONDS)

    def restart_kubelet(self) -> None:
        """Starts a new kubelet, and waits until it has reported the node Ready."""
        self.guest.run("systemctl stop kubelet")
        before = self._ready_condition().get("lastHeartbeatTime")
        self.guest.run("systemctl start kubelet")

        def has_reported() -> bool:
            if self.guest.run("systemctl is-active kubelet", check=False).returncode != 0:
                raise GuestError(f"the kubelet stopped:\n{self.journal('kubelet')}")
            ready = self._ready_condition()
            return ready.get("status") == "True" and ready["lastHeartbeatTime"] != before

        try:
            eventually("the node to be Ready", has_reported)
        except TimeoutError as error:
            raise GuestError(f"{error}:\n{self.journal('kubelet')}") from error

    def reconfigure_kubelet(self, **settings: object) -> None:
        """Restarts it without its managers' checkpoints, which would not fit the new settings."""
        self.guest.write(recipe.KUBELET_CONFIG, recipe.configuration(self.driver, **settings)[recipe.KUBELET_CONFIG])
        self.guest.run("systemctl stop kubelet && rm -f /var/lib/kubelet/*_manager_state")
        self.restart_kubelet()

    def journal(self, unit: str, lines: int = 60) -> str:
        return self.guest.run(f"journalctl --no-pager --output cat --lines {lines} --unit {unit}").stdout

    def logs(self, pod: Json) -> str:
        """What a pod's containers have printed. The kubelet has no port for `kubectl logs` to ask."""
        folder = "/var/log/pods/{namespace}_{name}_".format_map(pod["metadata"]) + _uid_on_node(pod)
        return self.guest.run(f"cut -d ' ' -f 4- {folder}/*/*.log", check=False).stdout

    def class_cgroup(self, qos_class: str) -> str:
        """The folder that holds the pods of a QoS class. That of `Guaranteed` holds the other two as well."""
        return self._cgroup(_class_names(qos_class))

    def pod_cgroup(self, pod: Json) -> str:
        return self._cgroup([*_class_names(pod["status"]["qosClass"]), f"pod{_uid_on_node(pod)}"])

    def container_cgroup(self, pod: Json, name: str) -> str:
        statuses = pod["status"]["containerStatuses"] + pod["status"].get("initContainerStatuses", [])
        identity = next(each["containerID"] for each in statuses if each["name"] == name).removeprefix("containerd://")
        leaf = f"cri-containerd-{identity}.scope" if self.driver == "systemd" else identity
        return f"{self.pod_cgroup(pod)}/{leaf}"

    def _cgroup(self, names: list[str]) -> str:
        if self.driver == "systemd":
            words = [name.replace("-", "_") for name in names]
            names = ["-".join(words[: depth + 1]) + ".slice" for depth in range(len(words))]
        return "/".join(["/sys/fs/cgroup", *names])

    def _ready_condition(self) -> Json:
        status, node = self.cluster.request("GET", NODE_PATH)
        conditions = node["status"]["conditions"] if status == 200 else []
        return next((each for each in conditions if each["type"] == "Ready"), {})


@contextmanager
def running_node(
    driver: CgroupDriver,
    *,
    cpus: int = 2,
    numa_nodes: int = 1,
    memory_mib: int = recipe.MEMORY_MIB,
    **kubelet_settings: object,
) -> Iterator[Node]:
    """A Ready node that has the workload image, in a cluster of its own. Leaving the block discards both."""
    with (
        Cluster(scheduler=True, controller_manager=True) as cluster,
        reserve_port() as webhook,
        Guest(
            cpus=cpus,
            memory_mib=memory_mib,
            numa_nodes=numa_nodes,
            kernel_args=["net.ifnames=0"],
            nic=recipe.nic(cluster.port, webhook.getsockname()[1]),
        ) as guest,
    ):
        cluster.webhook_ports.append(webhook.getsockname()[1])
        kubeconfig = cluster.write_kubeconfig(
            cluster.folder / "kubelet.kubeconfig",
            server=f"https://{SERVICE_ADDRESS}",
            certificate=cluster.client_certificate(f"system:node:{NODE_NAME}", ["system:nodes"]),
        )
        for path, text in {
            **recipe.configuration(driver, **kubelet_settings),
            recipe.KUBECONFIG: kubeconfig.read_text(),
        }.items():
            guest.write(path, text)
        guest.install(find("kubelet"))
        guest.run(f"set -e\n{recipe.NETWORK_SETUP}mkdir {recipe.STATIC_PODS}\nsystemctl start containerd")
        node = Node(cluster, guest, driver)
        node.import_image(workload_archive(guest.read_bytes("/usr/bin/busybox")))
        node.restart_kubelet()
        yield node


def _class_names(qos_class: str) -> list[str]:
    return ["kubepods"] if qos_class == "Guaranteed" else ["kubepods", qos_class.lower()]


def _uid_on_node(pod: Json) -> str:
    """The kubelet knows a static pod by a hash of its file, and not by its mirror's UID."""
    return str(pod["metadata"].get("annotations", {}).get("kubernetes.io/config.mirror", pod["metadata"]["uid"]))
