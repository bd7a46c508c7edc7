"""Lets code in a guest use a control plane on the host, which would be too slow under emulation."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from lab.cluster.agent import install_chart
from lab.cluster.api_client import ApiClient
from lab.cluster.control_plane import SERVICE_ADDRESS, Cluster
from lab.cluster.fault_proxy import FaultProxy
from lab.guest.machine import Guest
from lab.node.recipe import NODE_ADDRESS, nic

CREDENTIALS = Path("/run/lab-cluster.json")


class HostsCluster(Cluster):
    """As the guest sees it, through a relay on its own loopback. It has no audit log, and cannot be restarted."""

    def __enter__(self) -> Self:
        credentials = json.loads(CREDENTIALS.read_text())
        self._cleanup = ExitStack()
        self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sublet-cluster-")))
        self.port = self._cleanup.enter_context(FaultProxy(443, SERVICE_ADDRESS)).port
        self.url = f"https://127.0.0.1:{self.port}"
        self.ca_file = self.folder / "ca.crt"
        self.ca_file.write_text(credentials["authority"])
        self.admin_token: str = credentials["token"]
        ApiClient.__init__(self, self.port, self.ca_file, self.admin_token)
        self._cleanup.callback(self.disconnect)
        return self

    def start(self) -> None:
        """It is always running."""

    def audit(self) -> list[dict[str, object]]:
        raise RuntimeError("the audit log is on the host")


@contextmanager
def cluster_with_chart(*, scheduler: bool = False) -> Iterator[Cluster]:
    """The host's if this is such a guest, and otherwise a new one."""
    with HostsCluster() if CREDENTIALS.exists() else Cluster(scheduler=scheduler) as cluster:
        if not isinstance(cluster, HostsCluster):
            install_chart(cluster)
        yield cluster


def introduce(guest: Guest, cluster: Cluster) -> None:
    """Gives the guest what HostsCluster needs."""
    guest.write(str(CREDENTIALS), json.dumps(cluster.admin_credentials()), 0o600)


@contextmanager
def guest_with_cluster(*, counts_instructions: bool = False) -> Iterator[Guest]:
    with (
        cluster_with_chart() as cluster,
        Guest(
            cpus=1 if counts_instructions else 2,
            kernel_args=["net.ifnames=0"],
            nic=nic(cluster.port),
            counts_instructions=counts_instructions,
        ) as guest,
    ):
        guest.run(f"busybox ip address add {NODE_ADDRESS}/16 dev eth0 && busybox ip link set eth0 up")
        introduce(guest, cluster)
        yield guest
