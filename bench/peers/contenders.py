"""Each contender, set to end batch when the pods' memory is THRESHOLD_PERCENT full."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from bench.peers.stage import THRESHOLD_BYTES, Stage, StandInStage
from lab.cluster.agent import ClusterAgent
from lab.host.cgroups import Cgroup, Command
from lab.objects.api import POLICIES, Json, qos_policy


@dataclass(frozen=True)
class Gauge:
    """What a contender compares with its threshold: a cgroup's file, or else the machine's use."""

    file: str | None
    threshold: int


@dataclass(frozen=True)
class Contender:
    gauge: Callable[[], Gauge]
    # Between its looks. Trials start at a random point of it.
    period_seconds: float
    # Until it knows of a new pod, and has got over its last eviction.
    rest_seconds: float


@dataclass(frozen=True)
class Daemon:
    process: "subprocess.Popen[str]"
    cgroup: Cgroup
    scrape: Callable[[], object] = lambda: None


def pool_gauge(stage: Stage, *uncounted: str) -> Gauge:
    """The pool's charge, less those lines of its memory.stat."""
    stat = dict(line.split() for line in stage.pool.read("memory.stat").splitlines())
    return Gauge(str(stage.pool.path("memory.current")), THRESHOLD_BYTES + sum(int(stat[key]) for key in uncounted))


@contextmanager
def running_daemon(stage: StandInStage, name: str, command: Command) -> Iterator[Daemon]:
    cgroup, log_path = stage.scratch.child(name), stage.folder / f"{name}.log"
    with log_path.open("w") as log:
        process = cgroup.start(command, stdout=log, stderr=log)
    try:
        yield Daemon(process, cgroup)
        if process.poll() is not None:
            raise RuntimeError("it ended early")
    except (RuntimeError, OSError) as error:
        raise RuntimeError(f"{name}: {error}\n{log_path.read_text()[-6000:]}") from error
    finally:
        process.kill()
        process.wait()


@contextmanager
def running_sublet(stage: StandInStage, spec: Json) -> Iterator[Daemon]:
    """Leaves the cgroups as it found them."""
    stage.cluster.create(POLICIES, qos_policy("default", **spec))
    try:
        with closing(ClusterAgent(stage.cluster, stage.node, stage.scratch, stage.folder)) as agent:
            agent.extra_flags = ["--heartbeat=60s"]  # As the chart gives it.
            agent.start()
            agent.await_ready()
            yield Daemon(agent.process, agent.cgroup, lambda: agent.page("/metrics"))
            agent.stop()
            agent.restore().check_returncode()
    finally:
        stage.cluster.delete(f"{POLICIES}/default")


@contextmanager
def sublet(stage: StandInStage, spec: Json) -> Iterator[Contender]:
    with running_sublet(stage, spec):
        yield Contender(lambda: pool_gauge(stage, "active_file", "inactive_file", "slab_reclaimable"), 1, 1)


@contextmanager
def oomd(stage: StandInStage) -> Iterator[Contender]:
    """At its shortest interval, and with no pause after a kill. It ships with 5 s and 15 s."""
    pool = str(stage.pool.folders["unified"].relative_to("/sys/fs/cgroup"))
    above = {
        "name": "memory_above",
        "args": {"cgroup": pool, "threshold": f"{THRESHOLD_BYTES >> 10}K", "duration": "0"},
    }
    kill = {"name": "kill_by_memory_size_or_growth", "args": {"cgroup": f"{pool}/besteffort/*"}}
    rules = {"name": "batch", "post_action_delay": "0", "detectors": [["full", above]], "actions": [kill]}
    config = stage.folder / "oomd.json"
    config.write_text(json.dumps({"rulesets": [rules]}))
    with running_daemon(stage, "oomd", ["oomd", "--interval", "1", "--config", config]):
        yield Contender(lambda: pool_gauge(stage), 1, 1)


def kubelet(stage: Stage) -> Contender:
    """It was given its threshold when the guest booted."""
    return Contender(lambda: pool_gauge(stage, "inactive_file"), 10, 0)
