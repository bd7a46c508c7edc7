"""The kinds of batch work that run beside a service."""

import base64
import os
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.files import drop_cache, write_noise
from bench.placements import CPUS, POOL_MIB
from bench.workload import Launcher, Workload, WorkloadError
from lab.checkout import built
from lab.host.cgroups import Command

BATCH_KINDS = ("arithmetic", "stream", "fork", "scan", "write")
# Real programs, on which nothing in sublet was tuned. Their unit is a millisecond of CPU time.
UNTUNED_KINDS = ("sort", "tar")
DISK_KINDS = ("scan", "write", *UNTUNED_KINDS)
BATCH_THREADS = 2 * len(CPUS)
FILE_MIB = 3 * POOL_MIB
SORTED_MIB = 1024
ARCHIVED_FILES, ARCHIVED_KIB = 16384, 128
SCRIPTS = {
    "sort": 'LC_ALL=C sort --buffer-size=128M --temporary-directory="$1" "$1/lines" | wc -c',
    "tar": 'tar -c -C "$1" files | wc -c',
}


@dataclass(frozen=True)
class Batch:
    kind: str
    # What it reads or writes, if it uses the disk.
    data: Path | None = None


def prepare(kind: str, folder: Path, file_mib: int = FILE_MIB) -> Batch:
    """Batch of that kind, with its data beneath `folder`."""
    if kind not in DISK_KINDS:
        return Batch(kind)
    data = folder / (kind if kind in UNTUNED_KINDS else "large-file")
    if kind == "sort":
        data.mkdir()
        with (data / "lines").open("wb") as file:
            for _ in range(SORTED_MIB):
                file.write(base64.encodebytes(os.urandom(3 << 18)))
    elif kind == "tar":
        (data / "files").mkdir(parents=True)
        block = os.urandom(ARCHIVED_KIB << 10)
        for number in range(ARCHIVED_FILES):
            (data / "files" / str(number)).write_bytes(block)
    elif not data.exists():
        write_noise(data, file_mib)
    return Batch(kind, data)


class RunningBatch:
    """Waits in its cgroup until `start`, and ends with that cgroup."""

    def __init__(self, batch: Batch, launch: Launcher, folder: Path) -> None:
        self._counter = None if batch.kind in UNTUNED_KINDS else folder / "units"
        if batch.data:
            for leftover in batch.data.glob("sort*"):
                leftover.unlink()
            drop_cache(batch.data)
        self.workload = Workload("batch", launch, self._command(batch))

    def _command(self, batch: Batch) -> Command:
        if not self._counter:
            return [
                "sh",
                "-c",
                f"echo started; while :; do {SCRIPTS[batch.kind]} >/dev/null; done",
                "sh",
                str(batch.data),
            ]
        flags: Command = ["--threads", str(BATCH_THREADS), "--kind", batch.kind, "--counter", self._counter]
        return [built("bench/sublet-spin"), *flags, *(["--file", str(batch.data)] if batch.data else [])]

    def start(self) -> None:
        self.workload.release()
        self.workload.read_line()

    def stop(self) -> None:
        for pid in self.workload.cgroup.pids():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def units(self) -> float:
        if not self.workload.is_running:
            raise WorkloadError(f"batch ended early: {self.workload.last_words()}")
        if not self._counter:
            return self.workload.cgroup.cpu_seconds() * 1000
        return int.from_bytes(self._counter.read_bytes(), sys.byteorder)
