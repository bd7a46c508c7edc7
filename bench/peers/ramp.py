"""A service whose memory crosses a threshold on request. For each JSON line on stdin, it prints one number.

{"file": F, "threshold": T} settles a little below T, and prints 0. With "cross": true it grows past T at a steady rate,
and prints the time at which it began the step that took it over.
"""

import json
import mmap
import sys
import time
from pathlib import Path

from bench.peers.stage import POOL_MIB, machine_use
from lab.host.cgroups import MIB

MIB_PER_SECOND = 100
STEP = 2 * MIB  # One huge page.
RUN_UP = 40 * MIB
OVERSHOOT = 30 * MIB


class Ramp:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, POOL_MIB * MIB, flags=mmap.MAP_PRIVATE)
        self._memory.madvise(mmap.MADV_HUGEPAGE)
        self._held = 0

    def settle(self, file: str | None, threshold: int) -> float:
        while _read(file) > threshold - RUN_UP and self._held:
            self._held -= STEP
            self._memory.madvise(mmap.MADV_DONTNEED, self._held, STEP)
        while _read(file) < threshold - RUN_UP:
            self._step()
        return 0

    def cross(self, file: str | None, threshold: int) -> float:
        start, first = time.monotonic(), self._held
        crossed_at, last = 0.0, len(self._memory)
        while self._held < last:
            time.sleep(max(0, start + (self._held - first) / MIB / MIB_PER_SECOND - time.monotonic()))
            began = time.monotonic()
            self._step()
            if not crossed_at and _read(file) >= threshold:
                crossed_at, last = began, self._held + OVERSHOOT
        return crossed_at

    def _step(self) -> None:
        self._memory[self._held : self._held + STEP : mmap.PAGESIZE] = b"1" * (STEP // mmap.PAGESIZE)
        self._held += STEP


def _read(file: str | None) -> int:
    return int(Path(file).read_text()) if file else machine_use()


if __name__ == "__main__":
    ramp = Ramp()
    for request in map(json.loads, sys.stdin):
        move = ramp.cross if request.get("cross") else ramp.settle
        print(move(request["file"], request["threshold"]), flush=True)
