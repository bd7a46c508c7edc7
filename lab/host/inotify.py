"""Hears of reads and writes of files."""

import ctypes
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

IN_ACCESS = 1
IN_MODIFY = 2


@contextmanager
def watching(files: Iterable[Path], events: int) -> Iterator[int]:
    """A descriptor that becomes readable at the first such event."""
    libc = ctypes.CDLL(None, use_errno=True)
    inotify = int(libc.inotify_init1(os.O_CLOEXEC))
    if inotify < 0:
        raise OSError(ctypes.get_errno(), "inotify_init1 failed")
    try:
        for file in files:
            if libc.inotify_add_watch(inotify, bytes(file), events) < 0:
                raise OSError(ctypes.get_errno(), "inotify_add_watch failed", str(file))
        yield inotify
    finally:
        os.close(inotify)
