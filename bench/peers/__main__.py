"""sublet beside koordlet, oomd and the kubelet, in the emulated guest. Exits with 1 on a missed target.

- The API server is real. The kubelet is real too, with containerd, in a guest of its own. The others have a stand-in,
  which sends SIGTERM as soon as an eviction shows.
- Reaction: a service grows past the contender's own measure of the threshold at 100 MiB/s, at a random point of its
  period. sublet has all its steps moved to that threshold. oomd has its shortest interval, 1 s, and no pause after a
  kill, where it ships with 5 s and 15 s.
- Surge: seven batch pods use 200 MiB each, and a service grows by 900 MiB. On the kubelet's node a pod has two
  processes, and each counts as a kill.
- Cost: four half minutes after 80 s of settling, on the pods of bench.agent.cost. sublet has that one's --all-qos, and
  koordlet has suppression, eviction, CPU burst and memory QoS. koordlet nearly fills the one CPU, so its figure is a
  lower bound.
"""

import argparse
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench import console
from bench.peers import report
from bench.peers.stage import POOL_MIB, THRESHOLD_BYTES
from lab.guest.cluster import guest_with_cluster, introduce
from lab.guest.machine import Guest
from lab.guest.run import run_module, ship
from lab.host.cgroups import MIB
from lab.node.machine import running_node
from lab.objects.api import Json

MEASURES = ("reaction", "surge", "cost")
# Enough beside the pool that the kubelet's threshold for the whole machine is never the first to be met.
KUBELET_GUEST_MIB = 3584


@contextmanager
def guest_with_peers(programs: Mapping[str, Path], *, counts_instructions: bool = False) -> Iterator[Guest]:
    with guest_with_cluster(counts_instructions=counts_instructions) as guest:
        ship(guest)
        for name, program in programs.items():
            guest.run(f"ln -sf {guest.install(program)} /usr/local/sbin/{name}")
        yield guest


@contextmanager
def guest_with_kubelet() -> Iterator[Guest]:
    with running_node("cgroupfs", memory_mib=KUBELET_GUEST_MIB) as node:
        total = int(node.guest.read("/proc/meminfo").split()[1]) * 1024
        node.reconfigure_kubelet(
            kubeReserved={"memory": str(total - POOL_MIB * MIB)},
            evictionHard={"memory.available": str(POOL_MIB * MIB - THRESHOLD_BYTES)},
            evictionPressureTransitionPeriod="1s",
        )
        introduce(node.guest, node.cluster)
        ship(node.guest)
        yield node.guest


def ask(guest: Guest, **orders: object) -> Any:
    console.progress(" ".join(f"{key}={value}" for key, value in orders.items()))
    result = run_module(guest, ["bench.peers.inside", json.dumps(orders)])
    if result.returncode != 0:
        raise RuntimeError(result.stderr)
    return json.loads(result.stdout)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench.peers", description=__doc__)
    parser.add_argument("--koordlet", type=Path, metavar="PROGRAM")
    parser.add_argument("--oomd", type=Path, metavar="PROGRAM")
    parser.add_argument("--kubelet", action="store_true", help="the one that tests/node uses, in a guest of its own")
    parser.add_argument("--only", choices=MEASURES, nargs="+", default=MEASURES)
    parser.add_argument("--reactions", type=console.count, default=30, help="trials for each contender")
    parser.add_argument("--surges", type=console.count, default=3, help="trials for each contender, at each rate")
    parser.add_argument("--pods", type=console.count, default=250, help="on the node where cost is measured")
    parser.add_argument("--windows", type=console.count, default=4, help="half minutes in which it is measured")
    parser.add_argument("--runs", type=Path, metavar="FILE", help="also save every trial, as JSON")
    options = parser.parse_args()
    for name in ("koordlet", "oomd"):
        if (program := getattr(options, name)) and not program.is_file():
            parser.error(f"--{name}: there is no file {program}")
    if options.runs and not options.runs.parent.is_dir():
        parser.error(f"--runs: there is no folder {options.runs.parent}")
    return options


def main() -> bool:
    options = parse_options()
    programs = {name: program for name in ("oomd", "koordlet") if (program := getattr(options, name))}
    counts = {"reaction": options.reactions, "surge": options.surges}
    trials = {measure: count for measure, count in counts.items() if measure in options.only}
    results: Json = {}

    def put_under_pressure(guest: Guest, contender: str) -> None:
        for measure, count in trials.items():
            found = ask(guest, measure=measure, contender=contender, trials=count)
            results.setdefault(measure, {})[contender] = found

    try:
        if trials:
            with guest_with_peers(programs) as guest:
                for contender in ("sublet", *programs):
                    put_under_pressure(guest, contender)
        if trials and options.kubelet:
            with guest_with_kubelet() as guest:
                put_under_pressure(guest, "kubelet")
        if "cost" in options.only:
            # In real time an emulated koordlet cannot finish a second's work in a second.
            with guest_with_peers(programs, counts_instructions=True) as guest:
                sizes = {"pods": options.pods, "windows": options.windows}
                results["cost"] = ask(guest, measure="cost", contenders=list(programs), **sizes)
    finally:
        if options.runs:
            options.runs.write_text(json.dumps(results, indent=2) + "\n")
    return report.show(results)


if __name__ == "__main__":
    console.run_main(main)
