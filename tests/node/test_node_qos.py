"""CPU burst, memory QoS, system settings and block I/O, beside a real kubelet and through the chart's mounts."""

from lab.host.cgroups import MIB
from tests.node.cgroup_files import assert_files_become, await_kubelet_update, read_all, recording, settings
from tests.node.pods import container, manifest

SCALE_FACTOR = "/proc/sys/vm/watermark_scale_factor"
POLICY = {
    "cpu": {"cap": {"enabled": False}, "burst": {"mode": "kernel"}},
    "memory": {"enabled": False, "qos": {"enabled": True, "services": {"high": "50%"}}},
    "system": {"watermarkScaleFactor": 50},
    "io": {"batch": [{"device": "/dev/vda", "readBytes": "50Mi"}]},
}


def resources(millicores, request_mib):
    return {
        "requests": {"cpu": "50m", "memory": f"{request_mib}Mi"},
        "limits": {"cpu": f"{millicores}m", "memory": f"{2 * request_mib}Mi"},
    }


def test_values_survive_the_kubelet_and_resizes_and_go_with_the_chart(node, pods, release):
    pods.create(manifest("web", container(resources=resources(500, 32))))
    web = pods.running("web")
    pod, main = node.pod_cgroup(web), node.container_cgroup(web, "main")
    groups = [node.class_cgroup(name) for name in ("Burstable", "Guaranteed")]
    disk = node.guest.read("/sys/block/vda/dev").strip()
    shared = [SCALE_FACTOR, f"{node.class_cgroup('BestEffort')}/io.max", *(f"{each}/memory.low" for each in groups)]
    before = settings(node, pod), read_all(node, shared), pods.lives("web")
    release.install()
    release.apply_policy(POLICY)

    def wanted(millicores, request_mib):
        values = {
            SCALE_FACTOR: "50",
            shared[1]: f"{disk} rbps={50 * MIB} wbps=max riops=max wiops=max",
            f"{main}/memory.high": str(request_mib * MIB * 3 // 2),
            f"{main}/memory.oom.group": before[0][main]["memory.oom.group"],
        }
        for group in (pod, main):
            values |= {
                f"{group}/cpu.max": f"{millicores * 100} 100000",
                f"{group}/cpu.max.burst": str(millicores * 100),
            }
        for group in (pod, main, *groups):
            values |= {
                f"{group}/memory.low": str(request_mib * MIB),
                f"{group}/memory.min": str(request_mib * MIB // 2),
            }
        return values

    assert_files_become(node, wanted(500, 32))
    with recording(node, wanted(500, 32)) as seen:
        await_kubelet_update(node)
    assert seen == {path: {value} for path, value in wanted(500, 32).items()}

    for size in ((200, 24), (500, 32)):
        pods.resize("web", resources(*size))
        assert_files_become(node, wanted(*size))
    release.uninstall()
    assert (settings(node, pod), read_all(node, shared), pods.lives("web")) == before
