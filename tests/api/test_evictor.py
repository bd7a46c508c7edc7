"""Each reply of the Eviction API, its discovery, and events."""

import json
import secrets

import pytest

from lab.cluster.fault_proxy import FaultProxy
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.probe.driver import Probe, plain_kubeconfig
from tests.probe.fake_server import SILENCE, FakeServer, status


class Scene:
    """A namespace with pods on a node that has no kubelet, and budgets that no controller updates."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.space = f"evictor-{secrets.token_hex(4)}"
        self.pods = f"/api/v1/namespaces/{self.space}/pods"
        self.budgets = f"/apis/policy/v1/namespaces/{self.space}/poddisruptionbudgets"
        self.events = f"/apis/events.k8s.io/v1/namespaces/{self.space}/events"
        cluster.create("/api/v1/namespaces", {"metadata": {"name": self.space}})

    def pod(self, name="job", phase="Running", ready=True):
        spec = {"nodeName": "nowhere", "containers": [{"name": "main", "image": "none"}]}
        self.cluster.create(self.pods, {"metadata": {"name": name}, "spec": spec})
        state = {"phase": phase, "conditions": [{"type": "Ready", "status": str(ready)}]}
        metadata = self.cluster.patch(f"{self.pods}/{name}/status", {"status": state})["metadata"]
        return {key: metadata[key] for key in ("namespace", "name", "uid")}

    def budget(self, name="guard", allowed=0, observed=True):
        self.cluster.create(self.budgets, {"metadata": {"name": name}, "spec": {"minAvailable": 1, "selector": {}}})
        state = {"observedGeneration": 1, "disruptionsAllowed": allowed, "currentHealthy": 1, "desiredHealthy": 1}
        if observed:
            self.cluster.patch(f"{self.budgets}/{name}/status", {"status": state})

    def grace(self, name="job"):
        """None unless the pod is terminating."""
        return self.cluster.get(f"{self.pods}/{name}")["metadata"].get("deletionGracePeriodSeconds")

    def await_event(self, reason):
        def found():
            return [event for event in self.cluster.get(self.events)["items"] if event["reason"] == reason]

        return wait_for(f"the event {reason}", found)


@pytest.fixture
def scene(cluster):
    made = Scene(cluster)
    yield made
    cluster.delete(made.pods, grace=0)
    for path in (made.budgets, made.events, f"/api/v1/namespaces/{made.space}"):
        cluster.delete(path)


@pytest.fixture
def probe(cluster):
    with Probe(cluster.kubeconfig) as running:
        running.start("discover")
        yield running


def evict(probe, pod, **arguments):
    return probe.first(probe.start("evict", **{**pod, **arguments}), "outcome")


@pytest.mark.parametrize(("milliseconds", "seconds"), [(0, 1), (2001, 3), (90_000, 90)])
def test_an_eviction_gives_its_grace_and_says_why_on_the_pod(milliseconds, seconds, scene, probe):
    pod = scene.pod()
    assert evict(probe, pod, graceMs=milliseconds)["kind"] == "accepted"
    assert scene.grace() == seconds
    (event,) = scene.await_event("Evicted")
    assert (event["note"], event["regarding"]["uid"]) == ("MemoryEviction: services need the memory", pod["uid"])
    assert evict(probe, pod)["kind"] == "accepted"
    assert probe.state()["evictorProblem"] is None


@pytest.mark.parametrize("change", [{"name": "absent"}, {"namespace": "absent"}, {"uid": "of-an-earlier-pod"}])
def test_a_pod_that_is_gone_or_replaced_is_gone_and_its_successor_is_safe(change, scene, probe):
    assert evict(probe, scene.pod(), **change)["kind"] == "gone"
    assert scene.grace() is None


@pytest.mark.parametrize("change", [{"uid": ""}, {"name": "job/../job"}, {"name": "job?x="}])
def test_nothing_is_evicted_without_a_uid_or_through_a_crafted_name(change, scene, probe):
    assert evict(probe, scene.pod(), **change)["kind"] in ("refused", "gone")
    assert scene.grace() is None


@pytest.mark.parametrize(("observed", "retry_after"), [(True, None), (False, 10)])
def test_a_budget_that_is_spent_or_behind_is_named(observed, retry_after, scene, probe):
    scene.budget(observed=observed)
    outcome = evict(probe, scene.pod())
    assert (outcome["kind"], outcome["retryAfter"], scene.grace()) == ("budget", retry_after, None)
    assert "guard" in outcome["detail"]
    assert "guard" in scene.await_event("EvictionBlocked")[0]["note"]


def test_a_budget_of_one_allows_one_and_a_dry_run_spends_nothing(scene, probe):
    scene.budget(allowed=1)
    pods = [scene.pod(name) for name in "ab"]
    assert [evict(probe, pod, dryRun=True)["kind"] for pod in pods] == ["accepted", "accepted"]
    assert [evict(probe, pod)["kind"] for pod in reversed(pods)] == ["accepted", "budget"]
    assert scene.grace("a") is None
    scene.await_event("EvictionBlocked")
    assert [event["regarding"]["name"] for event in scene.await_event("Evicted")] == ["b"]


@pytest.mark.parametrize("phase", ["Pending", "Failed", "Running"])
def test_a_spent_budget_does_not_hold_a_pod_that_is_not_ready(phase, scene, probe):
    scene.budget()
    assert evict(probe, scene.pod(phase=phase, ready=False))["kind"] == "accepted"


def test_two_budgets_are_a_refusal(scene, probe):
    scene.budget("one", allowed=1)
    scene.budget("two", allowed=1)
    assert evict(probe, scene.pod())["kind"] == "refused"
    assert "more than one PodDisruptionBudget" in scene.await_event("EvictionFailed")[0]["note"]


def test_a_missing_permission_is_a_refusal_that_names_it(cluster, scene, tmp_path):
    with Probe(
        cluster.write_kubeconfig(tmp_path / "config", certificate=cluster.client_certificate("nobody"))
    ) as probe:
        probe.start("discover")
        outcome = evict(probe, scene.pod())
        assert outcome["kind"] == "refused"
        assert outcome["detail"].startswith("no permission to create pods/eviction")
        wait_for("a warning", lambda: "no permission to create events.events.k8s.io" in probe.log())


def test_an_eviction_gets_past_dead_connections_and_an_absent_server_is_no_answer(cluster, scene, tmp_path):
    with (
        FaultProxy(cluster.port) as proxy,
        Probe(cluster.write_kubeconfig(tmp_path / "config", server=f"https://{LOOPBACK}:{proxy.port}")) as probe,
    ):
        probe.start("discover")
        wait_for("discovery", lambda: probe.state()["counts"])
        proxy.hang()
        assert evict(probe, scene.pod("a"))["kind"] == "accepted"
        proxy.refuse()
        assert evict(probe, scene.pod("b"))["kind"] == "unanswered"


POD = {"namespace": "a", "name": "b", "uid": "c"}
SUCCESS = (201, {"kind": "Status", "status": "Success"})


def offering(resource, eviction=SUCCESS, preferred=None):
    replies = {
        "/api/v1": (200, {"resources": [{"name": "pods"}, resource]}),
        "/apis/policy": (200, {"preferredVersion": {"groupVersion": preferred}}) if preferred else (404, status(404)),
        "/api/v1/namespaces/a/pods/b/eviction": eviction,
    }
    return FakeServer(lambda request: replies.get(request.path, SUCCESS))


def evictions(server):
    return [json.loads(request.body) for request in server.requests if request.path.endswith("/eviction")]


@pytest.mark.parametrize("resource", [{"group": "policy", "version": "v1beta1"}, {}], ids=["its own", "its group's"])
def test_discovery_finds_an_older_version(resource, tmp_path):
    with (
        offering({"name": "pods/eviction", **resource}, preferred="policy/v1beta1") as server,
        Probe(plain_kubeconfig(tmp_path, server.url)) as probe,
    ):
        probe.start("discover")
        wait_for("discovery", lambda: probe.state()["counts"].get("GET 200") == (1 if resource else 2))
        assert evict(probe, POD)["kind"] == "accepted"
    assert [body["apiVersion"] for body in evictions(server)] == ["policy/v1beta1"]


@pytest.mark.parametrize(
    ("resource", "problem"),
    [
        ({"name": "nodes"}, "has no eviction API: /api/v1 does not list pods/eviction"),
        ({"name": "pods/eviction"}, "has no eviction API: it lacks the group policy"),
        ({"name": "pods/eviction", "group": "policy", "version": "v9"}, 'has the eviction API as "policy/v9"'),
    ],
)
def test_without_an_eviction_api_it_says_so_and_goes_on_looking(resource, problem, tmp_path):
    resource = dict(resource)
    with offering(resource) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        probe.start("discover")
        assert problem in wait_for("the problem", lambda: probe.state()["evictorProblem"])
        outcome = evict(probe, POD)
        assert (outcome["kind"], problem in outcome["detail"], evictions(server)) == ("refused", True, [])
        resource.update(name="pods/eviction", group="policy", version="v1")
        wait_for("the problem to end", lambda: not probe.state()["evictorProblem"])


@pytest.mark.parametrize(
    ("reply", "detail"),
    [((429, "Too many requests", {"Retry-After": 1}), "HTTP status 429"), (SILENCE, "no answer within 5s")],
    ids=["throttled", "silent"],
)
def test_throttling_and_silence_are_no_answer_and_are_not_repeated(reply, detail, tmp_path):
    resource = {"name": "pods/eviction", "group": "policy", "version": "v1"}
    with offering(resource, reply) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        probe.start("discover")
        outcome = evict(probe, POD)
    assert (outcome["kind"], outcome["detail"], len(evictions(server))) == ("unanswered", detail, 1)


def test_an_event_fits_the_api_whatever_its_subject_and_note(scene, probe):
    name = "a" * 232 + "." + "b" * 20
    probe.start("record", kind="Pod", namespace=scene.space, name=name, uid="1", reason="Long", note="\n" + "é" * 999)
    (event,) = scene.await_event("Long")
    assert (event["regarding"]["name"], event["note"]) == (name, "\\x0a" + "é" * 508 + "...")


def test_a_node_event_goes_in_the_default_namespace(cluster, scene, probe):
    scene.events = f"/apis/events.k8s.io/v1/namespaces/default/events?fieldSelector=regarding.name={scene.space}"
    probe.start("record", kind="Node", name=scene.space, uid="1", reason="Lending", note="started")
    (event,) = scene.await_event("Lending")
    assert (event["regarding"]["kind"], event["reportingController"]) == ("Node", "sublet.io/probe")


def test_repeats_and_floods_of_events_are_dropped(tmp_path):
    with FakeServer(lambda _: SUCCESS) as server, Probe(plain_kubeconfig(tmp_path, server.url), rate=1000) as probe:
        for note in [*["same"] * 5, *map(str, range(200))]:
            probe.start("record", kind="Node", name="n", reason="Test", note=note)
        probe.send("/last")
        wait_for("the burst", lambda: len(server.requests) > 50)
    notes = [json.loads(request.body)["note"] for request in server.requests if request.body]
    assert notes.count("same") == 1
    assert len(notes) < 60
