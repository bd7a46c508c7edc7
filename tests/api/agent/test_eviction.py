"""Taking memory back through the Eviction API, and without it."""

from lab.cgroups import kernel_oom_kills
from lab.cluster_agent import BATCH_MEMORY
from lab.ports import reserve_port
from lab.waiting import wait_for
from tests.api.agent.rig import container, lent
from tests.host.rig import grow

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
    large, small = node.batch("large", 300), node.batch("small", 100)
    kills = kernel_oom_kills()
    web = creep_to(node, "web", 530)
    wait_for("the eviction", lambda: node.is_deleting(small))
    wait_for("only the survivor's request", lambda: node.offered_mib() == 320)
    assert node.cluster.get(small.path)["metadata"]["deletionGracePeriodSeconds"] == 10
    assert "memory is needed back" in "".join(wait_for("an event", lambda: node.events("small")).values())
    assert small.processes["main"].poll() is None, "it has its grace period"

    node.kubelet.finish(small)
    again = node.create("again", container(resources=lent(memory="120Mi")), bound=False)
    assert f"Insufficient {BATCH_MEMORY}" in wait_for("the scheduler's verdict", lambda: node.placement(again))
    assert not node.is_deleting(large) and web.processes["main"].poll() is None and kernel_oom_kills() == kills


def test_when_a_budget_refuses_one_victim_the_next_is_tried(node):
    node.lend()
    protect(node, "small")
    large, small = node.batch("large", 300), node.batch("small", 100, labels={"app": "small"})
    creep_to(node, "web", 530)
    wait_for("the eviction", lambda: node.is_deleting(large))
    assert not node.is_deleting(small) and small.processes["main"].poll() is None
    assert node.metrics()['sublet_eviction_requests_total{outcome="budget"}'] >= 1
    wait_for("the survivor's request", lambda: node.offered_mib() == 120)


def test_when_a_webhook_keeps_failing_for_one_victim_the_next_is_tried(node):
    node.lend()
    large, small = node.batch("large", 300), node.batch("small", 100)
    with reserve_port() as down:
        webhook = {
            "name": "down.example.com",
            "clientConfig": {"url": f"https://127.0.0.1:{down.getsockname()[1]}/"},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods/eviction"]}],
            "matchConditions": [{"name": "small", "expression": "request.name == 'small'"}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        node.cluster.create(WEBHOOKS, {"metadata": {"name": "down"}, "webhooks": [webhook]})
        try:
            trial = (f"{small.path}/eviction?dryRun=All", {"metadata": {"name": "small"}})
            wait_for("the webhook", lambda: node.cluster.request("POST", *trial)[0] == 500)
            creep_to(node, "web", 530)
            wait_for("the eviction", lambda: node.is_deleting(large))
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
