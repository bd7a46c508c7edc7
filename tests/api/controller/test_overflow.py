"""Unedited Jobs under the real scheduler and Job controller, on simulated nodes."""

import json
import subprocess

import pytest

from lab.checkout import built
from lab.cluster.simulated_nodes import SimulatedNodes, job, outcome_of
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, NAMESPACE, OWNER
from lab.waiting import wait_for
from tests.api.controller.rig import manifest

IGNORE = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}
LEFT_ALONE = "sublet.io/left-alone"


@pytest.fixture
def nodes(fleet, cluster):
    fleet.start()
    simulated = SimulatedNodes(cluster)
    with simulated.alive():
        yield simulated


class Team:
    """A namespace whose pods are onboarded."""

    def __init__(self, fleet, nodes, **admission):
        self.fleet, self.nodes, self.cluster = fleet, nodes, fleet.cluster
        self.space = fleet.namespace()
        self.jobs = f"/apis/batch/v1/namespaces/{self.space}/jobs"
        fleet.apply(self.space, namespaces=[self.space], admission={"onboard": "always", **admission})
        fleet.admitted(self.space, manifest(resources={"requests": {"cpu": "1m"}}))

    def submit(self, *arguments, **options):
        return self.cluster.create(self.jobs, job(*arguments, **options))

    def runs(self, name=None):
        own = (run for run in list(self.nodes.runs.values()) if run.pod["metadata"]["namespace"] == self.space)
        return [run for run in own if name in (None, run.pod["metadata"]["labels"].get("job-name"))]

    def running(self, name, count=1):
        def probe():
            found = [run for run in self.runs(name) if run.is_running and not run.is_evicted]
            return len(found) == count and found

        return wait_for(f"{count} of {name} to run", probe, seen=lambda: [each.pod for each in self.runs(name)])

    def pending(self, name):
        def probe():
            return [run for run in self.runs(name) if not run.ended and "Unschedulable" in str(run.pod["status"])]

        return wait_for(f"a pod of {name} to be unschedulable", probe)[0]

    def end_of(self, name):
        """How the Job ended, and the failures that it counted."""
        path = f"{self.jobs}/{name}"
        return wait_for("its end", lambda: outcome_of(self.cluster.get(path))), self.status(name).get("failed", 0)

    def status(self, name):
        return self.cluster.get(f"{self.jobs}/{name}")["status"]

    def explain(self, name):
        return self.fleet.sublet("explain", "-n", self.space, name)


def test_only_what_a_node_that_it_could_run_on_can_lend_is_onboarded(fleet, nodes, cluster):
    nodes.add("small", 2000, pool="a")
    nodes.add("tainted", 50_000, pool="b")
    cluster.patch("/api/v1/nodes/tainted", {"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})
    team = Team(fleet, nodes)
    large = {"requests": {"cpu": "3"}}
    fleet.left_alone(team.space, "has 3 CPU and 200Mi of memory left to lend", manifest(resources=large))
    fleet.admitted(team.space, manifest(resources=large, tolerations=[{"key": "gpu", "operator": "Exists"}]))
    for pod in (manifest(nodeSelector={"pool": "b"}), manifest(resources={"limits": {"example.com/gpu": "1"}})):
        fleet.left_alone(team.space, "no node lends that it could run on", pod)

    # The Job controller makes these in batches, faster than any is scheduled.
    team.submit("many", 250, parallelism=16, completions=16)
    assert sorted(run.batch_cpu for run in team.running("many", 16)) == [0] * 8 + [250] * 8
    assert len(team.runs("many")) == 16


@pytest.mark.parametrize("restart", ["Never", "OnFailure"])
def test_a_job_without_retries_outlasts_evictions_and_ends_on_ordinary_resources(fleet, nodes, restart):
    nodes.add("lender", 2000)
    team = Team(fleet, nodes)
    stored = team.submit("etl", restart=restart, notes={"exit-on-term": "0"}, backoffLimit=0)["spec"]
    assert (stored["template"]["spec"]["restartPolicy"], stored["backoffLimit"]) == (restart, 0)
    for end in (nodes.evict, nodes.refuse, nodes.evict):
        (run,) = team.running("etl")
        assert run.batch_cpu == 500
        end(run)
    (run,) = team.running("etl")
    assert (run.batch_cpu, run.note(LEFT_ALONE)) == (0, "its work has been evicted 3 times")
    assert run.note("sublet.io/class") == "service"
    assert not team.status("etl").get("succeeded"), "a pod that was cut short exited with 0"
    nodes.finish(run)
    assert team.end_of("etl") == ("Complete", 0)
    assert "evicted 3 times" in team.explain("job/etl")


def test_the_rule_holds_with_no_controller_and_a_jobs_own_failure_still_counts(fleet, nodes):
    nodes.add("lender", 2000)
    team = Team(fleet, nodes)
    team.submit("etl", backoffLimit=0)
    (run,) = team.running("etl")
    fleet.stop_all()
    nodes.evict(run)
    nodes.finish(team.running("etl")[0], 1)
    assert team.end_of("etl") == ("Failed", 1)


@pytest.mark.slow
def test_a_pod_on_a_node_that_has_died_is_replaced_unless_its_job_chose_to_wait(fleet, nodes, cluster):
    nodes.add("dying", 2000)
    team = Team(fleet, nodes)
    for name, own in (("usual", {}), ("patient", {"podReplacementPolicy": "Failed"})):
        written = job(name, backoffLimit=0, **own)
        written["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 1
        cluster.create(team.jobs, written)
    stranded = team.running("patient") + team.running("usual")
    nodes.names.remove("dying")
    try:
        cluster.patch("/api/v1/nodes/dying", {"spec": {"unschedulable": True}})
        nodes.add("other", 2000)
        for run in stranded:
            nodes.evict(run)
        wait_for("another pod", lambda: len(team.runs("usual")) == 2, 120)
        nodes.finish(team.running("usual")[0])
        assert (team.end_of("usual"), len(team.runs("patient"))) == (("Complete", 0), 1)
    finally:
        nodes.names.append("dying")


def test_a_jobs_own_rules_stay_and_its_manifest_can_be_applied_again(fleet, nodes, cluster):
    nodes.add("lender", 2000)
    team = Team(fleet, nodes)
    fatal = {"action": "FailJob", "onExitCodes": {"operator": "NotIn", "values": [3]}}
    written = json.dumps(job("own", podFailurePolicy={"rules": [fatal]}))
    for flags in ([], [], ["--server-side", "--force-conflicts"]):
        cluster.kubectl("apply", "-n", team.space, "-f", "-", *flags, stdin=written)
    assert cluster.get(f"{team.jobs}/own")["spec"]["podFailurePolicy"]["rules"] == [IGNORE, fatal]
    nodes.evict(team.running("own")[0])
    nodes.finish(team.running("own")[0])
    assert team.end_of("own") == ("Complete", 0)

    strict = {"rules": [{**IGNORE, "action": "FailJob"}]}
    assert team.submit("strict", podFailurePolicy=strict)["spec"]["podFailurePolicy"] == strict
    assert "an eviction could fail its Job" in team.running("strict")[0].note(LEFT_ALONE)

    elsewhere = f"/apis/batch/v1/namespaces/{fleet.namespace()}/jobs?dryRun=All"
    assert "podFailurePolicy" not in cluster.create(elsewhere, job("plain"))["spec"]
    by_hand = job("by-hand")
    by_hand["spec"]["template"]["spec"]["containers"][0]["resources"] = {"requests": {BATCH_CPU: "500"}}
    assert cluster.create(elsewhere, by_hand)["spec"]["podFailurePolicy"]["rules"] == [IGNORE]


def test_a_pod_that_waits_past_its_deadline_is_replaced_at_no_cost(fleet, nodes, cluster):
    nodes.add("lender", 2000)
    team = Team(fleet, nodes, overflowAfter="3s")
    # The webhook does not count pods, so it takes this node to have room.
    cluster.patch("/api/v1/nodes/lender/status", {"status": {"allocatable": {"pods": "0"}}})
    nodes.add("plain", 0)
    uid = team.submit("etl", backoffLimit=0)["metadata"]["uid"]
    (run,) = team.running("etl")
    first, _ = team.runs("etl")
    assert (first.batch_cpu, first.node, run.batch_cpu, run.node) == (500, None, 0, "plain")
    nodes.finish(run)
    assert team.end_of("etl") == ("Complete", 0)
    name = first.pod["metadata"]["name"]
    told = f"pod {name}: it has waited 3s for batch resources, so it is replaced by one on ordinary resources"
    assert ("Overflowed", told) in fleet.events(uid)
    assert "Gone" in team.explain(name) and "it has waited 3s" in team.explain(name)

    def usage():
        return fleet.sublet("usage", "-n", team.space, "-o", "json")["namespaces"]

    (row,) = wait_for("its usage", lambda: [each for each in usage() if each["overflows"] and each["waitedSeconds"]])
    assert (row["overflows"], row["peakCpuMilli"]) == (1, 500) and row["waitedSeconds"] >= 3


def test_where_services_reserve_everything_an_overflowed_pod_goes_back_to_batch(fleet, nodes):
    nodes.add("full", 100, cpu="100m")
    team = Team(fleet, nodes, cap={"cpu": 1})
    team.submit("over-its-cap", 1500)
    kept = team.pending("over-its-cap")
    team.submit("etl", backoffLimit=0)
    waiting = team.pending("etl")
    assert "replaced by a batch pod once a node can lend" in team.explain(waiting.pod["metadata"]["name"])
    nodes.lend("full", 4000)
    (run,) = team.running("etl")
    nodes.finish(run)
    assert (run.batch_cpu, team.end_of("etl")) == (500, ("Complete", 0))
    assert (run.note("sublet.io/returns"), kept.ended) == ("1", None)


def test_namespaces_that_wait_share_by_weight_and_the_agents_hear_who_is_over(fleet, nodes, cluster):
    nodes.add("lender", 4000)
    early, late = (Team(fleet, nodes, whenFull="wait", weight=weight) for weight in (1, 3))
    early.submit("flood", parallelism=16, completions=99)
    first = early.running("flood", 8)
    late.submit("flood", parallelism=10, completions=99)
    wait_for("its pods", lambda: len(late.runs()) == 10)
    shares = f"/api/v1/namespaces/{NAMESPACE}/configmaps/sublet-shares"
    wait_for("the order", lambda: cluster.get(shares)["data"]["overTheirShare"] == early.space)
    said = late.explain(late.runs()[0].pod["metadata"]["name"])
    assert ": Queued" in said and "whenFull: wait" in said
    for run in first:
        nodes.finish(run)
    assert all(run.batch_cpu for run in late.running("flood", 6) + early.running("flood", 2))


@pytest.mark.slow
def test_by_default_what_comes_free_goes_to_the_namespace_under_its_share_and_the_rest_overflows(fleet, nodes):
    nodes.add("lender", 4000, cpu="16")
    early, late = (Team(fleet, nodes, weight=weight) for weight in (1, 3))
    early.submit("flood", parallelism=8, completions=999)
    assert all(run.batch_cpu for run in early.running("flood", 8))
    late.submit("flood", parallelism=10, completions=999)
    assert not any(run.batch_cpu for run in late.running("flood", 10))
    teams = ((early, 8), (late, 10))

    def lent():
        return [sum(run.batch_cpu for run in team.running("flood", count)) for team, count in teams]

    def after_another_turn():
        for team, count in teams:
            for run in team.running("flood", count)[:4]:
                nodes.finish(run)
            team.running("flood", count)
        return lent()

    wait_for("a quarter and three quarters", lambda: after_another_turn() == [1000, 3000], seen=lent)


def test_a_team_that_can_only_view_its_namespace_is_told_of_its_jobs_and_pods(fleet, nodes, cluster, tmp_path):
    nodes.add("lender", 500)
    team = Team(fleet, nodes, whenFull="wait")
    cluster.kubectl("-n", team.space, "create", "rolebinding", "team", "--clusterrole=view", "--user=team")
    config = cluster.write_kubeconfig(tmp_path / "config", certificate=cluster.client_certificate("team"))
    team.submit("etl", parallelism=2, completions=2)
    (running,) = team.running("etl")
    (waiting,) = wait_for("the other", lambda: [run for run in team.runs() if run is not running])

    def explain(name):
        command = [built("sublet"), "explain", f"--kubeconfig={config}", "-n", team.space, name]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.stdout + done.stderr

    wait_for("the right", lambda: "do not count against its backoffLimit" in explain("job/etl"))
    assert "It requests 500m CPU" in explain(waiting.pod["metadata"]["name"])
    said = explain(running.pod["metadata"]["name"])
    assert ": Running, on node lender" in said and "as batch" in said and "no permission to get nodereports" in said


def test_a_pod_without_an_owner_or_requests(fleet, nodes):
    nodes.add("lender", 2000)
    team = Team(fleet, nodes)
    bare = manifest(resources={})
    assert fleet.admitted(team.space, bare)["spec"]["containers"][0]["resources"] == {
        "requests": {BATCH_CPU: "100", BATCH_MEMORY: "200Mi"}
    }
    del bare["metadata"]["ownerReferences"]
    fleet.left_alone(team.space, "it has no owner", bare)
    chosen = Team(fleet, nodes, ownerless=True, defaultRequest={"cpu": 1})
    assert fleet.admitted(chosen.space, bare)["spec"]["containers"][0]["resources"] == {
        "requests": {BATCH_CPU: "1k", BATCH_MEMORY: "200Mi"}
    }


def test_a_quota_bounds_borrowing_unless_a_policy_gives_a_cap(fleet, nodes, cluster):
    nodes.add("lender", 50_000)
    team = Team(fleet, nodes)
    quotas = f"/api/v1/namespaces/{team.space}/resourcequotas"
    of_others = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}
    cluster.create(quotas, {"metadata": {"name": "high"}, "spec": {"hard": {"cpu": "0"}, "scopeSelector": of_others}})
    cluster.create(quotas, {"metadata": {"name": "all"}, "spec": {"hard": {"requests.cpu": "200m"}}})
    wait_for("the quotas", lambda: all("used" in each["status"] for each in cluster.get(quotas)["items"]))
    large = manifest(resources={"requests": {"cpu": "10"}})
    refusal = "the namespace's cap is 200m CPU, from its ResourceQuota"
    wait_for("the refusal", lambda: refusal in fleet.try_pod(team.space, large)[1].get("message", ""))
    fleet.admitted(team.space, manifest(resources={"requests": {"cpu": "200m"}}))
    fleet.apply(team.space, namespaces=[team.space], admission={"onboard": "always", "cap": {"cpu": 10}})
    fleet.admitted(team.space, large)


def test_a_slip_of_units_is_refused_or_warned_of(fleet, cluster):
    fleet.start()

    def said(requests, kind="pod"):
        pod, whole = manifest(resources={"requests": requests}), job("etl")
        whole["spec"]["template"]["spec"]["containers"] = pod["spec"]["containers"]
        text = json.dumps(pod if kind == "pod" else whole)
        done = cluster.kubectl("create", "--dry-run=server", "-f", "-", stdin=text, check=False)
        return done.returncode, done.stderr

    wait_for("the webhook", lambda: said({BATCH_CPU: "500m"})[0] == 1)
    for requests, status, words in (
        ({BATCH_CPU: "500m"}, 1, f'containers[0].resources.requests[{BATCH_CPU}] is "500m", but it counts millicores'),
        ({BATCH_CPU: "1.5"}, 1, 'did you mean "1500"?'),
        ({BATCH_MEMORY: "512m"}, 1, 'did you mean "512Mi"?'),
        ({BATCH_CPU: "2"}, 0, 'for 2 cores write "2000"'),
        ({BATCH_MEMORY: "512"}, 0, "which is 512 bytes"),
    ):
        for kind in ("pod", "job"):
            answer = said(requests, kind)
            assert answer[0] == status and words in answer[1], answer
    assert said({BATCH_CPU: "500", BATCH_MEMORY: "1.1Gi"}) == (0, "")


def test_the_controller_can_change_no_other_part_of_a_pod_and_delete_no_other_pod(fleet, cluster):
    space, token = fleet.namespace(), cluster.token(NAMESPACE, "sublet-controller")
    pods = f"/api/v1/namespaces/{space}/pods"
    tracked = {"finalizers": ["batch.kubernetes.io/job-tracking"], "annotations": {"sublet.io/admitted-by": "a"}}
    cluster.create(
        pods, {**manifest(nodeName="worker"), "metadata": {"name": "bound", "ownerReferences": [OWNER], **tracked}}
    )
    cluster.create(pods, manifest("service", schedulingGates=[{"name": "example.com/other"}]))
    mark = {"metadata": {"annotations": {"sublet.io/replace-with": "ordinary"}}}
    for method, name, body in (
        ("DELETE", "bound", None),
        ("DELETE", "service", None),
        ("PATCH", "bound", mark),
        ("PATCH", "service", mark),
        ("PATCH", "bound", {"metadata": {"finalizers": None}}),
        ("PATCH", "bound", {"metadata": {"labels": {"a": "b"}}}),
        ("PATCH", "bound", {"spec": {"activeDeadlineSeconds": 1}}),
        ("PATCH", "service", {"spec": {"schedulingGates": None}}),
    ):
        status, reply = cluster.request(method, f"{pods}/{name}?dryRun=All", body, token=token)
        assert status == 403 and "sublet may" in reply["message"], (name, body, reply)
    cluster.patch(f"{pods}/bound", {"metadata": {"finalizers": None}})
