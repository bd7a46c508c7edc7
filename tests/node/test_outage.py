"""The node cannot reach its API server."""

from lab.node.machine import eventually
from tests.node.cgroup_files import assert_files_become, kernel_kills
from tests.node.surge import growing_service, hog


def test_an_agent_that_restarts_in_an_outage_still_protects_a_service(node, pods, release):
    pods.create(growing_service("service"), hog("hog"))
    service = pods.await_output("service", "started")
    release.install()
    release.apply_policy({})
    pods.admitted("hog")
    batch = pods.await_output("hog", "holding")
    assert_files_become(node, {f"{node.pod_cgroup(batch)}/cpu.idle": "1"})
    agent, lives, kills = release.agent(), pods.lives("service"), kernel_kills(node)

    def agent_processes():
        return node.guest.run("pgrep --full '^[^ ]*sublet agent'", check=False).stdout.split()

    (first,) = agent_processes()
    node.cluster.stop()
    try:
        node.guest.run(f"kill -KILL {first}")
        eventually("the kubelet to start another agent", lambda: set(agent_processes()) - {first})
        pods.signal(service, "USR1")
        eventually(
            "the service to finish growing", lambda: "holding" in node.logs(service) or kernel_kills(node) != kills
        )
    finally:
        node.cluster.start()
    assert kernel_kills(node) == kills
    assert pods.lives("service") == lives
    assert "kill pod/default/hog" in release.log()
    eventually("the batch pod to end", lambda: not (pod := pods.get("hog")) or pod["status"]["phase"] == "Failed")
    assert release.agent()["metadata"]["uid"] == agent["metadata"]["uid"]
