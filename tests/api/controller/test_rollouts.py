"""The controller's side of a rollout. The tests write the reports, so they decide what it sees and when."""

import itertools
import json
import random

import pytest

from lab.checkout import SAMPLES
from lab.cluster.fault_proxy import FaultProxy
from lab.objects.api import POLICIES, qos_policy
from lab.objects.rollouts import group
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.controller.rig import steps

CHANGE = {"cpu": {"burst": {"mode": "scale"}}}
QUICK_LEASE = "--leader-elect-lease-duration=6s"
SAMPLE = SAMPLES / "policy-status-1.json"


def begin(fleet, *percents):
    assert fleet.apply()["stable"] == {"revision": 1, "settings": {}}
    return fleet.apply(**CHANGE, rollout=steps(*percents))


def bear_witness(fleet, seconds=2, members=10, growth=1):
    """Five nodes report on the present step."""
    canary, luck = fleet.status()["canary"], random.Random(1)
    for node in "abcde":
        groups = {"canary": group(members, luck, growth), "control": group(30, luck)} if members else {}
        seen = {"id": canary["id"], "basisPoints": canary["basisPoints"], "seconds": seconds, **groups}
        fleet.report(node, rollouts=[seen])


def outcomes(status):
    return [(each["revision"], each["outcome"]) for each in status["history"]]


def test_it_waits_for_the_hold_and_for_evidence_and_then_advances(fleet, cluster):
    fleet.start()
    begin(fleet, 10, 50)
    fleet.await_status(step="1/2", says="no agent has reported")
    bear_witness(fleet, seconds=1)
    fleet.await_status(phase="Progressing", step="1/2", says="0 of 5 nodes have run it")
    bear_witness(fleet, members=0)
    fleet.await_status(phase="Waiting", step="1/2", says="too little evidence")
    assert cluster.kubectl("get", "qospolicy", "default", "--no-headers").stdout.split()[2:4] == ["Waiting", "1/2"]

    bear_witness(fleet)
    assert fleet.await_status(step="2/2", says="0 of 5 nodes")["canary"]["basisPoints"] == 5000
    bear_witness(fleet)
    cluster.kubectl("wait", "qospolicy/default", "--for=condition=RolledOut", "--timeout=60s")
    status = fleet.status()
    assert (status["stable"], "canary" in status) == ({"revision": 2, "settings": CHANGE}, False)
    assert outcomes(status) == [(1, "RolledOut"), (2, "RolledOut")]


def test_a_worse_canary_is_rolled_back_before_its_hold_and_stays_so_until_a_retry(fleet, cluster):
    fleet.start()
    uid = begin(fleet, 10, 50)["canary"]["id"]
    bear_witness(fleet, seconds=0, growth=2)
    cluster.kubectl("wait", "qospolicy/default", "--for=condition=RolledBack", "--timeout=60s")
    shown = fleet.sublet("rollout", "status")
    assert "revision 2 was rolled back at step 1 of 2: memoryStall is" in shown
    assert [line.split()[:2] for line in shown.splitlines() if "Worse" in line.split()] == [["memoryStall", "Worse"]]
    whole = cluster.get(f"{POLICIES}/default")["metadata"]["uid"]
    wait_for("the event", lambda: "RolledBack" in dict(fleet.events(whole)))

    status = fleet.apply(**CHANGE, priority=1, rollout=steps(5))
    assert (status["phase"], status["stable"]["revision"], "canary" in status) == ("RolledBack", 1, False)
    (again,) = fleet.sublet("rollout", "retry", "default", "-o", "json")["rollouts"]
    assert (again["step"], again["canary"]["revision"]) == ("1/1", 3) and again["canary"]["id"] != uid
    assert outcomes(fleet.apply(rollout=steps(5))) == [(1, "RolledOut"), (2, "RolledBack"), (3, "Superseded")]
    assert fleet.status()["phase"] == "Complete"


def test_a_revision_from_which_half_of_the_nodes_withdrew_is_rolled_back(fleet):
    fleet.start()
    canary, luck = begin(fleet, 10, 50)["canary"], random.Random(1)
    seen = {"id": canary["id"], "basisPoints": canary["basisPoints"], "seconds": 0}
    for node in "ab":
        fleet.report(node, rollouts=[{**seen, "canary": group(10, luck), "control": group(30, luck)}])
    withdrawn = {**seen, "withdrawn": "shop/web was killed for memory"}
    fleet.report("c", rollouts=[withdrawn])
    fleet.await_status(phase="Progressing", says="1 of 3 nodes withdrew")
    fleet.report("d", rollouts=[withdrawn])
    fleet.await_status(phase="RolledBack", says="2 of 4 nodes withdrew: on c, shop/web was killed for memory")


def test_a_paused_rollout_stays_at_its_step_and_is_still_rolled_back(fleet):
    fleet.start()
    begin(fleet, 10, 50)
    fleet.sublet("rollout", "pause", "default")
    bear_witness(fleet)
    fleet.await_status(phase="Paused", step="1/2", says="5 of 5 nodes have run it")
    fleet.sublet("rollout", "resume", "default")
    fleet.await_status(step="2/2")
    fleet.sublet("rollout", "pause", "default")
    bear_witness(fleet, growth=2)
    fleet.await_status(phase="RolledBack")


def test_orders_need_no_controller(fleet, cluster):
    controller = fleet.start()
    begin(fleet, 10, 20, 50)
    controller.stop()
    assert "step 2/3" in fleet.sublet("rollout", "promote", "default")
    assert "aborted at step 2 of 3" in fleet.sublet("rollout", "abort", "default")
    assert "no rollout is under way" in fleet.sublet("rollout", "pause", "default", check=False)
    assert 'no QoSPolicy named "other"' in fleet.sublet("rollout", "abort", "other", check=False)

    cluster.apply(POLICIES, qos_policy("default", lending={"cpuMargin": "5%"}, rollout=steps(10, 50)))
    assert "No controller has seen its latest spec" in fleet.sublet("rollout", "status", "default")
    for flags in ((), ("--full",)):
        assert "has not begun" in fleet.sublet("rollout", "promote", "default", *flags, check=False)
    fleet.sublet("rollout", "resume", "default")
    fleet.sublet("rollout", "promote", "default", "--full")
    assert fleet.status()["stable"] == {"revision": 3, "settings": {"lending": {"cpuMargin": "5%"}}}


@pytest.mark.parametrize("change", [{"lending": {"memoryMargin": "5%"}}, {"system": {"watermarkScaleFactor": 50}}])
def test_what_is_set_for_a_whole_node_goes_by_nodes(fleet, change):
    fleet.start()
    assert begin(fleet, 10)["canary"]["by"] == "pods"
    assert fleet.apply(**change, rollout=steps(10))["canary"]["by"] == "nodes"


@pytest.mark.parametrize(
    ("other", "by"),
    [
        ({}, "pods"),
        ({"nodeNames": ["a"]}, "nodes"),
        ({"nodeSelector": {"matchLabels": {"pool": "a"}}}, "nodes"),
        ({"exempt": True}, "nodes"),
    ],
)
def test_a_new_policy_goes_by_pods_only_over_one_for_every_node(fleet, other, by):
    fleet.start()
    fleet.apply(**other)
    assert fleet.apply("burst", **CHANGE, rollout=steps(10))["canary"]["by"] == by


def test_steps_cannot_be_added_to_a_policy_that_no_controller_has_recorded(fleet, cluster):
    cluster.apply(POLICIES, qos_policy("default"))
    status, reply = cluster.request("PATCH", f"{POLICIES}/default", {"spec": {"rollout": steps(10)}})
    assert status == 422 and "start the controller first" in reply["message"]


def test_killing_each_leader_mid_step_neither_repeats_nor_skips_a_step(fleet, cluster):
    leader = fleet.start(QUICK_LEASE)
    begin(fleet, 10, 20, 50)
    start = cluster.get(f"{POLICIES}/default")["metadata"]["resourceVersion"]
    for step in (1, 2, 3):
        follower = fleet.start(QUICK_LEASE)
        fleet.await_status(step=f"{step}/3")
        bear_witness(fleet, seconds=1)
        leader.kill()
        wait_for("a new leader", follower.is_leading)
        leader = follower
        fleet.await_status(step=f"{step}/3", says="0 of 5 nodes have run it")
        bear_witness(fleet)
    fleet.await_status(phase="Complete")

    changes = cluster.request("GET", f"{POLICIES}?watch=true&resourceVersion={start}&timeoutSeconds=1")[1]
    shown = [json.loads(line)["object"]["status"].get("step", "done") for line in changes.splitlines()]
    assert [step for step, _ in itertools.groupby(shown)] == ["1/3", "2/3", "3/3", "done"]


def test_a_leader_that_was_cut_off_cannot_act_on_what_it_knew(fleet, cluster):
    with FaultProxy(cluster.port) as proxy:
        old = fleet.start(QUICK_LEASE, server=f"https://{LOOPBACK}:{proxy.port}", webhook=False)
        begin(fleet, 10, 20, 50)
        new = fleet.start(QUICK_LEASE, webhook=False)
        proxy.refuse()
        bear_witness(fleet)
        fleet.await_status(step="2/3")
        assert new.is_leading() and not old.is_leading()
        proxy.heal()
        old.await_calm()
        new.stop()
        wait_for("the old one to lead again", old.is_leading)
        bear_witness(fleet, seconds=1)
        fleet.await_status(step="2/3", says="0 of 5 nodes have run it")
        old.stop()


def test_a_status_of_format_1_is_taken_up_and_a_later_one_is_left_alone(fleet, cluster):
    sample = json.loads(SAMPLE.read_text())
    for name, version in (("default", 1), ("later", 2)):
        cluster.apply(POLICIES, qos_policy(name, **sample["spec"]))
        cluster.patch(f"{POLICIES}/{name}/status", {"status": {**sample["status"], "version": version}})
    (shown,) = fleet.sublet("rollout", "promote", "default", "-o", "json")["rollouts"]
    assert shown["canary"] == {**sample["status"]["canary"], "step": 2, "basisPoints": 5000}
    assert (shown["stable"], shown["history"]) == (sample["status"]["stable"], sample["status"]["history"])
    assert "a later release wrote it" in fleet.sublet("rollout", "abort", "later", check=False)
