"""How long from memory crossing a contender's threshold to its first action, and to the victim's end?"""

import json
import os
import random
import select
import sys
import time
from contextlib import ExitStack
from dataclasses import asdict, replace

from bench import console
from bench.peers.contenders import Contender, Gauge
from bench.peers.stage import Stage
from bench.placements import in_cgroup
from bench.workload import Workload
from lab.cluster.stand_in_kubelet import RunningPod
from lab.host.cgroups import MIB
from lab.host.inotify import IN_MODIFY, watching
from lab.objects.api import Json
from lab.waiting import PATIENCE_SECONDS

VICTIM_MIB = 128
# Writing either holds or kills a pod.
ACTING_FILES = ("memory.high", "cgroup.kill")


def _ask(ramp: Workload, gauge: Gauge, *, cross: bool) -> None:
    print(json.dumps({**asdict(gauge), "cross": cross}), file=ramp.process.stdin, flush=True)


def _settle(ramp: Workload, below: Gauge) -> None:
    _ask(ramp, below, cross=False)
    ramp.read_line()


def _trial(stage: Stage, contender: Contender, ramp: Workload, phase: float) -> Json:
    gauge = contender.gauge()
    _settle(ramp, replace(gauge, threshold=gauge.threshold - (VICTIM_MIB + 32) * MIB))
    victim = stage.start_batch(VICTIM_MIB)
    _settle(ramp, contender.gauge())
    time.sleep(contender.rest_seconds + phase * contender.period_seconds)
    with ExitStack() as stack:
        files = [group.path(file) for group in (victim.group, victim.containers["main"]) for file in ACTING_FILES]
        writes = stack.enter_context(watching(files, IN_MODIFY))
        process = os.pidfd_open(max(victim.containers["main"].pids()))
        stack.callback(os.close, process)
        _ask(ramp, contender.gauge(), cross=True)
        seen_at: dict[int, float] = {}
        while process not in seen_at:
            ready = select.select({writes, process} - set(seen_at), [], [], PATIENCE_SECONDS)[0]
            if not ready:
                raise RuntimeError("the batch pod was never ended")
            seen_at |= dict.fromkeys(ready, time.monotonic())
    crossed_at = float(ramp.read_line())
    first_at = min(*seen_at.values(), stage.evicted_at(victim) or seen_at[process])
    stage.remove(victim)
    return {"first": first_at - crossed_at, "ended": seen_at[process] - crossed_at}


def measure(stage: Stage, contender: Contender, service: RunningPod, trials: int) -> list[Json]:
    ramp = Workload("the ramp", in_cgroup(service.containers["main"]), [sys.executable, "-m", "bench.peers.ramp"])
    ramp.release()
    phases, results = random.Random(0), []
    for _ in range(trials):
        results.append(_trial(stage, contender, ramp, phases.random()))
        console.progress(f"  {results[-1]}")
    ramp.process.kill()
    ramp.process.wait()
    return results
