"""Scratch cgroups beneath the one that this process is in, on cgroup v1, hybrid and v2.

    with scratch_cgroup() as scratch:
        batch = scratch.child("batch")
        batch.write("cpu.idle", 1)
        batch.start(["sleep", "60"])

A janitor process ends what is in the subtree and removes it once this process lets go of a pipe, so that happens
after `kill -9` too. The janitor is this file, run as a program.
"""

import errno
import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

Command = Sequence[str | Path]
Stream = int | IO[str] | None

MIB = 1 << 20
V1_CONTROLLERS = ("cpu", "cpuacct", "memory")
V2_CONTROLLERS = ("cpu", "memory")
# Wherever the machine has them. By hierarchy, their names on v2.
OPTIONAL_CONTROLLERS = {"blkio": "io", "pids": "pids"}
CPUSET = "cpuset"  # Only for the groups that ask for it.
SCRATCH_PREFIX = "lab_scratch_"
# On v2 a cgroup that hands out controllers may hold no process, so those in ours wait in this leaf.
HARNESS_LEAF = "lab_harness"
# Generous, because an emulated guest takes long to free a large process.
REMOVAL_SECONDS = 60
# The shell joins and then becomes the command, which thus never runs outside. A preexec_fn is unsafe beside threads.
JOIN_AND_EXEC = 'while [ "$1" != -- ]; do echo $$ > "$1" || exit 125; shift; done; shift; exec "$@"'


class CgroupsUnavailableError(RuntimeError):
    """This process may not make cgroups here. The message says what it lacks."""


class Cgroup:
    """One group, in every hierarchy. `folders` has the keys of a pod's `cgroups` in `sublet status`."""

    def __init__(self, folders: Mapping[str, str | Path]) -> None:
        self.folders = {hierarchy: Path(folder) for hierarchy, folder in folders.items() if folder}
        self._started: list[subprocess.Popen[str]] = []

    @property
    def is_v2(self) -> bool:
        """Whether the controllers are in the unified hierarchy. On a hybrid machine they are not."""
        return self.folders.get("memory") == self.folders.get("unified")

    def distinct_folders(self) -> list[Path]:
        return sorted(set(self.folders.values()))

    def descendant(self, name: str) -> "Cgroup":
        """The group at that relative path, whether or not it exists."""
        group = Cgroup({hierarchy: folder / name for hierarchy, folder in self.folders.items()})
        group._started = self._started
        return group

    def child(self, name: str) -> "Cgroup":
        """Makes a child. On v2 a group has either children or processes."""
        if self.is_v2:
            self._switch_controllers("+")
        group = self.descendant(name)
        for folder in group.distinct_folders():
            folder.mkdir()
        if CPUSET in self.folders and not self.is_v2:  # A new group has neither, and would refuse a process.
            for file in ("cpuset.cpus", "cpuset.mems"):
                group.write(file, self.read(file))
        return group

    def path(self, file: str) -> Path:
        controller = file.partition(".")[0]
        in_unified = file.endswith(".pressure") or controller not in self.folders
        return self.folders["unified" if in_unified else controller] / file

    def read(self, file: str) -> str:
        return self.path(file).read_text().strip()

    def write(self, file: str, value: str | int) -> None:
        self.path(file).write_text(str(value))

    def counter(self, file: str, key: str) -> int:
        return counter_in(self.read(file), key)

    def start(
        self, command: Command, *, stdin: Stream = subprocess.DEVNULL, stdout: Stream = None, stderr: Stream = None
    ) -> "subprocess.Popen[str]":
        """Starts a command in this group, with text streams, in its own process group and so out of Ctrl-C's reach."""
        memberships = [folder / "cgroup.procs" for folder in self.distinct_folders()]
        process = subprocess.Popen(
            ["sh", "-c", JOIN_AND_EXEC, "sh", *memberships, "--", *command],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            text=True,
            process_group=0,
        )
        self._started.append(process)
        return process

    def cpu_quota(self) -> int | None:
        """In microseconds a period."""
        quota = self.read("cpu.max" if self.is_v2 else "cpu.cfs_quota_us").split()[0]
        return None if quota in ("max", "-1") else int(quota)

    def limit_cpu(self, quota: int | None) -> None:
        file, unlimited = ("cpu.max", "max") if self.is_v2 else ("cpu.cfs_quota_us", "-1")
        self.write(file, unlimited if quota is None else quota)

    def limit_memory(self, limit: int) -> None:
        self.write("memory.max" if self.is_v2 else "memory.limit_in_bytes", limit)

    def pids(self) -> set[int]:
        """The processes here and in every descendant."""
        return {pid for folder in self.distinct_folders() for pid in _pids_beneath(folder)}

    def cpu_seconds(self) -> float:
        """CPU time used here and in every descendant."""
        if self.is_v2:
            return self.counter("cpu.stat", "usage_usec") / 1e6
        return int(self.read("cpuacct.usage")) / 1e9

    def memory_bytes(self) -> int:
        return int(self.read("memory.current" if self.is_v2 else "memory.usage_in_bytes"))

    def major_faults(self) -> int:
        return self.counter("memory.stat", "pgmajfault" if self.is_v2 else "total_pgmajfault")

    def peak_memory_bytes(self) -> int:
        return int(self.read("memory.peak" if self.is_v2 else "memory.max_usage_in_bytes"))

    def _switch_controllers(self, sign: str) -> None:
        optional = set(OPTIONAL_CONTROLLERS.values()) & set(self.read("cgroup.controllers").split())
        controllers = [*V2_CONTROLLERS, *optional, *[CPUSET] * (CPUSET in self.folders)]
        self.write("cgroup.subtree_control", " ".join(sign + controller for controller in controllers))

    def _reap(self) -> None:
        for process in self._started:
            process.kill()  # It has normally ended with the group, but may not have joined yet.
            process.wait()
            for stream in (process.stdin, process.stdout, process.stderr):
                if stream:
                    with suppress(BrokenPipeError):
                        stream.close()


def counter_in(text: str, key: str) -> int:
    """From a file with a key and a number on each line, such as memory.stat."""
    return int(dict(line.split() for line in text.splitlines())[key])


def kernel_oom_kills() -> int:
    """OOM kills on this machine since boot. A v1 cgroup's own count would vanish with the victim's cgroup."""
    return counter_in(Path("/proc/vmstat").read_text(), "oom_kill")


def cgroup_of(pid: int, *, cpuset: bool = False) -> Cgroup:
    """The cgroup that a process is in."""
    controllers_wanted = [*V1_CONTROLLERS, *[CPUSET] * cpuset]
    paths: dict[str, str] = {}
    for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines():  # 4:cpu,cpuacct:/user.slice
        _, controllers, path = line.split(":", 2)
        paths |= dict.fromkeys((controllers or "unified").split(","), path)
    folders = {
        hierarchy: mount_point / Path(paths[hierarchy]).relative_to(root)
        for hierarchy, root, mount_point in _mounts([*controllers_wanted, *OPTIONAL_CONTROLLERS])
        if hierarchy in paths and Path(paths[hierarchy]).is_relative_to(root)
    }
    if set(folders) == {"unified"}:
        folders |= dict.fromkeys([*controllers_wanted, *OPTIONAL_CONTROLLERS], folders["unified"])
    if missing := [controller for controller in controllers_wanted if controller not in folders]:
        raise CgroupsUnavailableError(f"no cgroup hierarchy is mounted for {', '.join(missing)}")
    return Cgroup(folders)


@contextmanager
def scratch_cgroup(*, cpuset: bool = False) -> Iterator[Cgroup]:
    """A new cgroup beneath this process's own. Leaving the block ends every process in it and removes it."""
    with ExitStack() as stack:
        parent = cgroup_of(os.getpid(), cpuset=cpuset)
        if parent.is_v2 and parent.folders["unified"].name == HARNESS_LEAF:
            parent = Cgroup(dict.fromkeys(parent.folders, parent.folders["unified"].parent))
        for folder in parent.distinct_folders():
            if not os.access(folder, os.W_OK):
                raise CgroupsUnavailableError(f"{folder} is not writable: run as root, or in a delegated v2 cgroup")
        if parent.is_v2:
            stack.enter_context(_vacated(parent))
        name = SCRATCH_PREFIX + secrets.token_hex(4)
        stack.callback(parent._reap)
        stack.enter_context(_janitor(parent.descendant(name).distinct_folders()))
        yield parent.child(name)


def _mounts(controllers: Sequence[str]) -> Iterator[tuple[str, str, Path]]:
    """Each hierarchy that we use, with the cgroup at the root of its mount and the mount point."""
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        # 35 26 0:30 / /sys/fs/cgroup/cpu,cpuacct rw,relatime shared:9 - cgroup cgroup rw,cpu,cpuacct
        mount, _, filesystem = line.partition(" - ")
        root, mount_point = mount.split()[3:5]
        kind, *_, options = filesystem.split()
        if kind == "cgroup2":
            yield "unified", root, Path(mount_point)
        elif kind == "cgroup":
            yield from ((option, root, Path(mount_point)) for option in options.split(",") if option in controllers)


def _pids_beneath(top: Path) -> set[int]:
    pids: set[int] = set()
    for folder, _, _ in os.walk(top):
        with suppress(OSError):  # The agent may remove a group while we walk.
            pids.update(map(int, Path(folder, "cgroup.procs").read_text().split()))
    return pids - {0}  # A process in another PID namespace is listed as 0, which to kill(2) means our own group.


def _is_ours_to_arrange(folder: Path) -> bool:
    """Whether systemd delegated it, it is the root of a container, or this process is alone in it."""
    delegated = not {"trusted.delegate", "user.delegate"}.isdisjoint(os.listxattr(folder))
    return delegated or folder.is_mount() or _pids_beneath(folder) == {os.getpid()}


def _move_processes(source: Path, destination: Path) -> None:
    while pids := (source / "cgroup.procs").read_text().split():
        for pid in pids:
            with suppress(ProcessLookupError):
                (destination / "cgroup.procs").write_text(pid)


@contextmanager
def _vacated(group: Cgroup) -> Iterator[None]:
    """Keeps a v2 group's processes in a leaf for as long as any scratch group is beside that leaf."""
    folder = group.folders["unified"]
    leaf = folder / HARNESS_LEAF
    is_machine_root = not (folder / "cgroup.type").exists()  # Only that may have both processes and children.
    if is_machine_root:
        yield
        return
    has_controllers = set(V2_CONTROLLERS) <= set(group.read("cgroup.controllers").split())
    if not has_controllers or not (leaf.exists() or _is_ours_to_arrange(folder)):
        raise CgroupsUnavailableError(
            f"{folder} is not delegated with the cpu and memory controllers: use `systemd-run --scope -p Delegate=yes`"
        )
    try:
        leaf.mkdir(exist_ok=True)
        _move_processes(folder, leaf)
        yield
    finally:
        if not any(folder.glob(f"{SCRATCH_PREFIX}*")):
            group._switch_controllers("-")
            _move_processes(leaf, folder)
            _remove_when_empty(leaf)


@contextmanager
def _janitor(folders: Sequence[Path]) -> Iterator[None]:
    command: Command = [sys.executable, "-I", "-S", __file__, *folders]
    janitor = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    try:
        yield
    finally:
        janitor.communicate()
        if janitor.returncode != 0:
            raise RuntimeError(f"could not remove {folders[0]}")


def _remove_when_empty(top: Path, *, kill: bool = False) -> None:
    deadline = time.monotonic() + REMOVAL_SECONDS
    while top.exists():
        for pid in _pids_beneath(top) if kill else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        try:
            for folder, _, _ in os.walk(top, topdown=False):
                Path(folder).rmdir()
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.ENOENT) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


if __name__ == "__main__":
    sys.stdin.read()
    for argument in sys.argv[1:]:
        _remove_when_empty(Path(argument), kill=True)
