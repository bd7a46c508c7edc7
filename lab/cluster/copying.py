"""A large cluster in little time: copies of one node and its pods, put straight into etcd."""

import base64
import re
import uuid
from collections.abc import Sequence

from lab.cluster.control_plane import Cluster

WRITES_IN_A_TRANSACTION = 128
FIRST = "node-00000"  # Every node's name is as long, so that one can replace another in a stored object.


class CopyingCluster(Cluster):
    def stored_for_first_node(self) -> dict[bytes, bytes]:
        """Its Node, which comes first, its pods and any report, as etcd has them."""
        stored: dict[bytes, bytes] = {}
        for folder in (b"/registry/minions", b"/registry/pods", b"/registry/sublet.io/nodereports"):
            found = self._ask_etcd("kv/range", {"key": encoded(folder + b"/"), "range_end": encoded(folder + b"0")})
            stored |= {base64.b64decode(each["key"]): base64.b64decode(each["value"]) for each in found.get("kvs", [])}
        return stored

    def store(self, objects: Sequence[tuple[bytes, bytes]]) -> None:
        for start in range(0, len(objects), WRITES_IN_A_TRANSACTION):
            some = objects[start : start + WRITES_IN_A_TRANSACTION]
            puts = [{"requestPut": {"key": encoded(key), "value": encoded(value)}} for key, value in some]
            self._ask_etcd("kv/txn", {"success": puts})


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def copy_node(cluster: CopyingCluster, stored: dict[bytes, bytes], uids: Sequence[str], node: str) -> None:
    any_uid = re.compile("|".join(uids).encode())

    def renamed(data: bytes) -> bytes:
        return any_uid.sub(lambda _: str(uuid.uuid4()).encode(), data.replace(FIRST.encode(), node.encode()))

    cluster.store([(renamed(key), renamed(value)) for key, value in stored.items()])
