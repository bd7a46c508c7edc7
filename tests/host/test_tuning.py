"""CPU burst and canaries on a plain host."""

import subprocess

import pytest

from lab.host.cgroups import MIB
from lab.waiting import wait_for
from tests.host.rig import burst, is_running, quota, spin


def limited_service(rig, name, microseconds=20_000):
    group, path, _ = rig.foreign_group(name)
    group.limit_cpu(microseconds)
    return group, {"name": name, "class": "service", "cgroup": path}


@pytest.mark.cgroup_v2
def test_a_service_with_a_quota_gets_the_kernels_burst_until_the_agent_dies(rig):
    group, limited = limited_service(rig, "limited")
    free, path, _ = rig.foreign_group("free")
    named = [limited, {"name": "free", "class": "service", "cgroup": path}]
    rig.start_with(hostWorkloads=named, cpu={"burst": {"mode": "kernel", "amount": "50%"}})
    wait_for("its burst", lambda: burst(group) == 10_000)
    group.limit_cpu(40_000)
    wait_for("a burst that follows its owner's quota", lambda: burst(group) == 20_000)
    assert burst(free) == 0
    watchdog = rig.watchdog()
    rig.kill()
    wait_for("the watchdog to finish", lambda: not is_running(watchdog), seconds=30)
    assert (burst(group), quota(group)) == (0, 40_000)


@pytest.mark.alone  # A quota is raised only on a machine with CPU to spare.
def test_a_throttled_service_has_its_quota_raised_to_the_ceiling_and_given_back(rig):
    group, limited = limited_service(rig, "limited", 5_000)
    group.start(spin(1), stdout=subprocess.DEVNULL)
    rules = {"mode": "scale", "ceiling": "150%", "budget": "unlimited", "nodeThreshold": "100%"}
    rig.start_with(hostWorkloads=[limited], cpu={"burst": rules})
    wait_for("the ceiling", lambda: quota(group) // 10 == 750, seconds=60)
    rig.await_rounds()
    assert quota(group) // 10 == 750, "its own raise is not taken for its owner's limit"
    rig.write_policy(hostWorkloads=[limited])
    wait_for("its own quota", lambda: quota(group) == 5_000)


def test_a_canary_reaches_its_share_of_services_and_widening_drops_none(rig):
    groups, named = zip(*(limited_service(rig, f"web-{number}") for number in range(8)), strict=True)

    def drawn_at(percent):
        canary = {"name": "faster", "percent": percent, "cpuBurst": {"mode": "kernel"}}
        rig.write_policy(f"at-{percent[:-1]}", hostWorkloads=named, canaries=[canary])
        wait_for("the policy", lambda: rig.status()["policy"]["name"] == f"at-{percent[:-1]}")
        planned = {each["target"] for each in rig.status()["writes"] if "by canary faster" in each["reason"]}
        wanted = [20_000 * (f"pod/host/{each['name']}" in planned) for each in named]
        wait_for("the values", lambda: [burst(group) for group in groups] == wanted)
        return planned

    rig.start_with()
    half, most = drawn_at("40%"), drawn_at("80%")
    assert set() < half < most
    assert drawn_at("0%") == set()


@pytest.mark.cgroup_v2
def test_a_canary_gives_memory_qos(rig):
    group, path, _ = rig.foreign_group("db")
    canary = {"name": "safer", "percent": "100%", "memoryQoS": {"enabled": True, "min": "25%"}}
    rig.start_with(
        hostWorkloads=[{"name": "db", "class": "service", "cgroup": path, "memory": "64Mi"}], canaries=[canary]
    )
    if group.is_v2:
        wait_for("its protection", lambda: group.read("memory.min") == str(16 * MIB))
    else:
        assert "memory QoS needs cgroup v2" in [each["reason"] for each in rig.status()["skips"]]
