"""What do sublet and koordlet cost on the same full node, each with everything on?"""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager

from bench import console
from bench.agent.cost import ALL_QOS, SETTLING_SECONDS, fill, floor_millicores
from bench.peers.contenders import Daemon, running_sublet
from bench.peers.koordlet import EVERYTHING_ON, running_koordlet
from bench.peers.stage import StandInStage
from bench.process_cost import memory_with_helpers_mib
from lab.objects.api import Json

# Each agent has work that it does once in so long.
WINDOW_SECONDS = 30


def _window(daemon: Daemon) -> Json:
    cpu_seconds, started = daemon.cgroup.cpu_seconds(), time.monotonic()
    daemon.scrape()
    time.sleep(max(0, started + WINDOW_SECONDS - time.monotonic()))
    return {
        "millicores": (daemon.cgroup.cpu_seconds() - cpu_seconds) / (time.monotonic() - started) * 1000,
        "resident": memory_with_helpers_mib(daemon.process.pid, daemon.cgroup, "VmRSS"),
        "anonymous": memory_with_helpers_mib(daemon.process.pid, daemon.cgroup, "RssAnon"),
    }


def _measure(running: AbstractContextManager[Daemon], windows: int) -> list[Json]:
    with running as daemon:
        time.sleep(SETTLING_SECONDS)
        results = [_window(daemon) for _ in range(windows)]
    console.progress(f"  {results}")
    return results


def measure(stage: StandInStage, contenders: Sequence[str], pods: int, windows: int) -> Json:
    """koordlet runs last, since it does not undo what it writes."""
    fill(stage.cluster, stage.kubelet, stage.node, pods)
    results: Json = {"floor": floor_millicores(stage.pool)}
    results["sublet"] = _measure(running_sublet(stage, ALL_QOS), windows)
    if "koordlet" in contenders:
        results["koordlet"] = _measure(running_koordlet(stage, EVERYTHING_ON), windows)
    return results
