"""What each strategy of the descheduler picks."""

import pytest

from lab.objects.manifests import (
    ANTI_AFFINITY,
    HOSTNAME,
    PREFERRED,
    REQUIRED,
    SPREAD,
    ZONE,
    ago,
    container_status,
    merged,
    needs,
    node,
    pod,
    policy,
    prefers,
    replicas,
    shuns,
    spread,
    taint,
)
from tests.cases.descheduling import NODES, cycle, evicted

pytestmark = pytest.mark.optimised

FIT = {"DefaultEvictor": {"nodeFit": True}}
ZONES = [node(name, labels={ZONE: name}) for name in "abc"]
LOW = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}


def halted(state, kind="containerStatuses", **more):
    return {kind: [container_status(state)], **more}


def ended(code, reason="Error"):
    return {"terminated": {"exitCode": code, "reason": reason}}


STATES = [
    pod("young", "a", metadata={"creationTimestamp": ago(10)}),
    pod("pulling", "a", status=halted({"waiting": {"reason": "ErrImagePull"}}, phase="Pending")),
    pod("init", "a", status=halted(ended(3), "initContainerStatuses", phase="Failed")),
    pod("debugged", "a", status=halted(ended(3), "ephemeralContainerStatuses")),
    pod("killed", "a", status=halted(ended(137, "OOMKilled"), phase="Failed")),
    pod("lost", "a", status={"phase": "Failed", "reason": "NodeLost"}, metadata={"ownerReferences": [{"kind": "Job"}]}),
    pod("stuck", "a", status={"conditions": [{"type": "Ready", "status": "False", "lastTransitionTime": ago(600)}]}),
]
UNREADY = {"type": "Ready", "status": "False"}


@pytest.mark.parametrize(
    ("plugin", "arguments", "victims"),
    [
        ("PodLifeTime", {"maxPodLifeTimeSeconds": 3600, "states": ["Running"]}, {"debugged", "stuck"}),
        ("PodLifeTime", {"states": ["ErrImagePull", "NodeLost", "OOMKilled"]}, {"pulling", "lost", "killed"}),
        ("PodLifeTime", {"states": ["Error"]}, set()),
        ("PodLifeTime", {"states": ["Error"], "includingInitContainers": True}, {"init"}),
        ("PodLifeTime", {"states": ["Error"], "includingEphemeralContainers": True}, {"debugged"}),
        ("PodLifeTime", {"exitCodes": [3, 137]}, {"killed"}),
        ("PodLifeTime", {"states": ["Failed"], "ownerKinds": {"include": ["Job"]}}, {"lost"}),
        ("PodLifeTime", {"states": ["Failed"], "ownerKinds": {"exclude": ["Job"]}}, {"init", "killed"}),
        ("PodLifeTime", {"conditions": [{**UNREADY, "minTimeSinceLastTransitionSeconds": 500}]}, {"stuck"}),
        ("PodLifeTime", {"conditions": [{**UNREADY, "minTimeSinceLastTransitionSeconds": 90000}]}, set()),
        ("PodLifeTime", {"states": ["Failed"], "labelSelector": {"matchLabels": {"app": "init"}}}, {"init"}),
        ("PodLifeTime", {"states": ["Failed"], "namespaces": {"exclude": ["shop"]}}, set()),
        ("RemoveFailedPods", {}, {"init", "killed", "lost"}),
        ("RemoveFailedPods", {"minPodLifetimeSeconds": 90000}, set()),
        ("RemoveFailedPods", {"reasons": ["OOMKilled", "NodeLost"], "exitCodes": [137]}, {"killed"}),
        ("RemoveFailedPods", {"exitCodes": [3], "includingInitContainers": True}, {"init"}),
    ],
)
def test_a_pod_goes_when_all_that_is_asked_holds(plugin, arguments, victims):
    assert set(evicted(policy({plugin: arguments}), NODES + STATES)) == victims


def test_restarts_count_init_containers_and_states_on_request():
    looping = container_status({"waiting": {"reason": "CrashLoopBackOff"}}, restarts=5)
    pods = [
        pod("looping", "a", status={"containerStatuses": [looping]}),
        pod(
            "split",
            "b",
            status={
                "containerStatuses": [container_status(restarts=4)],
                "initContainerStatuses": [container_status(restarts=4)],
            },
        ),
    ]

    def victims(**more):
        return evicted(policy({"RemovePodsHavingTooManyRestarts": {"podRestartThreshold": 5, **more}}), NODES + pods)

    assert victims() == ["looping"]
    assert victims(includingInitContainers=True) == ["split", "looping"]
    assert victims(includingInitContainers=True, states=["CrashLoopBackOff"]) == ["looping"]


@pytest.mark.parametrize(
    ("arguments", "victims"),
    [
        ({}, ["plain"]),
        ({"includePreferNoSchedule": True}, ["plain", "soft"]),
        ({"includePreferNoSchedule": True, "includedTaints": ["slow"]}, ["soft"]),
        ({"includedTaints": ["level=4"]}, []),
        ({"includedTaints": []}, []),
    ],
)
def test_which_taints_count(arguments, victims):
    nodes = [node("a", taints=[taint("level", value="5")]), node("b", taints=[taint("slow", "PreferNoSchedule")])]
    above = pod("above", "a", tolerations=[{"key": "level", "operator": "Gt", "value": "3"}])
    objects = [*nodes, pod("plain", "a"), above, pod("soft", "b")]
    assert evicted(policy({"RemovePodsViolatingNodeTaints": arguments}), objects) == victims


@pytest.mark.parametrize(
    ("affinity", "destination"),
    [
        (needs("cores", "Gt", "8"), "c"),
        (needs("cores", "Lt", "8"), "b"),
        (needs("cores", "DoesNotExist"), None),
        (needs("cores", "NotIn", "8", "4"), "c"),
        (needs("gpu", "Exists"), None),
        (
            {
                "nodeAffinity": {
                    REQUIRED: {
                        "nodeSelectorTerms": [
                            {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["c"]}]}
                        ]
                    }
                }
            },
            "c",
        ),
    ],
)
def test_required_affinity_moves_a_pod_to_where_it_holds(affinity, destination):
    nodes = [node(name, labels={"cores": cores}) for name, cores in (("a", "8"), ("b", "4"), ("c", "16"))]
    plan = cycle(
        policy({"RemovePodsViolatingNodeAffinity": {"nodeAffinityType": [REQUIRED]}}),
        [*nodes, pod("web", "a", affinity=affinity)],
    )
    assert [each["destination"] for each in plan["evictions"]] == ([destination] if destination else [])


@pytest.mark.parametrize(
    ("better", "victims"), [({}, ["web"]), ({"unschedulable": True}, []), ({"taints": [taint("x")]}, [])]
)
def test_preferred_affinity_needs_a_better_node_that_fits(better, victims):
    objects = [node("a"), node("b", **better), node("c"), pod("web", "a", affinity=prefers(HOSTNAME, "b"))]
    assert evicted(policy({"RemovePodsViolatingNodeAffinity": {"nodeAffinityType": [PREFERRED]}}), objects) == victims


class TestAntiAffinity:
    def test_across_nodes_the_lower_priority_goes_and_only_it(self):
        nodes = [node(name, labels={ZONE: "one"}) for name in "ab"]
        for low, high in ("ab", "ba"):
            pods = [
                pod("db-high", high, affinity=shuns("db", ZONE), priority=9),
                pod("db-low", low, affinity=shuns("db", ZONE), priority=1),
            ]
            assert evicted(policy({ANTI_AFFINITY: {}}), nodes + pods) == ["db-low"]

    def test_a_selector_picks_victims_and_hides_no_neighbour(self):
        objects = [*NODES, pod("web", "a", affinity=shuns("cache")), pod("cache", "a")]
        assert evicted(policy({ANTI_AFFINITY: {"labelSelector": {"matchLabels": {"app": "web"}}}}), objects) == ["web"]

    @pytest.mark.parametrize(
        ("term", "victims"),
        [
            ({}, []),
            ({"namespaces": ["other"]}, ["web"]),
            ({"namespaceSelector": {"matchLabels": {"tier": "x"}}}, ["web"]),
            ({"namespaceSelector": {"matchLabels": {"tier": "y"}}}, []),
        ],
    )
    def test_a_term_reaches_the_namespaces_that_it_names(self, term, victims):
        other = {"kind": "Namespace", "metadata": {"name": "other", "labels": {"tier": "x"}}}
        pods = [pod("web", "a", affinity=shuns("cache", **term)), pod("cache", "a", metadata={"namespace": "other"})]
        assert evicted(policy({ANTI_AFFINITY: {}}), [*NODES, other, *pods]) == victims


class TestDuplicates:
    def test_a_cordoned_node_is_no_place_to_go(self):
        nodes = [node("a"), node("b"), node("c", unschedulable=True)]
        assert evicted(policy({"RemoveDuplicates": {}}), nodes + replicas("web", "aaaabb")) == ["web-0"]

    def test_each_victim_is_aimed_at_a_node_under_its_share(self):
        plan = cycle(policy({**FIT, "RemoveDuplicates": {}}), [*NODES, *replicas("web", "aaa"), pod("big", "c", "3")])
        assert [each["destination"] for each in plan["evictions"]] == ["b", "c"]

    def test_an_excluded_kind_stays(self):
        assert (
            evicted(policy({"RemoveDuplicates": {"excludeOwnerKinds": ["ReplicaSet"]}}), NODES + replicas("web", "aaa"))
            == []
        )


class TestTopologySpread:
    @staticmethod
    def web(nodes, *constraints):
        return replicas("web", nodes, topologySpreadConstraints=list(constraints) or [spread("web")])

    def test_the_lowest_priority_goes_first(self):
        pods = [merged(each, {"spec": {"priority": -number}}) for number, each in enumerate(self.web("aaaabc"))]
        assert evicted(policy({SPREAD: {}}), ZONES + pods) == ["web-3", "web-2"]

    def test_protected_pods_are_counted(self):
        pods = self.web("aaabbb")
        pods[3:] = [merged(each, {"spec": {"volumes": [{"emptyDir": {}}]}}) for each in pods[3:]]
        assert evicted(policy({SPREAD: {}}), ZONES[:2] + pods) == []

    def test_two_constraints_share_their_victims(self):
        assert (
            len(evicted(policy({SPREAD: {}}), ZONES[:2] + self.web("aaaaaab", spread("web"), spread("web", HOSTNAME))))
            == 2
        )

    def test_match_label_keys_part_the_revisions(self):
        pods = self.web("aabb", spread("web", matchLabelKeys=["rev"]))
        pods = [merged(each, {"metadata": {"labels": {"rev": each["spec"]["nodeName"]}}}) for each in pods]
        assert evicted(policy({SPREAD: {}}), ZONES[:2] + pods) == ["web-0", "web-2"]

    @pytest.mark.parametrize(
        ("constraint", "arguments", "count"),
        [
            ({}, {}, 0),
            ({}, {"topologyBalanceNodeFit": False}, 1),
            ({"nodeTaintsPolicy": "Honor"}, {"topologyBalanceNodeFit": False}, 0),
            (
                {"whenUnsatisfiable": "ScheduleAnyway"},
                {"topologyBalanceNodeFit": False, "constraints": ["ScheduleAnyway"]},
                1,
            ),
        ],
    )
    def test_a_tainted_domain(self, constraint, arguments, count):
        nodes = [ZONES[0], node("b", labels={ZONE: "b"}, taints=[taint("x")])]
        assert len(evicted(policy({SPREAD: arguments}), nodes + self.web("aa", spread("web", **constraint)))) == count


class TestUtilization:
    @pytest.mark.parametrize(
        ("more", "count"),
        [
            ({}, 4),
            ({"numberOfNodes": 1}, 4),
            ({"numberOfNodes": 2}, 0),
            ({"evictionLimits": {"node": 1}}, 1),
            ({"evictableNamespaces": {"exclude": ["shop"]}}, 0),
            ({"useDeviationThresholds": True, "thresholds": {"cpu": 10}, "targetThresholds": {"cpu": 40}}, 2),
        ],
    )
    def test_a_node_sheds_down_to_its_target(self, more, count):
        objects = [*NODES, *replicas("web", "a" * 9, "400m")]
        assert len(evicted(policy({"LowNodeUtilization": LOW | more}), objects)) == count

    def test_a_node_exactly_at_a_threshold_is_under_and_not_over(self):
        objects = [*NODES, pod("low", "a", "2200m"), pod("target", "b", "2800m"), *replicas("web", "cccc", "900m")]
        bounds = {"thresholds": {"cpu": 55}, "targetThresholds": {"cpu": 70}}
        assert evicted(policy({"LowNodeUtilization": bounds}), objects) == ["web-0"]

    def test_sources_are_ranked_by_percentage(self):
        hungry = {"containers": [{"image": "x", "resources": {"requests": {"cpu": "1100m", "memory": "4Gi"}}}]}
        objects = [*NODES, *replicas("bulky", "aa", **hungry), *replicas("busy", "bbb", "1200m")]
        assert evicted(policy({"LowNodeUtilization": LOW}, maxNoOfPodsToEvictTotal=1), objects) == ["busy-0"]

    @pytest.mark.parametrize(
        ("taints", "tolerations", "count"),
        [
            ([taint("x")], [], 0),
            ([taint("x", "PreferNoSchedule")], [], 1),
            ([taint("x"), taint("y")], [{"operator": "Exists"}], 1),
        ],
    )
    def test_taints_bind_as_for_the_scheduler(self, taints, tolerations, count):
        objects = [node("a"), node("b", taints=taints), *replicas("web", "aaa", "1", tolerations=tolerations)]
        assert len(evicted(policy({"LowNodeUtilization": LOW}), objects)) == count

    def test_with_node_fit_a_pod_that_would_only_overload_another_node_stays(self):
        objects = [*NODES, pod("big", "a", "3")]
        assert evicted(policy({"LowNodeUtilization": LOW}), objects) == ["big"]
        assert evicted(policy({**FIT, "LowNodeUtilization": LOW}), objects) == []

    def test_a_pod_that_was_evicted_is_no_longer_load_and_one_that_was_deleted_is(self):
        going = pod("going", "a", "2", metadata={"deletionTimestamp": ago(0)})
        by_eviction = {
            "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "EvictionByEvictionAPI"}]
        }
        objects = [*NODES, pod("web", "a", "1")]
        assert evicted(policy({"LowNodeUtilization": LOW}), [*objects, going]) == ["web"]
        assert evicted(policy({"LowNodeUtilization": LOW}), [*objects, merged(going, {"status": by_eviction})]) == []

    def test_measured_use_takes_the_place_of_requests(self):
        def use(cpu):
            return {"usage": {"cpu": cpu, "memory": "1Gi"}}

        nodes = [
            {"kind": "NodeMetrics", "metadata": {"name": name}, **use(cpu)}
            for name, cpu in zip("abc", "300", strict=True)
        ]
        pods = [
            {
                "kind": "PodMetrics",
                "metadata": {"name": f"web-{number}", "namespace": "shop"},
                "containers": [use("600m")],
            }
            for number in (1, 2, 3)
        ]
        measured = policy(
            {"LowNodeUtilization": {**LOW, "metricsUtilization": {"source": "KubernetesMetrics"}}},
            metricsProviders=[{"source": "KubernetesMetrics"}],
        )
        objects = [*NODES, *replicas("web", "aaaa"), *pods]
        assert evicted(measured, objects + nodes) == ["web-1", "web-2"]
        lacking = cycle(measured, objects + nodes[:2])
        assert lacking["evictions"] == []
        assert "no metrics for c" in lacking["notes"][0]

    def test_packing_stops_when_the_room_is_spent_and_can_take_only_requesters(self):
        idle = pod("idle", "a", containers=[{"image": "x"}])
        objects = [node("a"), node("b"), idle, *replicas("web", "aaa", "200m"), pod("full", "b", "3700m")]
        assert evicted(policy({"HighNodeUtilization": {"thresholds": {"cpu": 20}}}), objects) == [
            "idle",
            "web-0",
            "web-1",
        ]
        only = {"thresholds": {"cpu": 20}, "evictionModes": ["OnlyThresholdingResources"]}
        assert evicted(policy({**FIT, "HighNodeUtilization": only}), objects) == ["web-0"]


FIRST = {"PodLifeTime": {"states": ["Running"], "labelSelector": {"matchLabels": {"old": "yes"}}}}


def aged(pods, count):
    return [merged(each, {"metadata": {"labels": {"old": "yes"}}}) for each in pods[:count]] + pods[count:]


@pytest.mark.parametrize("balancer", [SPREAD, "RemoveDuplicates"])
def test_a_balancer_leaves_the_gap_that_an_earlier_victims_replacement_will_fill(balancer):
    pods = aged(replicas("web", "aaabbbccc", topologySpreadConstraints=[spread("web")]), 3)
    assert evicted(policy({**FIRST, balancer: {}}), [*ZONES, *pods]) == ["web-0", "web-1", "web-2"]


def test_an_earlier_victims_replacement_uses_up_the_room_of_an_underutilized_node():
    objects = [node("a"), node("b"), *aged(replicas("old", "a", "2"), 1), *replicas("web", "aaaaa", "500m")]
    assert evicted(policy({**FIRST, "LowNodeUtilization": LOW}), objects) == ["old-0"]


def test_the_mean_of_a_resource_is_over_the_nodes_that_have_it():
    gpu = "example.com/gpu"
    holders = [merged(node(name), {"status": {"allocatable": {gpu: "4"}}}) for name in "ab"]
    uses_one = [{"name": "main", "image": "app:1", "resources": {"requests": {gpu: "1"}}}]
    objects = [*holders, node("c"), node("d"), *replicas("train", "aaabbb", containers=uses_one)]
    around = {"useDeviationThresholds": True, "thresholds": {gpu: 10}, "targetThresholds": {gpu: 10}}
    plan = cycle(policy({"LowNodeUtilization": around}), objects, "--explain=shop/train-0")
    assert "its node is not overutilized" in [each["reason"] for each in plan["explanation"]["checks"]]
