"""Memory QoS and block I/O on cgroup v2, judged by their effect. Only for the guest."""

import subprocess
import time
from pathlib import Path

import pytest

from lab.host.cgroups import MIB, kernel_oom_kills
from lab.waiting import wait_for
from tests.api.agent.conftest import cluster, node, rig  # noqa: F401
from tests.api.agent.rig import lent, limits
from tests.api.agent.test_block_io import disk_limits, some_disk
from tests.host.rig import grow

FILES = ("memory.min", "memory.low", "memory.high", "memory.oom.group")


@pytest.fixture
def agent(node):  # noqa: F811
    return node


def apply_qos(agent, **qos):
    """Without the taking back, which would drop batch's cache by itself."""
    agent.apply(memory={"enabled": False, "qos": {"enabled": True, **qos}})


def shell(pod, script):
    return pod.containers["main"].start(["sh", "-c", script]).wait()


def cache_mib(pod):
    return pod.group.counter("memory.stat", "file") / MIB


def await_value(group, file, mebibytes):
    wanted = mebibytes if isinstance(mebibytes, str) else str(mebibytes * MIB)
    wait_for(f"{file} to be {wanted}", lambda: group.read(file) == wanted)


def levels(agent, pod):
    return pod.containers["main"], pod.group, agent.kubelet.groups["Burstable"], agent.kubelet.root


def test_a_protected_service_keeps_its_page_cache_while_batch_thrashes(agent):
    agent.kubelet.limit_memory(160 * MIB)
    web, job = agent.limited("web", 2000, 64, 96), agent.launch("job", lent(cpu=2000))
    for name, size in (("data", 48), ("dump", 400)):
        subprocess.run(["truncate", "-s", f"{size}M", agent.folder / name], check=True)

    def cache_after_thrashing():
        assert (
            shell(web, f"cat {agent.folder}/data >/dev/null") == shell(job, f"cat {agent.folder}/dump >/dev/null") == 0
        )
        return cache_mib(web)

    assert cache_after_thrashing() < 24
    apply_qos(agent)
    for group in levels(agent, web):
        await_value(group, "memory.low", 64)
    assert cache_after_thrashing() >= 47
    agent.await_setting("Unsupported", "has no protection, so pods have none when the whole node is short")


def test_a_service_protected_in_full_can_stream_a_file_larger_than_its_limit(agent):
    web, kills = agent.limited("web", 2000, 40, 40), kernel_oom_kills()
    apply_qos(agent, services={"min": "100%"})
    await_value(web.containers["main"], "memory.min", 32)
    assert shell(web, f"dd if=/dev/zero of={agent.folder}/big bs=1M count=100 status=none") == 0
    assert kernel_oom_kills() == kills


@pytest.mark.parametrize("kind", ["services", "batch"])
def test_a_stall_under_memory_high_is_lifted(agent, kind):
    resources = {**lent(memory="160Mi"), "requests": lent(memory="32Mi")["requests"]}
    pod = agent.limited("web", 2000, 32, 160) if kind == "services" else agent.launch("job", resources)
    main = pod.containers["main"]
    apply_qos(agent, **{kind: {"high": "25%"}})
    await_value(main, "memory.high", 64)
    assert main.start(grow(120), stdout=subprocess.PIPE).stdout.readline()
    assert main.read("memory.high") == "max" and "high 0" not in main.read("memory.events")
    agent.await_setting("Replaced", "lifted, since it would stall")


def test_background_reclaim_keeps_room_below_the_limit(agent):
    web = agent.limited("web", 2000, 32, 100)
    assert shell(web, f"truncate -s 80M {agent.folder}/data && cat {agent.folder}/data >/dev/null") == 0
    assert cache_mib(web) >= 79
    apply_qos(agent, services={"reclaimAt": "60%", "reclaimStep": "10%"})
    wait_for("the reclaim", lambda: cache_mib(web) < 60)
    assert cache_mib(web) > 30
    agent.await_setting("Replaced", "replaced by memory.reclaim")


def test_values_follow_a_resize_and_all_are_restored_after_a_restart(agent):
    web = agent.limited("web", 500, 32, 64, sidecar=True)
    groups = [web.containers["sidecar"], *levels(agent, web)]

    def values():
        return [[group.read(file) for file in FILES] for group in groups]

    def await_lows(*mebibytes):
        wait_for(f"the lows {mebibytes}", lambda: [int(each[1]) // MIB for each in values()] == list(mebibytes))

    before = values()
    apply_qos(agent, services={"high": "50%", "oomGroup": "class"})
    await_lows(32, 32, 64, 64, 64)
    wait_for("oom.group", lambda: [each[3] for each in values()] == ["1", "1", "1", "1", "0"])

    agent.cluster.resize(web.path, limits(500, 48, 128))
    agent.await_view()
    await_lows(32, 32, 64, 64, 64)
    agent.report_resize(web, limits(500, 48, 128))
    await_lows(32, 48, 80, 80, 80)
    await_value(web.containers["main"], "memory.high", 88)
    agent.cluster.resize(web.path, limits(500, 16, 32))
    await_lows(32, 16, 48, 48, 48)
    await_value(web.containers["main"], "memory.high", 24)

    agent.kill()
    await_value(web.containers["main"], "memory.high", "max")
    agent.apply(memory={"enabled": False})
    agent.start()
    wait_for("the old values", lambda: values() == before)


def test_it_does_not_fight_a_kubelet_with_its_own_memory_qos(agent):
    web = agent.limited("web", 500, 32, 64)
    main = web.containers["main"]
    apply_qos(agent, services={"high": "50%"})
    await_value(main, "memory.high", 48)
    for group in levels(agent, web):
        await_value(group, "memory.min", 16)
        group.write("memory.min", 32 * MIB)
    main.write("memory.high", 60 * MIB)
    agent.await_setting("Replaced", "the kubelet's MemoryQoS")
    agent.await_view()
    assert agent.status()["repairs"] == 0
    agent.stop()
    assert agent.restore().returncode == 0
    assert {group.read("memory.min") for group in levels(agent, web)} == {str(32 * MIB)}
    assert (main.read("memory.high"), main.read("memory.low")) == (str(60 * MIB), "0")


def test_batch_is_held_to_its_limit_and_a_weight_is_inert_without_bfq(agent):
    path, number = some_disk()
    group, job = agent.kubelet.groups["BestEffort"], agent.launch("job", lent(cpu=2000))
    agent.apply(io={"batch": [{"device": "*", "readBytes": "2Mi", "weight": 10}]})
    wait_for("the limit", lambda: disk_limits(group)[0] == 2 * MIB)
    started = time.monotonic()
    assert shell(job, f"dd if={path} of=/dev/null bs=256k count=48 iflag=direct status=none") == 0
    assert 12 / (time.monotonic() - started) < 2.2
    agent.await_setting("Unsupported", f"a weight is inert on {path}")

    scheduler = Path(f"/sys/block/{Path(path).name}/queue/scheduler")
    before = scheduler.read_text().partition("[")[2].partition("]")[0]
    subprocess.run(["modprobe", "bfq"], check=True)
    scheduler.write_text("bfq")
    try:
        wait_for("the weight", lambda: f"{number} 10" in group.read("io.bfq.weight"))
        agent.apply(io={"batch": []})
        wait_for("none", lambda: (group.read("io.bfq.weight"), disk_limits(group)) == ("default 100", [None, None]))
    finally:
        scheduler.write_text(before)
