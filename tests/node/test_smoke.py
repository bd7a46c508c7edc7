"""The shortest way from `helm install` to `helm uninstall`, which every run of the tests takes."""

from lab.host.cgroups import MIB
from lab.node.machine import eventually
from lab.objects.api import BATCH_CPU, BATCH_MEMORY
from tests.node.cgroup_files import assert_files_become, kernel_kills, read_all
from tests.node.pods import container, lent, manifest

# The machine uses under 20% of its memory until the service grows, and then over 35%.
EARLY = {"reclaimAt": "26%", "holdAt": "28%", "evictAt": "30%"}


def test_install_lend_evict_uninstall(node, pods, release):
    kills = kernel_kills(node)
    bound = [f"{node.class_cgroup('BestEffort')}/memory.max"]
    before = read_all(node, bound)
    grower = container(on_usr1="sublet-grow --to 400 --rate 80 --steady", resources={"requests": {"cpu": "200m"}})
    pods.create(manifest("service", grower))
    release.install()

    release.apply_policy({"memory": EARLY})
    eventually("the offer", lambda: release.advertised().keys() == {BATCH_CPU, BATCH_MEMORY})
    resources = lent(cpu_request=50, cpu_limit=500, mebibytes=64)
    pods.create(manifest("job", container(command="sublet-grow --to 20", resources=resources), restartPolicy="Never"))
    job = pods.admitted("job")
    main = node.container_cgroup(job, "main")
    limits = {f"{main}/cpu.max": "50000 100000", f"{main}/memory.max": str(64 * MIB)}
    assert_files_become(node, {f"{node.pod_cgroup(job)}/cpu.idle": "1", **limits})
    assert read_all(node, bound) != before and release.evictions() == []

    lives = pods.lives("service")
    pods.signal(pods.await_output("service", "started"), "USR1")
    eventually("the job to go", lambda: pods.get("job") is None)
    assert set(release.evictions()) == {"job"}
    assert release.agent() and release.restarts() == {}

    release.uninstall()
    assert (release.advertised("capacity"), release.is_marked_as_lending()) == ({}, False)
    assert_files_become(node, before)
    assert (pods.lives("service"), kernel_kills(node), release.refusals()) == (lives, kills, [])
