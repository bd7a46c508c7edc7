"""The ways of sharing a machine that are compared: each gives a launcher for redis, its load and batch."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from bench.workload import Launcher
from lab.agent import Agent, WorkloadClass, running_agent
from lab.cgroups import Cgroup, scratch_cgroup

REDIS_REQUEST_MILLICORES = 1000
LOAD_REQUEST_MILLICORES = 250
BEST_EFFORT_SHARES = 2


@dataclass(frozen=True)
class Placement:
    """The load generator is placed as a service: it shares the CPUs, and its delays count as latency."""

    everything: Cgroup
    redis: Launcher
    load: Launcher
    batch: Launcher


def in_cgroup(group: Cgroup) -> Launcher:
    return partial(group.start, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def under_agent(agent: Agent, workload_class: WorkloadClass, name: str, cpu: str | None = None) -> Launcher:
    return partial(agent.run, workload_class, name=name, cpu=cpu, stdin=subprocess.PIPE)


@contextmanager
def equal_weights() -> Iterator[Placement]:
    """A cgroup each at the default weight, as systemd services or plain containers get."""
    with scratch_cgroup() as scratch:
        yield Placement(scratch, *(in_cgroup(scratch.child(name)) for name in ("redis", "load", "batch")))


@contextmanager
def kubernetes_weights() -> Iterator[Placement]:
    """The kubelet's tree and weights, with the services Burstable and batch BestEffort."""
    with scratch_cgroup() as scratch:
        redis_shares = REDIS_REQUEST_MILLICORES * 1024 // 1000
        load_shares = LOAD_REQUEST_MILLICORES * 1024 // 1000
        burstable = _weighted_child(scratch, "burstable", redis_shares + load_shares)
        best_effort = _weighted_child(scratch, "besteffort", BEST_EFFORT_SHARES)
        yield Placement(
            scratch,
            redis=in_cgroup(_weighted_child(burstable, "redis", redis_shares)),
            load=in_cgroup(_weighted_child(burstable, "load", load_shares)),
            batch=in_cgroup(_weighted_child(best_effort, "batch", BEST_EFFORT_SHARES)),
        )


@contextmanager
def sublet() -> Iterator[Placement]:
    """`sublet run` under a fresh agent with its built-in policy."""
    with running_agent() as agent:
        yield Placement(
            agent.scratch,
            redis=under_agent(agent, "service", "redis", f"{REDIS_REQUEST_MILLICORES}m"),
            load=under_agent(agent, "service", "load", f"{LOAD_REQUEST_MILLICORES}m"),
            batch=under_agent(agent, "batch", "batch"),
        )


def _weighted_child(parent: Cgroup, name: str, shares: int) -> Cgroup:
    group = parent.child(name)
    if group.is_v2:
        group.write("cpu.weight", 1 + (shares - 2) * 9999 // 262142)  # The kubelet's linear conversion.
    else:
        group.write("cpu.shares", shares)
    return group
