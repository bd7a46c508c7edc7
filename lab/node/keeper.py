"""Keeps a node running, so that tests can be run again without a boot.

python3 -m lab.node.keeper keep /tmp/node systemd &    # or cgroupfs. It prints a line when the node is Ready
SUBLET_NODE=/tmp/node python3 -m pytest tests/node     # packs and imports build/sublet anew each time
python3 -m lab.node.keeper run /tmp/node 'journalctl -u kubelet | tail'
kubectl --kubeconfig /tmp/node/kubeconfig get pods -A
"""

import os
import signal
import sys
from multiprocessing.managers import BaseManager
from pathlib import Path
from typing import Any

from lab.node.machine import Node, running_node
from lab.node.recipe import DRIVERS, CgroupDriver


class _Keeper(BaseManager):
    def __init__(self, folder: Path) -> None:
        # The folder's mode keeps others out, so the key need not be a secret.
        super().__init__(str(folder / "socket"), authkey=b"lab")


def kept_driver(folder: Path) -> CgroupDriver:
    return DRIVERS[DRIVERS.index((folder / "driver").read_text())]


def kept_node(folder: Path) -> Node:
    """The node that `keep` serves. Its cluster and guest are proxies, which have methods but no other members."""
    _Keeper.register("cluster")
    _Keeper.register("guest")
    keeper: Any = _Keeper(folder)
    keeper.connect()
    return Node(keeper.cluster(), keeper.guest(), kept_driver(folder))


def keep(folder: Path, driver: CgroupDriver) -> None:
    """Serves a node through a new folder until it is interrupted."""
    folder.mkdir(0o700)
    try:
        with running_node(driver) as node:
            (folder / "driver").write_text(driver)
            node.cluster.write_kubeconfig(folder / "kubeconfig")
            _Keeper.register("cluster", lambda: node.cluster)
            _Keeper.register("guest", lambda: node.guest)
            server = _Keeper(folder).get_server()
            print(f"The node is Ready. To end it: kill {os.getpid()}", flush=True)
            server.serve_forever()
    finally:
        for name in ("driver", "kubeconfig", "socket"):
            (folder / name).unlink(missing_ok=True)
        folder.rmdir()


def main() -> int:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, to remove the folders
    match sys.argv[1:]:
        case ["keep", folder, driver] if driver in DRIVERS:
            keep(Path(folder), DRIVERS[DRIVERS.index(driver)])
            return 0
        case ["run", folder, command]:
            result = kept_node(Path(folder)).guest.run(command, check=False)
            print(result.stderr, end="", file=sys.stderr)
            print(result.stdout, end="")
            return result.returncode
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main())
