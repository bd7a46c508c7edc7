"""A service that lives in the page cache keeps it, by the count of its major faults."""

import pytest

from lab.host.cgroups import MIB
from lab.waiting import wait_for
from tests.harm import file_user, uncached_file
from tests.host.rig import grow, memory_limit, parent

POOL = ("--memory-capacity", "192Mi")
MAPPED_MIB = 80
# Other tests' work must not bring on the limits that are not being tested here.
ONLY_MEMORY = {"cpu": {"cap": {"enabled": False}}, "io": {"cap": {"enabled": False}}}

pytestmark = pytest.mark.cgroup_v2


def start_service(rig, **options):
    rig.start_with(*POOL, **ONLY_MEMORY)
    return rig.launch("service", "db", file_user("map", uncached_file(rig.folder / "tables", MAPPED_MIB)), **options)[1]


def await_working_set(rig):
    wait_for("its cache to count", lambda: rig.pod("db")["usage"]["workingCacheBytes"] >= MAPPED_MIB * MIB)


def start_scan(rig):
    return rig.launch("batch", "job", file_user("scan", uncached_file(rig.folder / "archive", 200)))


def test_a_scan_takes_nothing_from_cache_within_a_request(rig):
    service = start_service(rig, memory="100Mi")
    await_working_set(rig)
    assert rig.status()["memoryBytes"]["used"] >= MAPPED_MIB * MIB
    rig.await_rounds()
    faults = service.major_faults()
    scan, job = start_scan(rig)
    assert scan.stdout.readline() and scan.stdout.readline()
    assert service.major_faults() == faults
    assert memory_limit(parent(job)) <= (192 - MAPPED_MIB) * MIB
    if service.is_v2:
        levels = service, parent(service), parent(parent(service))
        assert min(int(group.read("memory.low")) for group in levels) >= MAPPED_MIB * MIB


@pytest.mark.alone
def test_a_job_that_grows_into_that_cache_is_ended_first(rig):
    service = start_service(rig, memory="100Mi")
    await_working_set(rig)
    faults = service.major_faults()
    job = rig.run("batch", grow(150, rate=30), name="job")
    assert "of page cache" in job.communicate()[1]
    assert service.major_faults() == faults


def test_without_a_request_a_service_shows_its_need_by_refaults(rig):
    rig.start_with(*POOL, **ONLY_MEMORY)
    scan, _ = start_scan(rig)
    assert scan.stdout.readline()
    # Read and not mapped, its pages are no safer than the scan's.
    rig.launch("service", "db", file_user("slowly", uncached_file(rig.folder / "tables", MAPPED_MIB)))
    wait_for("some cache to count", lambda: rig.pod("db")["usage"]["workingCacheBytes"] >= MAPPED_MIB * MIB // 2)
    assert scan.poll() is None
