"""The plugins that go by the kernel's pressure figures and watermarks. Only for the guest: they fill its memory."""

import subprocess
from pathlib import Path

import pytest

from lab.checkout import built
from lab.waiting import wait_for
from tests.host.conftest import rig  # noqa: F401

SCALE_FACTOR = Path("/proc/sys/vm/watermark_scale_factor")
OFF = {"enabled": False}


@pytest.fixture
def agent(rig):  # noqa: F811
    return rig


def pressures(agent):
    return {each["plugin"] for each in agent.status()["pressures"]}


def await_eviction(agent, job, words):
    assert job.wait() == -15
    assert words in agent.actions("evict")[0]["reason"]


def test_a_service_whose_files_no_longer_fit_gets_batchs_memory(agent):
    stall = {"enabled": True, "at": "2%", "tolerance": "3s"}
    agent.start_with("--memory-capacity", "300Mi", memory=OFF, eviction={"memoryStall": stall})
    data = agent.folder / "data"
    write = f"dd if=/dev/zero of={data} bs=1M count=150 conv=fsync status=none"
    web, _ = agent.launch(
        "service", "web", ["sh", "-c", f"{write}; echo started; while :; do cat {data} >/dev/null; done"]
    )
    agent.await_rounds()
    assert not pressures(agent)

    job, _ = agent.hog("batch", "job", 220)
    await_eviction(agent, job, "the pool is full, and 1 service waits for memory")
    wait_for("the stall to end", lambda: not pressures(agent))
    assert web.poll() is None


def test_a_machine_full_of_cache_is_above_the_watermark_and_one_full_of_batch_is_not(agent):
    before = SCALE_FACTOR.read_text()
    total_mib = int(Path("/proc/meminfo").read_text().split()[1]) // 1024
    SCALE_FACTOR.write_text("3000")
    try:
        agent.start_with(memory=OFF, eviction={"memoryWatermark": {"enabled": True, "tolerance": "10s"}})
        small, _ = agent.hog("batch", "small", 8)
        sparse = agent.folder / "sparse"
        subprocess.run(f"truncate -s {total_mib}M {sparse} && cat {sparse} >/dev/null", shell=True, check=True)
        wait_for("reclaim to catch up", lambda: not pressures(agent))
        assert not agent.actions("evict")

        job = agent.run(
            "batch", [built("bench/sublet-grow"), "--to", str(total_mib * 7 // 10), "--rate", "1024"], name="job"
        )
        await_eviction(agent, job, "background reclaim cannot keep it")
        assert small.poll() is None
    finally:
        SCALE_FACTOR.write_text(before)
