"""The ways of sharing a machine that are compared: each gives a launcher for a service, its load and batch."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench.workload import Launcher
from lab.host.agent import Agent, WorkloadClass, running_agent
from lab.host.cgroups import MIB, Cgroup, scratch_cgroup

CPUS = os.sched_getaffinity(0)
# The machine's memory, as far as the workloads can tell.
POOL_MIB = 1536
SERVER_REQUEST_MILLICORES = 750
LOAD_REQUEST_MILLICORES = 250
BEST_EFFORT_SHARES = 2
KOORDLET_THRESHOLD = 0.65
KOORDLET_LEAST_QUOTA_MICROS = 2000
PERIOD_MICROS = 100_000


@dataclass(frozen=True)
class Demand:
    request_mib: int
    # The share of all CPUs that the service uses when alone.
    service_cpu: float


@dataclass(frozen=True)
class Placement:
    """The load generator is placed as a service: it shares the CPUs, and its delays count as latency."""

    everything: Cgroup
    server: Launcher
    load: Launcher
    batch: Launcher
    # Entered once batch is under way, since under a small quota it would take seconds to start and to end.
    cap: Callable[[], AbstractContextManager[None]] = nullcontext
    agent: Agent | None = None


def in_cgroup(group: Cgroup) -> Launcher:
    return partial(group.start, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def under_agent(
    agent: Agent, workload_class: WorkloadClass, name: str, cpu: str | None = None, memory: str | None = None
) -> Launcher:
    # Workloads count their progress in a file in /dev/shm.
    return partial(agent.run, workload_class, name=name, cpu=cpu, memory=memory, host_ipc=True, stdin=subprocess.PIPE)


@contextmanager
def equal_weights(_demand: Demand) -> Iterator[Placement]:
    """A cgroup each at the default weight, as systemd services or plain containers get."""
    with scratch_cgroup() as scratch:
        scratch.limit_memory(POOL_MIB * MIB)
        server, load, batch = (in_cgroup(scratch.child(name)) for name in ("server", "load", "batch"))
        yield Placement(scratch, server, load, batch)


@contextmanager
def idle_batch(demand: Demand) -> Iterator[Placement]:
    with equal_weights(demand) as placement:
        placement.everything.descendant("batch").write("cpu.idle", 1)
        yield placement


@contextmanager
def kubernetes_weights(_demand: Demand) -> Iterator[Placement]:
    """The kubelet's tree and weights, with the services Burstable and batch BestEffort."""
    with scratch_cgroup() as scratch:
        scratch.limit_memory(POOL_MIB * MIB)
        server_shares = SERVER_REQUEST_MILLICORES * 1024 // 1000
        load_shares = LOAD_REQUEST_MILLICORES * 1024 // 1000
        burstable = _weighted_child(scratch, "burstable", server_shares + load_shares)
        best_effort = _weighted_child(scratch, "besteffort", BEST_EFFORT_SHARES)
        yield Placement(
            scratch,
            server=in_cgroup(_weighted_child(burstable, "server", server_shares)),
            load=in_cgroup(_weighted_child(burstable, "load", load_shares)),
            batch=in_cgroup(_weighted_child(best_effort, "batch", BEST_EFFORT_SHARES)),
        )


@contextmanager
def koordlet_values(demand: Demand) -> Iterator[Placement]:
    """The kubelet's tree, with the quota that koordlet's CPU suppression would settle on. No koordlet runs.

    That is its cfsQuota policy. Its default, cpuset, leaves batch at least two CPUs: on a machine with two, that is
    `kubernetes_weights`.
    """
    with kubernetes_weights(demand) as placement:
        best_effort = placement.everything.descendant("besteffort")
        yield replace(placement, cap=partial(_quota, best_effort, koordlet_quota_micros(demand.service_cpu)))


def koordlet_quota_micros(service_cpu: float) -> int:
    """What the service leaves of the threshold. The system's own use, which koordlet also subtracts, is taken as 0."""
    return max(KOORDLET_LEAST_QUOTA_MICROS, round((KOORDLET_THRESHOLD - service_cpu) * len(CPUS) * PERIOD_MICROS))


@contextmanager
def sublet(demand: Demand, policy: Path | None = None) -> Iterator[Placement]:
    """`sublet run` under a fresh agent with its built-in policy, unless another is given."""
    request = f"{demand.request_mib}Mi" if demand.request_mib else None
    with running_agent(policy=policy, memory_capacity=f"{POOL_MIB}Mi") as agent:
        yield Placement(
            agent.scratch,
            server=under_agent(agent, "service", "server", f"{SERVER_REQUEST_MILLICORES}m", request),
            load=under_agent(agent, "service", "load", f"{LOAD_REQUEST_MILLICORES}m"),
            batch=under_agent(agent, "batch", "batch"),
            agent=agent,
        )


@contextmanager
def _quota(group: Cgroup, micros: int) -> Iterator[None]:
    group.limit_cpu(micros)  # A new group's period is PERIOD_MICROS.
    try:
        yield
    finally:
        group.limit_cpu(None)


def _weighted_child(parent: Cgroup, name: str, shares: int) -> Cgroup:
    group = parent.child(name)
    if group.is_v2:
        group.write("cpu.weight", 1 + (shares - 2) * 9999 // 262142)  # The kubelet's linear conversion.
    else:
        group.write("cpu.shares", shares)
    return group
