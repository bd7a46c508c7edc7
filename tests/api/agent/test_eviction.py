"""Taking memory back through the Eviction API, and without it."""

import pytest

from lab.host.cgroups import MIB, kernel_oom_kills
from lab.objects.api import BATCH_MEMORY, POLICIES
from lab.ports import reserve_port
from lab.waiting import wait_for
from tests.api.agent.rig import container, lent
from tests.host.rig import grow, memory_limit

BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
# With a job of 400 MiB this passes killAt, and the kernel has no cause to kill however late the agent is.
SHORT_OF_THE_LIMIT_MIB = 520


def protect(node, name):
    budget = {"metadata": {"name": name}, "spec": {"maxUnavailable": 0, "selector": {"matchLabels": {"app": name}}}}
    node.cluster.create(BUDGETS, budget)
    counts = {"observedGeneration": 1, "disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1}
    node.cluster.patch(f"{BUDGETS}/{name}/status", {"status": {**counts, "expectedPods": 1}})


def creep_to(node, name, mebibytes):
    """A service whose last steps are too small to look like a surge."""
    pod = node.service(name, mebibytes - 60)
    pod.containers["main"].start(grow(60, rate=20))
    return pod


def test_a_growing_service_costs_one_batch_pod_whose_replacement_stays_pending(node):
    node.lend()
    small, large = node.batch("small", 100), node.batch("large", 300)
    kills = kernel_oom_kills()
    web = creep_to(node, "web", 530)
    wait_for("the eviction", lambda: node.is_deleting(large))
    wait_for("only the survivor's request", lambda: node.offered_mib() == 120)
    assert node.cluster.get(large.path)["metadata"]["deletionGracePeriodSeconds"] == 10
    assert "memory is needed back" in "".join(wait_for("an event", lambda: node.events("large")).values())
    assert large.processes["main"].poll() is None, "it has its grace period"

    node.kubelet.finish(large)
    again = node.create("again", container(resources=lent(memory="120Mi")), bound=False)
    assert f"Insufficient {BATCH_MEMORY}" in wait_for("the scheduler's verdict", lambda: node.placement(again))
    assert not node.is_deleting(small) and web.processes["main"].poll() is None and kernel_oom_kills() == kills


def test_when_a_budget_refuses_one_victim_the_next_is_tried(node):
    node.lend()
    protect(node, "large")
    small, large = node.batch("small", 100), node.batch("large", 300, labels={"app": "large"})
    creep_to(node, "web", 530)
    wait_for("the eviction", lambda: node.is_deleting(small))
    assert not node.is_deleting(large) and large.processes["main"].poll() is None
    assert node.metrics()['sublet_eviction_requests_total{outcome="budget"}'] >= 1
    wait_for("the survivor's request", lambda: node.offered_mib() == 320)


def test_when_a_webhook_keeps_failing_for_one_victim_the_next_is_tried(node):
    node.lend()
    small, large = node.batch("small", 100), node.batch("large", 300)
    with reserve_port() as down:
        webhook = {
            "name": "down.example.com",
            "clientConfig": {"url": f"https://127.0.0.1:{down.getsockname()[1]}/"},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods/eviction"]}],
            "matchConditions": [{"name": "large", "expression": "request.name == 'large'"}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        node.cluster.create(WEBHOOKS, {"metadata": {"name": "down"}, "webhooks": [webhook]})
        try:
            trial = (f"{large.path}/eviction?dryRun=All", {"metadata": {"name": "large"}})
            wait_for("the webhook", lambda: node.cluster.request("POST", *trial)[0] == 500)
            creep_to(node, "web", 530)
            wait_for("the eviction", lambda: node.is_deleting(small))
        finally:
            node.cluster.delete(f"{WEBHOOKS}/down")


def test_a_pod_that_was_given_a_day_to_stop_is_hurried(node):
    node.lend()
    other, slow = node.batch("other", 100), node.batch("slow", 300, terminationGracePeriodSeconds=86400)
    node.cluster.delete(slow.path)
    creep_to(node, "web", 530)
    wait_for("a shorter grace", lambda: node.cluster.get(slow.path)["metadata"]["deletionGracePeriodSeconds"] <= 10)
    assert not node.is_deleting(other)


def test_a_budget_does_not_hold_when_the_kernel_is_about_to_kill(node):
    node.lend(memory={"evictAt": "80%", "killAt": "85%"})
    protect(node, "job")
    job = node.batch("job", 400, labels={"app": "job"})
    kills = kernel_oom_kills()
    web = node.service("web", SHORT_OF_THE_LIMIT_MIB)
    assert job.processes["main"].wait() == -9
    wait_for("an event", lambda: "KilledForMemory" in node.events("job"))
    assert web.processes["main"].poll() is None and kernel_oom_kills() == kills


def test_a_pod_found_over_its_limit_is_evicted(node):
    job = node.launch("job", lent(memory="20Mi"), grow(100))
    node.lend()
    wait_for("the eviction", lambda: node.is_deleting(job))


def test_with_the_api_server_away_a_restarted_agent_still_protects_services(node):
    node.lend(memory={"evictAt": "80%", "killAt": "85%"})
    job = node.batch("job", 400)
    web = node.service("web", 10)
    node.await_view()
    node.proxy.refuse()
    node.restart()
    wait_for("the stored view", lambda: "default/web" in node.pod_names())
    assert node.page("/readyz")[0] == 503 and node.page("/healthz")[0] == 200
    kills = kernel_oom_kills()
    assert web.containers["main"].start(grow(SHORT_OF_THE_LIMIT_MIB), stdout=-1).stdout.readline()
    assert job.processes["main"].wait() == -9
    assert kernel_oom_kills() == kills
    node.proxy.heal()
    node.await_ready()


def test_the_steps_come_before_the_kubelets_hard_threshold(node):
    """The Node's figures say that the kubelet evicts with 200 of its pods' 1000 MiB left."""
    node.cluster.patch(f"/api/v1/nodes/{node.node}/status", {"status": {"allocatable": {"memory": "800Mi"}}})
    node.lend(memory={"kubeletEvictionSoft": "10%"})
    limits = node.status()["machine"]["memoryLimits"]
    assert [each["kubeletThresholdBytes"] // MIB for each in limits] == [819, 200]
    job = node.batch("job", 300)
    creep_to(node, "web", 440)
    wait_for("the eviction", lambda: node.is_deleting(job))
    assert "of 800Mi that the kubelet allows" in node.log()


def test_a_pod_that_outstays_its_grace_is_killed_before_a_healthy_one_is_asked(node):
    node.lend()
    healthy, stuck = node.batch("healthy", 100), node.batch("stuck", 300, terminationGracePeriodSeconds=1)
    node.cluster.delete(stuck.path)

    def state():
        return next(pod["state"] for pod in node.status()["pods"] if pod["pod"] == "default/stuck")

    wait_for("its grace period", lambda: state() == "terminating")
    wait_for("it to be overdue", lambda: state() == "running")
    creep_to(node, "web", 530)
    assert stuck.processes["main"].wait() == -9
    assert not node.is_deleting(healthy)


@pytest.mark.parametrize("is_made_anew", [False, True], ids=["deleted", "made anew with steps"])
def test_a_borrower_keeps_its_limits_and_can_be_evicted_when_the_policy_goes(node, is_made_anew):
    node.lend()
    job = node.batch("job", 400)
    node.cluster.delete(f"{POLICIES}/default")
    if is_made_anew:
        node.apply(rollout={"by": "nodes", "steps": [{"percent": "1%", "hold": "1h"}]})
    wait_for("the policy to go", lambda: "batch is guarded until it ends" in node.log())
    assert (memory_limit(job.group), job.group.read("cpu.idle")) == (420 * MIB, "1")
    creep_to(node, "web", 530)
    wait_for("the eviction", lambda: node.is_deleting(job))
    node.kubelet.finish(job)
    wait_for("all to be undone", lambda: node.metrics()["sublet_changed_values"] == 0 and not node.offer())
