"""Reads the node's cgroups without any of the agent's code."""

import json
import shlex
from contextlib import contextmanager, suppress

from lab.node.machine import eventually

SETTINGS = """
import json, os, sys
names = ("cpu.idle cpu.max cpu.max.burst cpu.weight cpuset.cpus cgroup.freeze cgroup.subtree_control "
         "memory.high memory.low memory.max memory.min memory.oom.group memory.swap.max").split()
groups = {}
for folder, _, files in os.walk(sys.argv[1]):
    try:
        marks = {name: os.getxattr(folder, name).decode() for name in os.listxattr(folder) if "sublet" in name}
        groups[folder] = {name: open(f"{folder}/{name}").read().strip() for name in names if name in files} | marks
    except OSError:
        pass  # it has just been removed
print(json.dumps(groups))
"""

RECORDER = """
import sys, time
files, seen = [open(path) for path in sys.argv[1:]], set()
while True:
    for file in files:
        file.seek(0)
        if (line := f"{file.name} {file.read().strip()}") not in seen:
            seen.add(line)
            print(line, flush=True)
    time.sleep(0.1)
"""
UNIT_PROPERTIES = "Id,CPUQuotaPerSecUSec,CPUWeight,MemoryHigh,MemoryLow,MemoryMax,MemoryMin"


def settings(node, top):
    """For each cgroup from `top` down: what its writable files hold, sublet's marks, and what systemd would write."""
    groups = json.loads(node.guest.run(shlex.join(["python3", "-I", "-S", "-c", SETTINGS, top])).stdout)
    if node.driver == "systemd":
        units = {folder.rpartition("/")[2]: values for folder, values in groups.items()}
        shown = node.guest.run(f"systemctl show --property {UNIT_PROPERTIES} {shlex.join(units)}").stdout
        for block in shown.strip().split("\n\n"):
            properties = dict(line.split("=", 1) for line in block.splitlines())
            units[properties.pop("Id")].update(properties)
    return groups


def read_all(node, paths):
    return {path: node.guest.read(path).strip() for path in paths}


def assert_becomes(what, read, wanted):
    """Waits for `read` to give `wanted`, and fails with the difference."""
    with suppress(TimeoutError):
        eventually(what, lambda: read() == wanted, seconds=150)
        return
    assert read() == wanted, what


def assert_files_become(node, wanted):
    assert_becomes("the cgroup files", lambda: read_all(node, wanted), wanted)


@contextmanager
def recording(node, paths):
    """Gives a dict that, after the block, has for each file every value that ten looks a second saw in it."""
    log = "/run/recording"
    command = shlex.join(["python3", "-I", "-S", "-c", RECORDER, *paths])
    recorder = node.guest.run(f": >{log}; {command} >>{log} & echo $!").stdout.strip()
    seen = {path: set() for path in paths}
    try:
        eventually("the recorder to start", lambda: node.guest.read(log).count("\n") >= len(seen))
        yield seen
    finally:
        stopped = node.guest.run(f"kill {recorder}", check=False)
    assert stopped.returncode == 0, "the recorder ended early, as it does when a cgroup is removed"
    for line in node.guest.read(log).splitlines():
        path, value = line.split(" ", 1)
        seen[path].add(value)


def await_kubelet_update(node):
    """Returns once the kubelet has rewritten both class groups, as it does each minute."""
    canaries = [f"{node.class_cgroup(name)}/cpu.weight" for name in ("Burstable", "BestEffort")]
    for canary in canaries:
        node.guest.write(canary, "9999")
    eventually("the kubelet's update", lambda: "9999" not in read_all(node, canaries).values())


def kernel_kills(node):
    return next(line for line in node.guest.read("/proc/vmstat").splitlines() if line.startswith("oom_kill "))
