"""Files on a real disk, and their page cache."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.workload import WorkloadError


@contextmanager
def folder_on(disk: Path) -> Iterator[Path]:
    filesystem = subprocess.check_output(["stat", "--file-system", "--format=%T", "--", disk], text=True).strip()
    if filesystem in ("tmpfs", "ramfs"):
        raise WorkloadError(f"{disk} is on {filesystem}: give --disk a folder on a disk")
    with tempfile.TemporaryDirectory(prefix="sublet-", dir=disk) as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def write_noise(path: Path, mebibytes: int) -> None:
    """Zeros might be compressed, or stored as a hole."""
    block = os.urandom(1 << 20)
    with path.open("wb") as file:
        for _ in range(mebibytes):
            file.write(block)


def drop_cache(top: Path) -> None:
    """Of a file or a folder. A page stays charged to its first reader, and would escape the next cgroup's limit."""
    os.sync()
    for path in [top, *top.rglob("*")]:
        if path.is_file():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
