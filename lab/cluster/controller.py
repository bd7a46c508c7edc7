"""The real controller on this machine, with the rights that the Helm chart gives it and no others."""

import contextlib
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from lab.checkout import built
from lab.cluster.control_plane import Cluster
from lab.host.daemon import DIE_WITH_PARENT, Daemon
from lab.host.endpoint import Endpoint
from lab.objects.api import NAMESPACE
from lab.ports import LOOPBACK, reserve_port
from lab.waiting import wait_for

NAME = "sublet-controller"
LEASE = f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/{NAME}"


class Controller(Daemon, Endpoint):
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path, port: int, webhook_port: int) -> None:
        super().__init__(log)
        self._adopt(process)
        self.port, self.webhook_port = port, webhook_port

    def is_leading(self) -> bool:
        return self.metrics()["sublet_controller_leading"] == 1

    def await_calm(self) -> None:
        """Until it lists no problem, so any certificate of its own is made and registered."""
        wait_for("no problems", lambda: self.page("/readyz") == (200, "ok\n"), seen=lambda: self.page("/readyz")[1])


@contextlib.contextmanager
def running_controller(
    cluster: Cluster,
    *flags: str | Path,
    webhook: bool = True,
    server: str | None = None,
    most_open_files: int | None = None,
    before_ready: Callable[[Controller], None] = lambda _: None,
) -> Iterator[Controller]:
    """A ready one. As behind a Service, it gets its share of the API server's connections from then on."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sublet-")))
        port, webhook_port = (stack.enter_context(reserve_port()).getsockname()[1] for _ in range(2))
        kubeconfig = cluster.write_kubeconfig(
            folder / "kubeconfig", server=server, token=cluster.token(NAMESPACE, NAME)
        )
        command = [built("sublet"), "controller", f"--kubeconfig={kubeconfig}", f"--listen={LOOPBACK}:{port}", *flags]
        if webhook:
            command.append(f"--webhook-listen={LOOPBACK}:{webhook_port}")
        if most_open_files:
            command = ["prlimit", f"--nofile={most_open_files}", *command]
        log = stack.enter_context((folder / "log").open("wb"))
        process = subprocess.Popen([*DIE_WITH_PARENT, *command], stdout=log, stderr=log)
        controller = Controller(process, folder / "log", port, webhook_port)
        stack.callback(controller.close)
        before_ready(controller)
        try:
            controller.await_ready()
        except OSError as error:
            raise RuntimeError(f"the controller did not start:\n{controller.log()}") from error
        if webhook:
            cluster.webhook_ports.append(webhook_port)
            stack.callback(cluster.webhook_ports.remove, webhook_port)
        yield controller
