"""How soon does the agent protect a service, and how soon does it let go of batch that is not to blame?"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench import console, placements
from bench.batch import Batch, RunningBatch, prepare
from bench.files import drop_cache, folder_on, write_noise
from bench.placements import Demand, Placement
from bench.redis import free_port
from bench.workload import Workload
from lab.host.cgroups import Command
from lab.objects.api import qos_policy

CACHED_MIB = 400
MOST_SECONDS_TO_PROTECT = 4
MOST_SECONDS_LIMITED = 60
LEAST_FALL_IN_FAULTS = 0.99
COUNTED_SECONDS = 6
# Touches a thousand mapped pages a second, at random, after reading them all in.
LIVE_IN_CACHE = """
import mmap, random, sys, time
file = open(sys.argv[1], "rb")
pages = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
pages[::4096]
pages.madvise(mmap.MADV_RANDOM)
print(flush=True)
while True:
    for _ in range(10):
        pages[random.randrange(len(pages))]
    time.sleep(0.01)
"""
# Says that it is slow, whatever batch does, once it has run for five seconds.
SLOW_BY_ITSELF = """
import http.server, sys, time
start = time.monotonic()
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"took 1" if time.monotonic() - start > 5 else b"took 0")
    def log_message(self, *_):
        pass
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Page)
print(flush=True)
server.serve_forever()
"""


def committer(log: Path) -> Command:
    writes = 'dd if=/dev/zero of="$1" bs=4k count=200 conv=notrunc oflag=dsync status=none'
    return ["sh", "-c", f"echo; while :; do {writes}; sleep 0.3; done", "sh", log]


def serve(placement: Placement, command: Command) -> Workload:
    service = Workload("the service", placement.server, command)
    service.release()
    service.read_line()
    return service


def seconds_until(holds: Callable[[], object], most: float) -> float:
    """Gives `most` if it never does."""
    start = time.monotonic()
    while not holds() and time.monotonic() - start < most:
        time.sleep(0.05)
    return min(time.monotonic() - start, most)


def major_faults(is_managed: bool, request_mib: int, tables: Path, scan: Batch) -> int:
    """Of a service that lives in the page cache, from the time by which it should be protected."""
    drop_cache(tables)
    place = placements.sublet if is_managed else placements.kubernetes_weights
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, place(Demand(request_mib, 0)) as placement:
        batch = RunningBatch(scan, placement.batch, Path(folder))
        service = serve(placement, [sys.executable, "-c", LIVE_IN_CACHE, tables])
        time.sleep(2)
        batch.start()
        time.sleep(MOST_SECONDS_TO_PROTECT)
        before = service.cgroup.major_faults()
        time.sleep(COUNTED_SECONDS)
        return service.cgroup.major_faults() - before


def seconds_to_limit(batch: Batch, log: Path) -> float:
    """From batch's start to a limit in its cgroup, beside a service that syncs small writes."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, placements.sublet(Demand(64, 0)) as placement:
        running = RunningBatch(batch, placement.batch, Path(folder))
        serve(placement, committer(log))
        time.sleep(4 + random.random())
        running.start()
        group = running.workload.cgroup
        files = ["io.max"] if group.is_v2 else [f"blkio.throttle.{each}_iops_device" for each in ("read", "write")]
        seconds = seconds_until(lambda: any(map(group.read, files)), 20)
        running.stop()
        return seconds


def seconds_limited_in_vain(batch: Batch, folder: Path) -> float:
    port = free_port()
    objective = {"target": "10ms", "endpoint": {"port": port, "metric": "took"}}
    spec = {"hostWorkloads": [{"name": "server", "run": True, "latency": objective}]}
    policy = folder / "policy.json"
    policy.write_text(json.dumps(qos_policy("bench", **spec)))
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name, placements.sublet(Demand(64, 0), policy) as placement:
        agent = placement.agent
        assert agent
        running = RunningBatch(batch, placement.batch, Path(name))
        serve(placement, [sys.executable, "-c", SLOW_BY_ITSELF, str(port)])
        running.start()
        if seconds_until(lambda: agent.status()["harmLimits"], 20) == 20:
            raise RuntimeError("the missed objective brought no limit")
        return seconds_until(lambda: not agent.status()["harmLimits"], 2 * MOST_SECONDS_LIMITED)


def spread(values: list[float]) -> str:
    return "{:g} ({:g} to {:g})".format(*(round(pick(values), 1) for pick in (median, min, max)))


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.isolation.protection", description=__doc__)
    parser.add_argument("--trials", type=console.count, default=3)
    parser.add_argument("--disk", type=Path, default=Path("/var/tmp"), metavar="FOLDER", help="where all files go")
    options = parser.parse_args()
    trials = range(options.trials)
    with folder_on(options.disk) as folder:
        scan, write = prepare("scan", folder), prepare("write", folder)
        tables = folder / "tables"
        write_noise(tables, CACHED_MIB)
        ways = {"stock weights": (False, 512), "sublet": (True, 512), "sublet, with no request": (True, 0)}
        faults = {name: [float(major_faults(*way, tables, scan)) for _ in trials] for name, way in ways.items()}
        delays = {each.kind: [seconds_to_limit(each, folder / "log") for _ in trials] for each in (scan, write)}
        in_vain = {
            each.kind: [seconds_limited_in_vain(each, folder) for _ in trials] for each in (Batch("arithmetic"), scan)
        }
    figures = {
        **{f"Major faults in {COUNTED_SECONDS} s beside a scan: {name}": each for name, each in faults.items()},
        **{f"Seconds from the start of a {kind} to its limit": each for kind, each in delays.items()},
        **{f"Seconds that {kind} is limited for a service's own slowness": each for kind, each in in_vain.items()},
    }
    print(
        console.table([{"Figure": name, "Median (least to most)": spread(each)} for name, each in figures.items()]),
        end="\n\n",
    )
    most_faults = (1 - LEAST_FALL_IN_FAULTS) * median(faults.pop("stock weights"))
    return console.conclude(
        {
            **{
                f"major faults fall by {LEAST_FALL_IN_FAULTS:.0%}: {name}": max(each) <= most_faults
                for name, each in faults.items()
            },
            f"a limit comes within {MOST_SECONDS_TO_PROTECT} s": max(map(max, delays.values()))
            <= MOST_SECONDS_TO_PROTECT,
            f"batch is free again within {MOST_SECONDS_LIMITED} s": max(map(max, in_vain.values()))
            <= MOST_SECONDS_LIMITED,
        }
    )


if __name__ == "__main__":
    console.run_main(main)
