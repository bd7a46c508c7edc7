"""A process under measurement, however it was placed in its cgroup."""

import os
import select
import subprocess
from collections.abc import Callable

from lab.host.cgroups import Command, cgroup_of
from lab.waiting import PATIENCE_SECONDS

# Starts a command with all three of its streams on pipes.
Launcher = Callable[[Command], "subprocess.Popen[str]"]

REPORT_PID_AND_WAIT = 'echo $$ && read -r _ && exec "$@"'


class WorkloadError(RuntimeError):
    """A workload ended or fell silent while we were waiting for it."""


class Workload:
    """Waits in its cgroup until `release`, so that the cost of placing it stays out of what is measured."""

    def __init__(self, name: str, launch: Launcher, command: Command) -> None:
        self.name = name
        self.process = launch(["sh", "-c", REPORT_PID_AND_WAIT, "sh", *command])
        self._unread = b""
        self.pid = int(self.read_line())
        self.cgroup = cgroup_of(self.pid)

    def release(self) -> None:
        assert self.process.stdin
        print(file=self.process.stdin, flush=True)

    def read_line(self, seconds: float = PATIENCE_SECONDS) -> str:
        assert self.process.stdout
        while b"\n" not in self._unread:
            if not select.select([self.process.stdout], [], [], seconds)[0]:
                raise WorkloadError(f"{self.name} printed nothing for {seconds:g} s")
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            if not chunk:
                raise WorkloadError(f"{self.name} ended early: {self.last_words()}")
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode()

    def last_words(self) -> str:
        """Waits for the workload to end, and returns its stderr."""
        assert self.process.stderr
        self.process.wait(PATIENCE_SECONDS)
        return str(self.process.stderr.read()).strip()

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None
