"""The workload that other tests rely on to grow no faster than they ask."""

import signal
import subprocess
import time

from bench.process_cost import memory_mib
from lab.waiting import wait_for
from tests.host.rig import grow

SIZE_MIB, RATE = 40, 20
UNPACED_MIB = 2  # The step that the stall cut into, and the next.


def test_growth_does_not_become_a_surge_after_a_stall():
    with subprocess.Popen(grow(SIZE_MIB, rate=RATE), stdout=subprocess.PIPE) as process:
        try:
            wait_for("growth to begin", lambda: memory_mib(process.pid, "RssAnon") >= SIZE_MIB / 4)
            process.send_signal(signal.SIGSTOP)
            time.sleep(SIZE_MIB / RATE)
            left = SIZE_MIB - memory_mib(process.pid, "RssAnon")
            resumed = time.monotonic()
            process.send_signal(signal.SIGCONT)
            assert process.stdout.readline()
            # A slow machine can only make this longer.
            assert time.monotonic() - resumed >= (left - UNPACED_MIB) / RATE
        finally:
            process.kill()
