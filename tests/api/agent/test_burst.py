"""CPU burst, canaries, annotations and `sublet explain`."""

import subprocess

import pytest

from lab.checkout import built
from lab.waiting import wait_for
from tests.api.agent.rig import limits
from tests.host.rig import burst, burst_file, knobs, quota

ANNOTATION = "koordinator.sh/cpuBurst"
SPIN = [built("bench/sublet-spin"), "--threads", "1"]
# Whatever else this machine runs, short of filling it.
SCALE = {"mode": "scale", "ceiling": "140%", "budget": "unlimited", "nodeThreshold": "100%"}
FIRST_HALF = {"e", "f"}  # No release may draw others.


def bursts(pod):
    return [burst(group) for group in (pod.group, *pod.containers.values())]


def quotas(pod):
    return [quota(group) for group in (pod.group, *pod.containers.values())]


def await_bursts(pod, *wanted):
    wait_for(f"the bursts {wanted}", lambda: bursts(pod) == list(wanted))


def raised(node):
    """A spinning service at its ceiling."""
    pod = node.limited("web", 100)
    spinner = pod.containers["main"].start(SPIN, stdout=subprocess.DEVNULL)
    wait_for("the ceiling", lambda: quotas(pod) == [14_001, 14_001])
    return pod, spinner


def test_burst_is_capped_at_the_quota_reaches_sidecars_and_is_explained(node):
    pod = node.limited("web", 500, sidecar=True)
    node.apply("fast", cpu={"burst": {"mode": "kernel", "amount": "1000%"}})
    await_bursts(pod, 100_000, 50_000, 50_000)
    node.await_setting("Replaced", "capped at 100%")
    node.await_setting("Applied", burst_file(pod.group))

    key = ("main", burst_file(pod.group))
    setting = wait_for("the audit trail", lambda: (each := node.explain("default/web")[key])["changedAt"] and each)
    assert [setting[key] for key in ("value", "kernel", "original", "source")] == ["50000", "50000", "0", "policy fast"]
    assert setting["reason"].startswith("1000% of its limit of 500m CPU, capped at that limit")
    table = subprocess.run(node.command("explain", "web"), capture_output=True, text=True).stdout
    assert "default/web is a service, under policy fast" in table and setting["reason"] in table
    assert 'did you mean "web"' in subprocess.run(node.command("explain", "wbe"), capture_output=True, text=True).stderr

    node.await_view()
    assert node.log().count("capped at 100%") == 1
    node.apply("spare", podSelector={}, exempt=True)
    await_bursts(pod, 0, 0, 0)


@pytest.mark.cgroup_v2
def test_a_resize_below_the_burst_completes_and_one_above_it_is_followed(node):
    pod = node.limited("web", 500)
    main = pod.containers["main"]
    node.apply(cpu={"burst": {"mode": "kernel"}})
    await_bursts(pod, 50_000, 50_000)
    with pytest.raises(OSError, match="Invalid argument"):
        main.limit_cpu(20_000)

    node.cluster.resize(pod.path, limits(200))
    await_bursts(pod, 20_000, 20_000)
    main.limit_cpu(20_000)
    pod.group.limit_cpu(20_000)
    node.report_resize(pod, limits(200))

    node.cluster.resize(pod.path, limits(800))
    node.await_view()
    assert bursts(pod) == [20_000, 20_000]
    pod.group.limit_cpu(80_000)
    main.limit_cpu(80_000)
    node.report_resize(pod, limits(800))
    await_bursts(pod, 80_000, 80_000)
    assert quotas(pod) == [80_000, 80_000]


def test_a_throttled_service_gets_more_quota_until_it_no_longer_needs_it(node):
    node.apply(cpu={"burst": {**SCALE, "decayAfter": "0s"}})
    pod, spinner = raised(node)
    spinner.kill()
    wait_for("its own limit", lambda: quotas(pod) == [10_000, 10_000])
    assert not [each for each in node.status()["skips"] if "Invalid argument" in each["reason"]]


@pytest.mark.cgroup_v2
def test_a_dead_agent_leaves_neither_burst_nor_a_raised_quota(node):
    node.apply(cpu={"burst": {**SCALE, "mode": "both"}})
    pod, _ = raised(node)
    assert bursts(pod) == [10_000, 10_000]
    node.kill()
    wait_for("the watchdog", lambda: (quotas(pod), bursts(pod)) == ([10_000, 10_000], [0, 0]))
    node.start()
    wait_for("its successor", lambda: quotas(pod) == [14_001, 14_001])
    node.stop()
    assert (quotas(pod), bursts(pod), knobs(pod.group)["marks"]) == ([10_000, 10_000], [0, 0], [])


def test_a_quota_that_somebody_else_wrote_is_neither_raised_nor_taken_back(node):
    node.apply(cpu={"burst": SCALE})
    pod, _ = raised(node)
    # What a resize to the very amount of the raise writes, and an operator in an emergency.
    pod.containers["main"].limit_cpu(14_000)
    node.await_setting("Replaced", "not the one that its limit gives")
    pod.group.limit_cpu(14_000)
    node.await_view()
    node.stop()
    assert quotas(pod) == [14_000, 14_000]


def test_a_canary_widens_without_dropping_a_pod_and_leaving_it_restores_across_a_restart(node):
    pods = {name: node.limited(name, labels={"app": "web"}) for name in ("a", "b", *FIRST_HALF)}
    other = node.limited("other")

    def roll_out(percent):
        canary = {"name": "faster", "percent": percent, "cpuBurst": {"mode": "kernel"}}
        node.apply(canaries=[{**canary, "podSelector": {"matchLabels": {"app": "web"}}}])

    def members():
        return {name for name, pod in pods.items() if bursts(pod) != [0, 0]}

    roll_out("50%")
    wait_for("the first half", lambda: members() == FIRST_HALF)
    roll_out("100%")
    wait_for("all", lambda: members() == pods.keys())
    assert node.explain("a")["main", burst_file(other.group)]["source"] == "canary faster over policy default"
    assert "restore" not in [each["action"] for each in node.status()["recent"]] and bursts(other) == [0, 0]
    node.restart()
    roll_out("50%")
    wait_for("the rest to leave", lambda: members() == FIRST_HALF)


def test_an_annotation_is_bounded_and_a_malformed_one_is_reported_once(node):
    node.apply(cpu={"burst": {"mode": "kernel", "amount": "50%"}})
    modest = node.limited("modest", annotations={ANNOTATION: '{"cpuBurstPercent": 10}'})
    greedy = node.limited("greedy", annotations={ANNOTATION: '{"policy": "auto", "cpuBurstPercent": 100}'})
    broken = node.limited("broken", annotations={ANNOTATION: '{"cpuBurstPercent": 10\x1b[2J'})
    for pod, wanted in ((modest, 5_000), (greedy, 25_000), (broken, 25_000)):
        await_bursts(pod, wanted, wanted)
    node.await_setting("Replaced", "cut to what spec.annotations allows")
    assert "not valid JSON" in wait_for("the event", lambda: node.events("broken"))["AnnotationIgnored"]

    node.cluster.patch(broken.path, {"metadata": {"labels": {"changed": "yes"}}})
    node.await_view()
    events = node.cluster.get("/apis/events.k8s.io/v1/namespaces/default/events")["items"]
    assert [each["reason"] for each in events if each["reportingInstance"] == node.node].count("AnnotationIgnored") == 1
    assert node.log().count("its annotation is ignored") == 1 and "\x1b" not in node.log()
