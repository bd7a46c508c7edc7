"""Real evictions: that a dry run foretells them, and what happens when the server objects or fails."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from lab.cluster.binaries import find
from lab.cluster.certificates import Authority
from lab.cluster.fault_proxy import FaultProxy
from lab.objects.manifests import budget, node, pod, policy, replicas
from lab.objects.random_cluster import STRATEGIES, random_cluster
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.descheduler.rig import PODS, RUNNING
from tests.cases.descheduling import NODES, cycle, names
from tests.probe.fake_server import SILENCE, FakeServer, status

ADMISSION = "/apis/admissionregistration.k8s.io/v1"


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_a_dump_a_dry_run_and_a_real_run_agree_and_the_server_agrees_about_budgets(rig, cluster, seed):
    rig.add(*random_cluster(seed, budgets=True))
    given = policy({"DefaultEvictor": {"nodeFit": seed % 2 == 0}, **STRATEGIES}, maxNoOfPodsToEvictPerNode=6)
    before = rig.staying()
    dump = cluster.kubectl("get", "nodes,namespaces,pods,pdb", "-A", "-o", ("json", "yaml")[seed % 2]).stdout
    dry = rig.cycle(given, "--dry-run")
    assert cycle(given, dump) == dry
    assert rig.staying() == before

    assert rig.cycle(given) == {**dry, "dryRun": False}
    assert before - rig.staying() == set(names(dry["evictions"]))
    assert dry["evictions"] and dry["blocked"]
    assert {cluster.try_eviction(f"{PODS}/{name}", dry_run=True)[0] for name in names(dry["blocked"])} <= {429, 500}


@pytest.mark.parametrize(("fields", "grace"), [({}, 45), ({"gracePeriodSeconds": 7}, 7)])
def test_an_eviction_has_its_grace_and_its_reason_on_the_pod(rig, cluster, fields, grace):
    rig.add(*NODES, *replicas("web", "aa", terminationGracePeriodSeconds=45))
    rig.cycle(policy({"RemoveDuplicates": {}}, **fields))
    assert cluster.get(f"{PODS}/web-0")["metadata"]["deletionGracePeriodSeconds"] == grace
    reason = "evicted from a: a has 2 of its owner's 2 pods; over 3 nodes the share is 1"
    assert rig.events("web-0") == [("Normal", "RemoveDuplicates", reason)]


@contextmanager
def admission_that_guards(cluster, name):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/eviction"]}
    validations = [{"expression": f'request.name != "{name}"', "message": "not this one"}]
    objects = {
        "validatingadmissionpolicies": {"matchConstraints": {"resourceRules": [rule]}, "validations": validations},
        "validatingadmissionpolicybindings": {"policyName": "guard", "validationActions": ["Deny"]},
    }
    for resource, spec in objects.items():
        cluster.create(f"{ADMISSION}/{resource}", {"metadata": {"name": "guard"}, "spec": spec})
    wait_for("admission", lambda: cluster.try_eviction(f"{PODS}/{name}", dry_run=True)[0] != 201)
    try:
        yield
    finally:
        for resource in objects:
            cluster.delete(f"{ADMISSION}/{resource}/guard")


def test_another_pod_takes_the_place_of_one_that_is_refused(rig, cluster):
    rig.add(*NODES, *replicas("guarded", "aaa"))
    with admission_that_guards(cluster, "guarded-0"):
        plan = rig.cycle(
            policy({"RemoveDuplicates": {}}, maxNoOfPodsToEvictTotal=1, evictionFailureEventNotification=True)
        )
    assert (names(plan["evictions"]), names(plan["blocked"])) == (["guarded-1"], ["guarded-0"])
    assert "not this one" in plan["blocked"][0]["reason"]
    assert rig.staying() == {"guarded-0", "guarded-2"}
    assert rig.events("guarded-2") == [("Warning", "EvictionFailed", "RemoveDuplicates: maxNoOfPodsToEvictTotal is 1")]


def test_claims_and_priority_classes_are_followed_when_the_policy_needs_them(rig):
    ssd = {"storageClassName": "ssd", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    rig.add(*NODES, {"kind": "PersistentVolumeClaim", "metadata": {"name": "data", "namespace": "shop"}, "spec": ssd})
    rig.add(pod("db", "a", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]))
    by_class = {
        "extraEnabled": ["PodsWithPVC"],
        "config": {"PodsWithPVC": {"protectedStorageClasses": [{"name": "hdd"}]}},
    }
    given = policy({"DefaultEvictor": {"podProtections": by_class, "priorityThreshold": {"name": "gold"}}, **RUNNING})
    refused = rig.run(given, "--descheduling-interval=1h", "--secure-port=0")
    assert refused.returncode == 1
    assert 'priorityThreshold.name: the PriorityClass "gold" does not exist' in refused.stderr
    rig.add({"kind": "PriorityClass", "metadata": {"name": "gold"}, "value": 10})
    assert names(rig.cycle(given)["evictions"]) == ["db"]


def test_without_the_list_of_budgets_nobody_is_evicted(rig, cluster):
    rig.add(*NODES, pod("web", "a"))
    rig.token = cluster.token("sublet-system", "sublet-agent")
    done = rig.run(policy(RUNNING))
    assert (done.returncode, done.stdout) == (1, "")
    assert "nobody was evicted: no permission to list" in done.stderr
    assert rig.staying() == {"web"}


@pytest.mark.parametrize("flags", [["--cert-dir=", "--dry-run=true"], ["--dry-run=false", "--dry-run"]])
def test_no_flag_before_it_undoes_a_dry_run(rig, flags):
    rig.add(*NODES, pod("web", "a"))
    assert names(rig.cycle(policy(RUNNING), *flags)["evictions"]) == ["web"]
    assert rig.staying() == {"web"}


def test_what_changes_during_a_single_cycle_keeps_its_pod_and_probes_are_answered(rig, cluster):
    rig.add(*NODES, pod("first", "a"), pod("relabelled", "a"), pod("stranded", "b"), pod("web", "a"))
    slowly = ["--descheduling-interval=0s", "--client-connection-qps=0.1", "--client-connection-burst=1"]
    process = rig.start(policy(RUNNING), *slowly)
    process.await_log("evicted shop/first")
    assert process.page("/healthz")[0] == 200
    cluster.patch(f"{PODS}/relabelled", {"metadata": {"labels": {"keep": "yes"}}})
    for name in "bc":  # One's node, and the other's destination.
        cluster.patch(f"/api/v1/nodes/{name}", {"spec": {"unschedulable": True}})
    assert process.await_exit() == 0
    assert rig.staying() == {"relabelled", "stranded", "web"}
    assert [each["check"] for each in json.loads(process.output.read_text())["kept"]] == ["changed"] * 3


def test_on_an_interval_it_follows_the_cluster_and_rests_through_an_outage(rig, cluster):
    rig.add(*NODES, pod("first", "a"), pod("held", "a"), budget("held", 0))
    with FaultProxy(cluster.port) as proxy:
        process = rig.start(policy(RUNNING), server=f"https://{LOOPBACK}:{proxy.port}")
        wait_for("the first eviction", process.evicted)
        proxy.refuse()
        process.await_log("no cycle can run")
        assert (process.page("/readyz")[0], process.page("/healthz")[0]) == (503, 200)
        rig.add(pod("second", "b"))
        proxy.heal()
        wait_for("the second eviction", lambda: len(process.evicted()) > 1)
        process.await_cycles()
        assert process.evicted() == ["first", "second"]

        metrics = process.page("/metrics")[1]
    assert subprocess.run([find("promtool"), "check", "metrics"], input=metrics.encode()).returncode in (
        0,
        3,
    )  # 3: upstream's label names
    labels = 'namespace="shop",node="b",profile="main",result="success",strategy="PodLifeTime"'
    series = f"descheduler_pods_evicted_total{{{labels}}} 1"
    for wanted in (series, 'result="blocked"', "descheduler_loop_duration_seconds_count", "descheduler_build_info{"):
        assert wanted in metrics
    assert 'descheduler_strategy_duration_seconds_count{profile="main",strategy="PodLifeTime"}' in metrics


def test_it_serves_with_a_given_certificate_and_a_dry_run_names_a_pod_once(rig, tmp_path):
    rig.add(*NODES, pod("web", "a"))
    authority = Authority(tmp_path)
    certificate, key = authority.server([LOOPBACK], [])
    process = rig.start(
        policy(RUNNING),
        "--dry-run",
        "--disable-metrics",
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={key}",
    )
    process.await_cycles(3)
    assert [process.page(path, authority.certificate)[0] for path in ("/readyz", "/metrics")] == [200, 404]
    assert process.log().count("would evict shop/web") == 1
    assert rig.staying() == {"web"}


def test_a_pod_that_cannot_be_read_is_kept_and_stops_no_other(rig):
    rig.add(*NODES, pod("huge", "a", "1e30"), pod("web", "b"))
    done = rig.run(policy(RUNNING))
    assert "Pod shop/huge: spec.containers[0].resources.requests.cpu" in done.stderr
    assert rig.staying() == {"huge"}


class TestFaults:
    """Replies that a real server cannot be made to give."""

    @staticmethod
    def run(rig, pods_page, evictions, *flags, pods=3, limit=1):
        def page(objects):
            items = [{**each, "metadata": {**each["metadata"], "uid": each["metadata"]["name"]}} for each in objects]
            return {"metadata": {"resourceVersion": "1"}, "items": items}

        def answer(request):
            if request.path.endswith("/eviction"):
                return evictions.pop(0)
            if "continue" in request.query:
                return 410, status(410, "the continue token has expired")
            if request.path == "/api/v1/pods" and "watch" not in request.query:
                annotations = {"descheduler.alpha.kubernetes.io/request-evict-only": ""}
                listed = page(
                    pod(f"web-{number}", "a", metadata={"annotations": annotations}) for number in range(pods)
                )
                return 200, {**listed, "metadata": {**listed["metadata"], **pods_page}}
            if request.method == "POST":
                return 201, {}
            return (
                SILENCE
                if "watch" in request.query
                else (200, page([node("a"), node("b")] * (request.path == "/api/v1/nodes")))
            )

        with FakeServer(answer) as server:
            done = rig.run(policy(RUNNING, maxNoOfPodsToEvictTotal=limit), *flags, server=server.url)
        asked = [json.loads(each.body) for each in server.requests if each.path.endswith("/eviction")]
        return done, [each["deleteOptions"]["preconditions"]["uid"] for each in asked]

    def test_a_list_that_breaks_off_evicts_nobody(self, rig):
        done, asked = self.run(rig, {"continue": "more"}, [])
        assert (done.returncode, asked) == (1, [])
        assert "the continue token has expired" in done.stderr

    @pytest.mark.parametrize("code", [500, 503, 504])
    def test_an_eviction_that_may_have_happened_counts_against_the_limit_and_holds_up_no_other(self, rig, code):
        done, asked = self.run(rig, {}, [(code, status(code, "timeout")), (201, {"status": "Success"})], limit=2)
        assert (done.returncode, asked) == (1, ["web-0", "web-1"])
        assert names(json.loads(done.stdout)["evictions"]) == ["web-1"]

    def test_three_of_them_in_a_row_end_the_cycle(self, rig):
        done, asked = self.run(rig, {}, [(500, status(500, "timeout"))] * 9, pods=9, limit=9)
        assert (done.returncode, len(asked)) == (1, 3)
        assert "the cycle was cut short" in done.stderr

    def test_without_the_right_to_evict_it_fails_and_soon_stops_planning_anew(self, rig):
        forbidden = (403, status(403, 'User "x" cannot create resource "pods/eviction"'))
        done, asked = self.run(rig, {}, [forbidden] * 99, pods=99)
        assert (done.returncode, len(asked), len(json.loads(done.stdout)["blocked"])) == (1, 51, 51)

    def test_a_throttled_eviction_is_asked_for_again(self, rig):
        done, asked = self.run(rig, {}, [(429, status(429), {"Retry-After": 1}), (201, {"status": "Success"})])
        assert (done.returncode, asked) == (0, ["web-0", "web-0"])

    @pytest.mark.parametrize(("gate", "uids"), [("true", ["web-0"]), ("false", ["web-0", "web-1", "web-2"])])
    def test_an_evacuation_counts_as_an_eviction_behind_its_gate(self, rig, gate, uids):
        evacuating = [
            (429, status(429, 'admission webhook "vm" denied the request: Eviction triggered evacuation'))
        ] * 3
        assert self.run(rig, {}, evacuating, f"--feature-gates=EvictionsInBackground={gate}")[1] == uids
