"""What the host tests share. They pass on cgroup v1, hybrid and v2 alike."""

import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from lab.checkout import built
from lab.host.agent import Agent
from lab.host.cgroups import Cgroup
from lab.objects.api import qos_policy
from lab.waiting import wait_for

SLEEP = ["sh", "-c", "echo started; exec sleep 1d"]


class Rig(Agent):
    def __init__(self, scratch, folder):
        super().__init__(scratch, folder)
        self.folder = folder
        self.policy = folder / "policy.yaml"

    def write_policy(self, name="test", **spec):
        draft = self.policy.with_suffix(".new")
        draft.write_text(json.dumps(qos_policy(name, **spec), indent=1))
        draft.rename(self.policy)

    def start_with(self, *flags, **spec):
        self.write_policy(**spec)
        self.flags = ["--policy", self.policy, *flags]
        self.start()

    def launch(self, workload_class, name, command=SLEEP, **options):
        """Runs a command, waits for its first line, and gives the process and its cgroup."""
        process = self.run(workload_class, command, name=name, **options)
        assert process.stdout.readline(), process.stderr.read()
        return process, Cgroup(self.await_pod(name)["cgroups"])

    def hog(self, workload_class, name, mebibytes, *flags):
        return self.launch(workload_class, name, grow(mebibytes, *flags))

    def foreign_group(self, name):
        """A cgroup that the agent did not make, with a process in it, and the path by which a policy names it."""
        if self.scratch.is_v2:
            group = self.scratch.child(name)
            path = "/" + str(group.folders["unified"].relative_to("/sys/fs/cgroup"))
        else:
            group, path = self.cgroup.child(name), name  # Each v1 hierarchy has its own absolute path.
        return group, path, group.start(["sleep", "1d"])

    def own_groups(self):
        return sorted(path for folder in self.cgroup.distinct_folders() for path in folder.glob("sublet*/**/"))

    def query(self, sql, *parameters):
        with closing(sqlite3.connect(self.state_dir / "journal.db", timeout=60)) as journal, journal:
            return journal.execute(sql, parameters).fetchall()

    def load_journal(self, dump):
        with closing(sqlite3.connect(self.state_dir / "journal.db")) as journal:
            journal.executescript(dump)

    def actions(self, action):
        return [entry for entry in self.status()["recent"] if entry["action"] == action]

    def await_rounds(self):
        """Returns once the agent has decided on the state as it is now: it does so before a command may start."""
        assert self.run("service", ["true"]).wait() == 0

    def pause_when(self, what, probe):
        """Leaves the agent stopped at a moment when `probe` holds."""

        def caught():
            self.process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WNOWAIT)
            return probe() or self.process.send_signal(signal.SIGCONT)

        wait_for(what, caught)


def preload_faults(rig):
    """Gives the folder whose files turn on the faults of tests/probe/fault_shim.cpp, for all of the rig's commands."""
    folder = rig.folder / "faults"
    folder.mkdir()
    shim = shutil.copy(built("fault-shim.so"), rig.folder)  # Without capabilities, root cannot read a user's checkout.
    variables = [f"LD_PRELOAD={shim}", f"FAULTS={folder}", "ASAN_OPTIONS=verify_asan_link_order=0"]
    rig.wrapper = [*rig.wrapper, "env", *variables]
    return folder


def weight_file(group):
    return "cpu.weight" if group.is_v2 else "cpu.shares"


def quota(group):
    return group.cpu_quota()


def burst_file(group):
    return "cpu.max.burst" if group.is_v2 else "cpu.cfs_burst_us"


def burst(group):
    return int(group.read(burst_file(group)))


def memory_limit(group):
    text = group.read("memory.max" if group.is_v2 else "memory.limit_in_bytes")
    return None if text == "max" or int(text) >= 1 << 62 else int(text)


def cpu_seconds(group):
    return int(group.read("cpu.stat").split()[1]) / 1e6 if group.is_v2 else int(group.read("cpuacct.usage")) / 1e9


def knobs(group):
    """Every value that the agent could have changed."""
    swap = "memory.swap.max" if group.is_v2 else "memory.memsw.limit_in_bytes"
    optional = {file: group.read(file) for file in ("memory.high", swap) if group.path(file).exists()}
    fixed = {"idle": group.read("cpu.idle"), "weight": group.read(weight_file(group))}
    marks = [name for folder in group.distinct_folders() for name in os.listxattr(folder) if "sublet" in name]
    return {**fixed, "marks": marks, "quota": quota(group), "memory": memory_limit(group), **optional}


def parent(group):
    return Cgroup({hierarchy: folder.parent for hierarchy, folder in group.folders.items()})


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def await_idle(group, value="1"):
    wait_for(f"cpu.idle to be {value}", lambda: group.read("cpu.idle") == value)


def spin(threads_per_cpu):
    return [built("bench/sublet-spin"), "--threads", str(threads_per_cpu * os.cpu_count())]


def grow(mebibytes, *flags, rate=200):
    """Slowly enough that the pools in these tests are never half a second from full, even after a stall."""
    return [built("bench/sublet-grow"), "--to", str(mebibytes), "--rate", str(rate), "--steady", *flags]
