"""A descheduler under measurement, sublet's or the Kubernetes project's."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from bench.process_cost import cpu_seconds, memory_mib
from lab.cluster.control_plane import Cluster
from lab.host.daemon import DIE_WITH_PARENT
from lab.objects.api import Json
from lab.waiting import wait_for

CYCLE_END = re.compile(r"^.*(?:Number of evictions/requests|cycle ended).*\n", re.MULTILINE)
LONGEST_CYCLE_SECONDS = 600


class Process:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self._process, self._log = process, log

    def cycles(self) -> list[str]:
        """What it logged in each cycle that has ended."""
        if self._process.poll() is not None:
            raise RuntimeError(f"the descheduler ended: {self._log.read_text()[-2000:]}")
        log = self._log.read_text()
        ends = [end.end() for end in CYCLE_END.finditer(log)]
        return [log[start:end] for start, end in pairwise([0, *ends])]

    def await_cycles(self, count: int) -> list[str]:
        wait_for(f"cycle {count}", lambda: len(self.cycles()) >= count, LONGEST_CYCLE_SECONDS)
        return self.cycles()

    def cpu_seconds(self) -> float:
        return cpu_seconds(self._process.pid)

    def peak_mib(self) -> float:
        return memory_mib(self._process.pid, "VmHWM")


@contextmanager
def descheduler(program: Sequence[str | Path], cluster: Cluster, policy: Json, *flags: str) -> Iterator[Process]:
    """It serves nothing, and talks only to `cluster`."""
    with tempfile.TemporaryDirectory(prefix="sublet-") as folder, Path(folder, "log").open("wb") as log:
        Path(folder, "policy.yaml").write_text(json.dumps(policy))
        given = ["--policy-config-file=policy.yaml", f"--client-connection-kubeconfig={cluster.kubeconfig}"]
        command = [*DIE_WITH_PARENT, *program, *given, "--secure-port=0", "-v=1", *flags]
        with subprocess.Popen(command, cwd=folder, env={"PATH": os.environ["PATH"]}, stdout=log, stderr=log) as process:
            try:
                yield Process(process, Path(log.name))
            finally:
                process.kill()
