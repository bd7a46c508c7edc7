"""From `helm install` to `helm uninstall`, with the default policy."""

from lab.host.cgroups import MIB
from lab.node.machine import eventually
from lab.objects.api import BATCH_CPU, BATCH_MEMORY
from tests.node.cgroup_files import assert_becomes, assert_files_become, kernel_kills, settings
from tests.node.pods import container, lent, manifest
from tests.node.release import REPORT
from tests.node.surge import HOG_LIMIT_MIB, growing_service, hog


def test_install_lend_schedule_evict_uninstall(node, pods, release):
    since = len(node.cluster.audit())
    pods.create(growing_service("service"), manifest("bystander"))
    # It borrows nothing and so is not drained: its values have to be put back under it.
    pods.create(manifest("labelled", labels={"sublet.io/class": "batch"}))
    lives = pods.lives("service", "bystander", "labelled")
    kills = kernel_kills(node)
    kubepods = node.class_cgroup("Guaranteed")
    before = settings(node, kubepods)

    # No policy: nothing is lent or written.
    release.install()
    agent = release.agent()
    pods.create(hog("hog"))
    eventually("the scheduler to refuse", lambda: any("batch-" in each["message"] for each in pods.events("hog")))
    assert pods.get("hog")["status"]["phase"] == "Pending"
    assert release.advertised("capacity") == {}
    untouched = settings(node, kubepods)
    # The kubelet has added the agent's own request to the weight of its class.
    for group in before.keys() - {node.class_cgroup(agent["status"]["qosClass"])}:
        assert untouched[group] == before[group], group

    # A policy: the scheduler places batch, and its cgroups hold its limits.
    release.apply_policy({})
    pods.create(manifest("small", container(resources=lent(cpu_request=50, cpu_limit=800, mebibytes=32))))
    placed = pods.admitted("hog")
    pods.admitted("small")
    assert release.advertised().keys() == {BATCH_CPU, BATCH_MEMORY}
    assert release.is_marked_as_lending()
    eventually("the node's report", lambda: node.cluster.exists(REPORT))
    wanted = {f"{node.pod_cgroup(pods.running(name))}/cpu.idle": "1" for name in ("hog", "small", "labelled")}
    for cgroup in (node.pod_cgroup(placed), node.container_cgroup(placed, "main")):
        wanted |= {f"{cgroup}/cpu.max": "100000 100000", f"{cgroup}/memory.max": str(HOG_LIMIT_MIB * MIB)}
    assert_files_become(node, wanted)
    pods.await_output("hog", "holding")
    lives_with_small = lives | pods.lives("small")
    assert release.evictions(since) == []

    # The service grows: the one batch pod that is enough goes, through the API, and no other takes its place.
    pods.create(hog("replacement"))
    pods.signal(pods.await_output("service", "started"), "USR1")
    pods.await_output("service", "holding")
    eventually("the batch pod to go", lambda: pods.get("hog") is None)
    assert set(release.evictions(since)) == {"hog"}
    eventually("an Event", lambda: any("sublet" in each["reportingComponent"] for each in pods.events("hog")))
    assert pods.lives(*lives_with_small) == lives_with_small
    assert kernel_kills(node) == kills
    assert "nodeName" not in pods.get("replacement")["spec"]

    assert release.restarts() == {}

    # Uninstalling drains batch and leaves every file as it was.
    release.uninstall()
    assert pods.get("small") is None
    assert release.advertised("capacity") == {}
    assert_becomes("allocatable", release.advertised, {})
    assert not release.is_marked_as_lending()
    assert_becomes("the cgroups", lambda: settings(node, kubepods), before)
    node.guest.run("systemctl daemon-reload")  # it would bring back what a forgotten drop-in holds
    assert_becomes("the cgroups after a reload", lambda: settings(node, kubepods), before)
    assert pods.lives(*lives) == lives
    assert release.refusals(since) == []
