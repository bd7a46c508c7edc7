"""The kernel takes every cgroup value that `sublet plan` gives for the folders in tests/cases."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from lab.checkout import built
from lab.host.cgroups import scratch_cgroup

CASES = sorted((Path(__file__).parents[1] / "cases/koordinator").glob("*/input.yaml"))


def millicores(quantity):
    return int(str(quantity)[:-1]) if str(quantity).endswith("m") else round(float(quantity) * 1000)


def lay_out(scratch, objects):
    """The groups by target, with the quotas that a runtime gives them."""
    groups = {"qos/guaranteed": (root := scratch.child("kubepods"))}
    groups |= {f"qos/{name}": root.child(name) for name in ("burstable", "besteffort")}
    for pod in (each for each in objects if each and each["kind"] == "Pod"):
        name = "{namespace}/{name}".format_map(pod["metadata"])
        group = groups[f"pod/{name}"] = groups[f"qos/{pod['status']['qosClass'].lower()}"].child(name.replace("/", "_"))
        limits = {
            each["name"]: each.get("resources", {}).get("limits", {}).get("cpu") for each in pod["spec"]["containers"]
        }
        if all(limits.values()):
            group.limit_cpu(100 * sum(map(millicores, limits.values())))
        for member, limit in limits.items():
            groups[f"container/{name}/{member}"] = group.child(member)
            if limit:
                groups[f"container/{name}/{member}"].limit_cpu(100 * millicores(limit))
    return groups


@pytest.mark.cgroup_v2
def test_the_kernel_takes_each_write():
    files = set()
    with scratch_cgroup() as scratch:
        for case in CASES:
            groups = lay_out(scratch.child(case.parent.name), yaml.load_all(case.read_text(), yaml.CSafeLoader))
            command = [built("sublet"), "plan", "-f", case, "-o", "json", f"--cgroup-version={1 + scratch.is_v2}"]
            for write in json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["writes"]:
                if write["target"] == "node":  # A sysctl, which is not this test's to write.
                    continue
                groups[write["target"]].write(write["file"], write["value"])
                assert groups[write["target"]].read(write["file"]).split()[0] == write["value"], (case, write)
                files.add(write["file"])
    assert files >= ({"cpu.max.burst", "memory.min", "memory.high"} if scratch.is_v2 else {"cpu.cfs_burst_us"})
