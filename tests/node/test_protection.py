"""With the chart's defaults, on a real kubelet: a service keeps its page cache, and batch gives way on the disk."""

from lab.host.cgroups import MIB, counter_in
from lab.node.machine import eventually
from tests.node.cgroup_files import await_kubelet_update
from tests.node.pods import container, lent, manifest

TABLES_MIB = 96
DATA = {"volumes": [{"name": "data", "hostPath": {"path": "/var/tmp/protection"}}]}
MOUNTS = [{"name": "data", "mountPath": "/data"}]
SERVE = "while :; do cat /data/tables >/dev/null; sleep 2; done"


def test_a_service_keeps_its_cache_and_batch_has_bounds_that_outlast_the_kubelet(node, pods, release):
    total_mib = int(node.guest.read("/proc/meminfo").split()[1]) // 1024
    node.guest.run(
        "mkdir -p /var/tmp/protection && cd /var/tmp/protection && "
        f"dd if=/dev/zero of=tables bs=1M count={TABLES_MIB} oflag=direct && truncate -s {2 * total_mib}M archive"
    )
    release.install()
    release.apply_policy({})
    requests = {"requests": {"cpu": "50m", "memory": f"{2 * TABLES_MIB}Mi"}}
    pods.create(manifest("db", container(command=f"({SERVE})", resources=requests, volumeMounts=MOUNTS), **DATA))
    db = node.pod_cgroup(pods.running("db"))
    levels = [db, node.class_cgroup("Burstable"), node.class_cgroup("Guaranteed")]

    def least_protection():
        return min(int(node.guest.read(f"{group}/memory.low")) for group in levels)

    resources = lent(cpu_request=100, cpu_limit=1000, mebibytes=64)
    pods.create(
        manifest(
            "scan",
            container(on_usr1="(cat /data/archive >/dev/null; echo scanned)", resources=resources, volumeMounts=MOUNTS),
            **DATA,
        )
    )
    scan = pods.admitted("scan")
    job = node.pod_cgroup(scan)
    eventually("its cache to be protected", lambda: least_protection() >= TABLES_MIB * MIB)
    refaults = counter_in(node.guest.read(f"{db}/memory.stat"), "workingset_refault_file")

    pods.signal(scan, "USR1")
    pods.await_output("scan", "scanned")
    await_kubelet_update(node)
    assert counter_in(node.guest.read(f"{db}/memory.stat"), "workingset_refault_file") == refaults
    assert least_protection() >= TABLES_MIB * MIB
    assert "max" not in {
        node.guest.read(f"{group}/pids.max").strip() for group in (job, node.class_cgroup("BestEffort"))
    }
    release.uninstall()
    assert least_protection() == 0
    node.guest.run("rm -r /var/tmp/protection")


def test_batch_is_limited_on_a_slow_disk_that_a_service_waits_for(node, pods, release):
    pods.remove_all()
    node.guest.run("modprobe null_blk mbps=8 && udevadm settle")
    disk = node.guest.read("/sys/block/nullb0/dev").strip()
    release.install()
    release.apply_policy({})

    def reader(name, script, **fields):
        return manifest(name, container(command=f"({script})", securityContext={"privileged": True}, **fields))

    read = "dd if=/dev/nullb0 of=/dev/null iflag=direct status=none"
    rarely = f"while :; do {read} bs=4k count=20; sleep 0.3; done"
    pods.create(reader("db", rarely, resources={"requests": {"cpu": "100m"}}), reader("proxy", rarely))
    db, proxy = (node.pod_cgroup(pods.running(name)) for name in ("db", "proxy"))
    flat_out = f"for _ in 1 2 3 4; do {read} bs=64k & done; wait"
    pods.create(reader("job", flat_out, resources=lent(cpu_request=100, cpu_limit=1000, mebibytes=64)))
    job = node.pod_cgroup(pods.admitted("job"))
    eventually("a limit on the job", lambda: node.guest.read(f"{job}/io.max").startswith(disk))
    assert {node.guest.read(f"{group}/io.max") for group in (db, proxy, node.class_cgroup("BestEffort"))} == {""}
    release.uninstall()
    pods.remove_all()
