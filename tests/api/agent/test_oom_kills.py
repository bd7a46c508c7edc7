"""Kills by the kernel reach the audit trail, whatever the runtime says of them."""

import signal

import pytest

from lab.waiting import wait_for
from tests.host.rig import grow


def report_end(node, pod, number, reason):
    ended = {"reason": reason, "exitCode": 137, "containerID": f"containerd://{number}"}
    pod.statuses["containerStatuses"]["main"]["lastState"] = {"terminated": ended}
    node.kubelet.report(pod)


def entries(node, name):
    return node.log().count(f"oom-kill pod/default/{name}: the kernel killed")


def test_a_kill_that_the_runtime_reports(node):
    node.lend()
    web = node.service("web", 1)
    node.await_view()
    report_end(node, web, 1, "OOMKilled")
    wait_for("the entry", lambda: entries(node, "web"))


@pytest.mark.alone
@pytest.mark.cgroup_v2
def test_a_kill_that_the_runtime_missed_is_told_once_and_another_sigkill_is_not(node):
    node.lend()
    web, last = node.limited("web"), node.service("last", 1)
    node.await_view()
    report_end(node, web, 1, "Error")
    report_end(node, last, 2, "OOMKilled")  # The watch keeps the order, so the agent has then seen the end before it.
    wait_for("the other's entry", lambda: entries(node, "last") == 1)
    assert entries(node, "web") == 0

    # Cgroup v1 counts a kill only in the victim's own group.
    group = web.containers["main"] if web.group.is_v2 else web.group
    assert group.start(grow(200)).wait() == -signal.SIGKILL
    report_end(node, web, 3, "Error")
    wait_for("the entry", lambda: entries(node, "web"))

    web.statuses["containerStatuses"]["main"]["restartCount"] = 2
    node.kubelet.report(web)
    report_end(node, web, 4, "Error")
    report_end(node, last, 5, "OOMKilled")
    wait_for("the other's second entry", lambda: entries(node, "last") == 2)
    assert entries(node, "web") == 1
