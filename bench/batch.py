"""The kinds of batch work that run beside a service."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.placements import CPUS
from bench.workload import Launcher, Workload, WorkloadError
from lab.agent import built
from lab.waiting import wait_for

BATCH_KINDS = ("arithmetic", "stream", "fork", "cache")
BATCH_THREADS = 2 * len(CPUS)
CACHE_LIMIT_MIB = max(64, 4 * BATCH_THREADS)
CACHE_FILE_MIB = 8 * CACHE_LIMIT_MIB


@dataclass(frozen=True)
class Batch:
    kind: str
    # What the kind `cache` reads.
    file: Path | None = None

    @property
    def limit_mib(self) -> int | None:
        return CACHE_LIMIT_MIB if self.file else None


@contextmanager
def prepared(kind: str, disk: Path) -> Iterator[Batch]:
    """Batch of that kind. The file for `cache` has no name in `disk`, so it goes even after `kill -9`."""
    if kind != "cache":
        yield Batch(kind)
        return
    with tempfile.TemporaryFile(dir=disk) as file:
        filesystem = subprocess.check_output(["stat", "--file-system", "--format=%T", "--", disk], text=True).strip()
        if filesystem in ("tmpfs", "ramfs"):
            raise WorkloadError(f"{disk} is on {filesystem}: give --disk a folder on a disk")
        for _ in range(CACHE_FILE_MIB):
            file.write(os.urandom(1 << 20))  # Zeros might be compressed, or stored as a hole.
        file.flush()
        os.fsync(file)
        yield Batch(kind, Path(f"/proc/{os.getpid()}/fd/{file.fileno()}"))


class RunningBatch:
    """At its steady pace once constructed. Ends with the cgroup that `launch` puts it in."""

    def __init__(self, batch: Batch, launch: Launcher, folder: Path) -> None:
        self._counter = folder / "units"
        flags = ["--threads", str(BATCH_THREADS), "--kind", batch.kind, "--counter", str(self._counter)]
        if batch.file:
            flags += ["--file", str(batch.file)]
            with batch.file.open("rb") as file:  # Pages charged to an earlier cgroup would escape this one's limit.
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        self.workload = Workload("batch", launch, [built("bench/sublet-spin"), *flags])
        self.workload.release()
        self.workload.read_line()
        if batch.file:  # A unit is 1 MiB, and a few of them are read twice.
            wait_for("batch to fill its memory limit", lambda: self.units() > 1.25 * CACHE_LIMIT_MIB)

    def units(self) -> int:
        if not self.workload.is_running:
            raise WorkloadError(f"batch ended early: {self.workload.last_words()}")
        return int.from_bytes(self._counter.read_bytes(), sys.byteorder)
