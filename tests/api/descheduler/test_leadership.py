"""Only the holder of the Lease evicts."""

import re

import pytest

from lab.cluster.fault_proxy import FaultProxy
from lab.objects.api import NAMESPACE
from lab.objects.manifests import pod, policy, replicas
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.descheduler.rig import RUNNING
from tests.cases.descheduling import NODES

LEASES = f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"
LEASE = f"{LEASES}/sublet-descheduler"
NOT_FOUND = r'^apiserver_request_total{code="404".*resource="leases".*verb="GET".*} (\S+)$'


def standing(lease="1h", deadline="30m"):
    place = ["--leader-elect-resource-name=sublet-descheduler", f"--leader-elect-resource-namespace={NAMESPACE}"]
    times = [f"--leader-elect-lease-duration={lease}", f"--leader-elect-renew-deadline={deadline}"]
    return ["--leader-elect", *place, *times, "--leader-elect-retry-period=100ms"]


@pytest.fixture(autouse=True)
def no_lease(cluster):
    cluster.delete(LEASES)


def test_a_follower_evicts_nobody_until_the_leader_hands_over(rig, cluster):
    rig.add(*NODES)
    leader = rig.start(policy({}), *standing())
    leader.await_cycles()
    rig.add(pod("web", "a"))
    follower = rig.start(policy(RUNNING), *standing())
    follower.await_log(" leads")
    wait_for("the follower to be in step", lambda: follower.page("/readyz")[0] == 200)
    leader.await_cycles(3)
    assert (follower.cycles(), rig.staying()) == ([], {"web"})
    assert "sublet_descheduler_leading 0" in follower.page("/metrics")[1]

    leader.stop()
    assert wait_for("the follower to act", follower.evicted) == ["web"]
    assert cluster.get(LEASE)["spec"]["leaseTransitions"] == 1


def test_a_leader_that_is_cut_off_stands_down_and_is_succeeded(rig, cluster):
    rig.add(*NODES)
    with FaultProxy(cluster.port) as proxy:
        leader = rig.start(policy({}), *standing("4s", "3s"), server=f"https://{LOOPBACK}:{proxy.port}")
        leader.await_cycles()
        proxy.hang_all()
        follower = rig.start(policy({}), *standing())
        follower.await_log("leading, by the Lease")
        assert "sublet_descheduler_leading 0" in leader.page("/metrics")[1]
        proxy.refuse()
        leader.stop()


def test_deleting_the_lease_does_not_end_its_holders_term(rig, cluster):
    rig.add(*NODES)
    held = {"holderIdentity": "another", "leaseDurationSeconds": 3600}
    cluster.create(LEASES, {"metadata": {"name": "sublet-descheduler"}, "spec": held})
    follower = rig.start(policy({}), *standing())
    follower.await_log("another leads")
    cluster.delete(LEASE)

    def looks():
        return sum(map(float, re.findall(NOT_FOUND, cluster.request("GET", "/metrics")[1], re.MULTILINE)))

    before = looks()
    wait_for("it to find none, several times", lambda: looks() >= before + 5)
    assert cluster.request("GET", LEASE)[0] == 404 and follower.cycles() == []


def test_a_lease_that_is_lost_in_a_cycle_ends_it(rig, cluster):
    rig.add(*NODES, *replicas("web", "a" * 40))
    leader = rig.start(policy(RUNNING), *standing(), "--client-connection-qps=0.5", "--client-connection-burst=1")
    leader.await_log("evicted shop/web-")
    cluster.patch(LEASE, {"spec": {"holderIdentity": "another"}})
    leader.await_log("the cycle was cut short: the Lease is no longer ours")
    assert 0 < len(leader.evicted()) == 40 - len(rig.staying()) < 40
