"""Nodes for the forecast benchmark, as files that `sublet replay` reads: packed from public traces, or generated."""

import math
import random
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

STEP_SECONDS = 300
STEPS_A_DAY = 288
GIB = 1 << 30


@dataclass(frozen=True)
class Node:
    trace: Path
    millicores: int
    memory_bytes: int


@dataclass(frozen=True)
class DataSet:
    name: str
    tuning: list[Node]
    held_out: list[Node]


@dataclass(frozen=True)
class Service:
    """Its use at each step in millicores and bytes, NaN where there is no sample, and what it was given of each."""

    cpu: Sequence[float]
    memory: Sequence[float]
    provisioned: tuple[float, float] = (0, 0)

    def peaks(self) -> tuple[float, float]:
        return _peak(self.cpu), _peak(self.memory)


def _peak(series: Sequence[float]) -> float:
    return max((each for each in series if not math.isnan(each)), default=0)


def _groups(services: Sequence[Service], size: int, seed: int) -> Iterator[list[Service]]:
    shuffled = random.Random(seed).sample(list(services), len(services))
    for first in range(0, len(shuffled) - size + 1, size):
        yield shuffled[first : first + size]


def _write_sums(path: Path, group: Sequence[Service], steps: Sequence[int]) -> Path:
    """A service without a sample, while most others have one, is switched off."""
    rows = ["time,cpu,memory"]
    for step in steps:
        running = [each for each in group if not math.isnan(each.cpu[step])]
        cpu, memory = sum(each.cpu[step] for each in running), sum(each.memory[step] for each in running)
        rows.append(f"{step * STEP_SECONDS},{cpu:.0f}m,{memory:.0f}")
    path.write_text("\n".join(rows))
    return path


def _holding(trace: Path, requests: Sequence[tuple[float, float]]) -> Node:
    return Node(trace, math.ceil(sum(cpu for cpu, _ in requests)), math.ceil(sum(memory for _, memory in requests)))


def _read_virtual_machine(path: Path, start: int, steps: int) -> Service:
    """A megahertz counts as a millicore. A sample also stands for the next step, since the timestamps wander."""
    cpu, memory = (array("d", [math.nan]) * (steps + 1) for _ in range(2))
    megahertz = kibibytes = 0.0
    with path.open() as lines:
        next(lines)
        for line in lines:
            cells = line.split(";", 7)
            if 0 <= (step := round((int(cells[0]) - start) / STEP_SECONDS)) < steps:
                cpu[step] = cpu[step + 1] = float(cells[3])
                memory[step] = memory[step + 1] = float(cells[6]) * 1024
                megahertz, kibibytes = max(megahertz, float(cells[2])), max(kibibytes, float(cells[5]))
    return Service(cpu, memory, (megahertz, kibibytes * 1024))


def bitbrains(folder: Path, scratch: Path) -> list[DataSet]:
    """GWA-T-12's Rnd trace. July tunes, and August and September are held out."""
    provisioned = DataSet("Bitbrains, as provisioned", [], [])
    right_sized = DataSet("Bitbrains, right-sized", [], [])
    steps = 30 * STEPS_A_DAY
    for month in (7, 8, 9):
        files = [folder / f"2013-{month}" / f"{number}.csv" for number in range(1, 501)]
        start = int(files[0].read_text().splitlines()[1].partition(";")[0])
        machines = [_read_virtual_machine(file, start, steps) for file in files]
        sampled = [step for step in range(steps) if sum(math.isnan(each.cpu[step]) for each in machines) < 250]
        for number, group in enumerate(_groups(machines, 20, seed=month)):
            trace = _write_sums(scratch / f"bitbrains-{month}-{number}.csv", group, sampled)
            for data, requests in (
                (provisioned, [each.provisioned for each in group]),
                (right_sized, [each.peaks() for each in group]),
            ):
                (data.tuning if month == 7 else data.held_out).append(_holding(trace, requests))
    return [provisioned, right_sized]


def google(folder: Path, scratch: Path) -> list[DataSet]:
    """The jobs that have all ten days, with 100% as 4 cores and 16 GiB. Five days tune, and five are held out."""
    days_of = Counter(file.name.split("_")[1] for file in folder.glob("vm_*_*"))
    if 10 not in days_of.values():
        raise RuntimeError(f"{folder} holds no job with ten files vm_JOB_DAY")
    data = DataSet("Google 2011, right-sized", [], [])
    for nodes, days in ((data.tuning, range(1, 6)), (data.held_out, range(6, 11))):
        jobs = []
        for job in sorted(job for job, count in days_of.items() if count == 10):
            percents = [float(each) for day in days for each in (folder / f"vm_{job}_{day}").read_text().split()]
            jobs.append(Service([40 * each for each in percents[::2]], [0.16 * GIB * each for each in percents[1::2]]))
        for group in (group for seed in range(4) for group in _groups(jobs, 10, seed)):
            trace = _write_sums(scratch / f"google-{days[0]}-{len(nodes)}.csv", group, range(5 * STEPS_A_DAY))
            nodes.append(_holding(trace, [each.peaks() for each in group]))
    return [data]


def _invent_service(chance: random.Random, steps: int) -> Service:
    """A daily wave, noise that lingers, and about one burst a day. Memory follows CPU, slowly and in part."""
    size, wave, phase = chance.lognormvariate(0, 0.7), chance.uniform(0.2, 0.8), chance.gauss(0, 0.1)
    cpu, memory = [], []
    noise, burst, burst_ends, heap = 0.0, 0.0, 0, 1.0
    for step in range(steps):
        noise = 0.8 * noise + chance.gauss(0, 0.06)
        if chance.random() < 1 / STEPS_A_DAY:
            burst, burst_ends = chance.uniform(0, 1.5), step + chance.randint(1, 8)
        load = (1 + wave * math.sin(2 * math.pi * (step / STEPS_A_DAY + phase))) * math.exp(noise)
        load *= 1 + burst * (step < burst_ends)
        heap += (load - heap) * (0.5 if load > heap else 0.05)
        cpu.append(1000 * size * load)
        memory.append(2 * GIB * size * (1 + heap))
    return Service(cpu, memory)


def generated(scratch: Path, nodes: int, days: int) -> list[DataSet]:
    """Pod by pod, with requests. Each pod is replaced about every third day."""

    def node(seed: int) -> Node:
        chance = random.Random(seed)
        services = [_invent_service(chance, days * STEPS_A_DAY) for _ in range(12)]
        rows = ["time,pod,cpu,memory,cpu_request,memory_request"]
        for number, service in enumerate(services):
            requests, release = "{:.0f}m,{:.0f}".format(*service.peaks()), 0
            for step, (cpu, memory) in enumerate(zip(service.cpu, service.memory, strict=True)):
                release += chance.random() < 1 / (3 * STEPS_A_DAY)
                rows.append(f"{step * STEP_SECONDS},s{number}-{release},{cpu:.0f}m,{memory:.0f},{requests}")
        (trace := scratch / f"generated-{seed}.csv").write_text("\n".join(rows))
        return _holding(trace, [each.peaks() for each in services])

    both = [node(seed) for seed in range(2 * nodes)]
    return [DataSet("Generated, right-sized", both[:nodes], both[nodes:])]
