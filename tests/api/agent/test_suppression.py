"""Holding batch to a CPU budget, judged by what its processes get."""

import contextlib
import os
import time
from pathlib import Path

import pytest

from lab.checkout import built
from lab.waiting import wait_for
from tests.api.agent.rig import container, lent
from tests.host.rig import SLEEP, knobs, quota

with_cpusets = pytest.mark.parametrize("rig", [{"cpuset": True}], indirect=True, ids=["cpuset"])

SPIN = [built("bench/sublet-spin"), "--threads", "2"]
WHOLE_CPU = {"limits": {"cpu": "1", "memory": "64Mi"}}
RESERVATION = "node.koordinator.sh/reservation"
CPUS = os.sched_getaffinity(0)
FIRST = min(CPUS)
# With no threshold the budget is the minimum, whatever else this machine runs.
TENTH = 10_000 * os.cpu_count()


def suppress(node, by, minimum="10%", threshold="0%"):
    node.apply(cpu={"cap": {"enabled": False}, "suppress": {"by": by, "threshold": threshold, "minimum": minimum}})


def affinity(pod):
    return os.sched_getaffinity(pod.processes["main"].pid)


def open_files(node):
    for descriptor in Path(f"/proc/{node.process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            yield os.readlink(descriptor)


def reserve(node, annotation):
    node.cluster.patch(f"/api/v1/nodes/{node.node}", {"metadata": {"annotations": {RESERVATION: annotation}}})


class Held:
    """A batch pod whose own limit is above the group's quota, which cgroup v1 does not allow."""

    OWN = 10 * TENTH

    def __init__(self, node, command=None):
        self.group = node.kubelet.groups["BestEffort"]
        self.pod = node.launch("job", lent(cpu=self.OWN // 100), command)
        self.groups = (self.group, self.pod.group, self.pod.containers["main"])

    def await_quotas(self, *wanted):
        wait_for(f"the quotas {wanted}", lambda: tuple(map(quota, self.groups)) == wanted)

    def await_held(self, to=TENTH):
        self.await_quotas(to, None, None)

    def await_let_go(self):
        self.await_quotas(None, self.OWN, self.OWN)


def test_a_quota_that_another_agent_left_on_the_group_stays_and_is_reported(node):
    node.kubelet.groups["BestEffort"].limit_cpu(TENTH // 2)
    suppress(node, "quota")
    node.await_setting("Replaced", "a tighter limit that sublet did not set")
    assert quota(node.kubelet.groups["BestEffort"]) == TENTH // 2


def test_a_spinning_pod_gets_no_more_than_the_budget_and_a_wiped_quota_is_repaired(node):
    suppress(node, "none")
    job = Held(node, SPIN)
    job.await_let_go()
    suppress(node, "quota")
    job.await_held()

    started, before = time.monotonic(), job.group.cpu_seconds()
    wait_for("it to use some CPU", lambda: job.group.cpu_seconds() - before > 3 * TENTH / 100_000)
    assert (job.group.cpu_seconds() - before) / (time.monotonic() - started) < 1.25 * TENTH / 100_000

    job.group.limit_cpu(None)
    job.await_held()
    wait_for("the repair to be told", lambda: "repairing a change made by someone else" in node.log())
    suppress(node, "quota", minimum="30%")
    job.await_held(3 * TENTH)
    assert f"={2 * TENTH} (was {TENTH})" in node.log()
    suppress(node, "none")
    job.await_let_go()


def test_a_limit_that_the_runtime_was_given_is_set_aside_too_and_comes_back_after_a_kill(node):
    job = Held(node)
    job.pod.containers["main"].limit_cpu(job.OWN)
    suppress(node, "quota")
    job.await_held()
    node.kill()
    job.await_let_go()


def test_without_an_agent_each_pod_has_its_own_limit_again(node):
    job = Held(node)
    untouched = [knobs(each) for each in job.groups]
    suppress(node, "quota")
    job.await_held()
    node.stop()
    assert tuple(map(quota, job.groups)) == (None, job.OWN, job.OWN)
    node.start()
    job.await_held()
    node.kill()
    job.await_let_go()
    assert node.restore().returncode == 0
    assert [knobs(each) for each in job.groups] == untouched


@with_cpusets
def test_batch_leaves_a_cpu_that_becomes_exclusive_and_is_not_put_back_on_it(node):
    suppress(node, "cpuset", minimum="100%")
    job, bystander = node.launch("job", lent(cpu=500), SLEEP), node.launch("bystander", {}, SLEEP)
    node.await_view()
    assert affinity(job) == CPUS

    database = node.launch("db", WHOLE_CPU, SLEEP)
    node.kubelet.assign_cpus(database, "main", [FIRST])
    node.await_view()
    shared = CPUS - {FIRST}
    wait_for("batch to leave it", lambda: affinity(job) == affinity(bystander) == shared)
    # The kubelet's own write comes later, and changes nothing that the agent could see.
    node.kubelet.assign_cpus(job, "main", shared)
    node.stop()
    assert (affinity(job), affinity(database)) == (shared, {FIRST})
    assert "default/db" not in node.log()


@with_cpusets
def test_a_pod_starts_while_batch_is_squeezed_and_every_way_out_frees_it(rig):
    rig.extra_flags = ["--no-watchdog"]
    rig.boot()
    reserve(rig, f'{{"reservedCPUs": "{",".join(map(str, CPUS - {FIRST}))}"}}')
    first = rig.launch("first", lent(cpu=500), SLEEP)
    suppress(rig, "cpuset")
    wait_for("the first to be confined", lambda: affinity(first) == {FIRST})
    second = rig.launch("second", lent(cpu=500), SLEEP)
    rig.kubelet.assign_cpus(second, "main", CPUS)

    def await_cpus(cpus):
        wait_for(f"batch to run on {cpus}", lambda: affinity(first) == affinity(second) == cpus)

    await_cpus({FIRST})
    group = rig.kubelet.groups["BestEffort"]
    suppress(rig, "quota")
    await_cpus(CPUS)
    wait_for("the quota", lambda: quota(group))
    wait_for("it to let go of the cpuset hierarchy", lambda: not any("/cpuset/" in path for path in open_files(rig)))
    suppress(rig, "cpuset")
    await_cpus({FIRST})
    wait_for("the quota to go", lambda: quota(group) is None)
    rig.kill()
    await_cpus({FIRST})
    assert rig.restore().returncode == 0
    await_cpus(CPUS)


@with_cpusets
def test_what_keeps_it_from_choosing_cpus_is_reported(node):
    job = node.launch("job", lent(cpu=500), SLEEP)
    reserve(node, '{"reservedCPUs": "0-4095"}')
    suppress(node, "cpuset")
    node.await_setting("Unsupported", "every CPU is reserved or given out exclusively")
    assert affinity(job) == CPUS
    reserve(node, '{"reservedCPUs": "all"}')
    node.await_setting("Failed", 'sets nothing aside: reservedCPUs: "all" is not a list of CPUs')


def test_without_the_cpuset_controller_it_says_so_and_the_rest_is_managed(node):
    suppress(node, "cpuset")
    pod = node.kubelet.start(node.create("job", container(resources=lent(cpu=300))))
    node.await_setting("Unsupported", "lack the cpuset controller")
    wait_for("its own limit", lambda: quota(pod.group) == 30_000)
