"""Batch's limits on a disk. The guest runs these again on cgroup v2, and there judges them by their effect."""

import os
from pathlib import Path

import pytest

from lab.waiting import wait_for
from tests.api.agent.rig import lent


def some_disk():
    name = next(name for name in sorted(os.listdir("/sys/block")) if Path(f"/sys/block/{name}/device").exists())
    return f"/dev/{name}", Path(f"/sys/block/{name}/dev").read_text().strip()


def disk_limits(group):
    """Bytes read and writes, in a second."""
    if not group.is_v2:
        lines = (group.read(f"blkio.throttle.{name}_device").split() for name in ("read_bps", "write_iops"))
        return [int(line[1]) if line else None for line in lines]
    values = dict(word.split("=") for word in group.read("io.max").split()[1:])
    return [None if values.get(key, "max") == "max" else int(values[key]) for key in ("rbps", "wiops")]


@pytest.mark.cgroup_v2
def test_limits_are_set_repaired_and_restored_and_what_cannot_be_is_said(node):
    path, number = some_disk()
    group = node.kubelet.groups["BestEffort"]
    burstable = node.launch("job", {**lent(cpu=100), "requests": {"cpu": "10m", **lent(cpu=100)["requests"]}})
    # On cgroup v1 a limit holds only the very group that it is written to.
    own = burstable.group if group.is_v2 else burstable.containers["main"]
    rules = [{"device": path, "readBytes": "50Mi", "writeOperations": 500}, {"device": "/dev/absent", "weight": 5}]
    node.apply(io={"batch": rules})
    wanted = [50 << 20, 500]
    wait_for("the limits", lambda: disk_limits(group) == disk_limits(own) == wanted)
    node.await_setting("Unsupported", "this node has no disk /dev/absent")

    group.write(
        *(("io.max", f"{number} rbps=max") if group.is_v2 else ("blkio.throttle.read_bps_device", f"{number} 0"))
    )
    wait_for("the repair", lambda: disk_limits(group) == wanted)
    node.kill()
    assert node.restore().returncode == 0
    assert disk_limits(group) == disk_limits(own) == [None, None]
