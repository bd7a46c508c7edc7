"""What keeps a pod that a strategy has chosen: protections, limits, nodeFit, budgets and pace."""

import pytest

from lab.objects.manifests import ZONE, ago, budget, merged, node, pod, policy, replicas, shuns, taint
from tests.cases.descheduling import EVERY_POD, NODES, cycle, deschedule, evicted, names, why_kept

pytestmark = pytest.mark.optimised

PREFIX = "descheduler.alpha.kubernetes.io"
UNREADY = {"conditions": [{"type": "Ready", "status": "False"}]}
FIT = policy({"DefaultEvictor": {"nodeFit": True}, **EVERY_POD})


def annotated(name, **annotations):
    return pod(
        name,
        "a",
        metadata={"annotations": {f"{PREFIX}/{key.replace('_', '-')}": value for key, value in annotations.items()}},
    )


def claiming(name):
    return pod(name, "a", volumes=[{"persistentVolumeClaim": {"claimName": name}}])


def claim(name, storage_class):
    return {
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": name, "namespace": "shop"},
        "spec": {"storageClassName": storage_class},
    }


KINDS = [
    pod("plain", "a"),
    pod("bare", "a", metadata={"ownerReferences": None}),
    pod("failed", "a", metadata={"ownerReferences": None}, status={"phase": "Failed"}),
    pod("daemon", "a", metadata={"ownerReferences": [{"kind": "DaemonSet", "name": "d"}]}),
    pod("local", "a", volumes=[{"hostPath": {"path": "/"}}]),
    pod("critical", "a", priority=2_000_000_000),
    pod("ranked", "a", priority=100),
    pod("device", "a", resourceClaims=[{"name": "gpu"}]),
    pod("new", "a", status={"startTime": ago(5)}),
    annotated("reluctant", prefer_no_eviction=""),
    *map(claiming, ("fast", "slow", "missing")),
]
USUAL = {"plain", "ranked", "device", "new", "reluctant", "fast", "slow", "missing"}
BY_CLASS = {"extraEnabled": ["PodsWithPVC"], "config": {"PodsWithPVC": {"protectedStorageClasses": [{"name": "ssd"}]}}}


@pytest.mark.parametrize(
    ("arguments", "difference"),
    [
        ({}, set()),
        ({"evictFailedBarePods": True}, {"failed"}),
        ({"evictDaemonSetPods": True, "evictLocalStoragePods": True}, {"daemon", "local"}),
        ({"priorityThreshold": {"value": 100}}, {"ranked"}),
        ({"evictSystemCriticalPods": True, "priorityThreshold": {"value": 100}}, {"critical"}),
        ({"ignorePvcPods": True}, {"fast", "slow", "missing"}),
        ({"ignorePodsWithoutPDB": True}, USUAL - {"plain"}),
        ({"podProtections": BY_CLASS}, {"fast", "missing"}),
        (
            {"podProtections": {"extraEnabled": ["PodsWithResourceClaims"], "defaultDisabled": ["DaemonSetPods"]}},
            {"device", "daemon"},
        ),
        ({"minPodAge": "1h30m"}, {"new"}),
        ({"noEvictionPolicy": "Mandatory"}, {"reluctant"}),
        ({"namespaceLabelSelector": {"matchLabels": {"kubernetes.io/metadata.name": "shop"}}}, set()),
        ({"namespaceLabelSelector": {"matchLabels": {"tier": "x"}}}, USUAL),
    ],
)
def test_each_protection(arguments, difference):
    others = [
        claim("fast", "ssd"),
        claim("slow", "hdd"),
        budget("plain", 1),
        {"kind": "Namespace", "metadata": {"name": "shop"}},
    ]
    assert (
        set(evicted(policy({"DefaultEvictor": arguments, **EVERY_POD}), NODES + KINDS + others)) == USUAL ^ difference
    )


def test_the_evict_annotation_passes_protections_but_no_mirror_static_or_terminating_pod():
    def bare(name, value="true", annotations=None, **metadata):
        return merged(
            annotated(name, evict=value),
            {"metadata": {"ownerReferences": None, "annotations": annotations or {}, **metadata}},
        )

    pods = [
        bare("willing"),
        bare("unwilling", "false"),
        bare("mirror", annotations={"kubernetes.io/config.mirror": "x"}),
        bare("static", annotations={"kubernetes.io/config.source": "file"}),
        bare("going", deletionTimestamp=ago(0)),
    ]
    assert evicted(policy(EVERY_POD), NODES + pods) == ["willing"]


@pytest.mark.parametrize(
    ("fields", "victims"),
    [
        ({"maxNoOfPodsToEvictTotal": 0}, []),
        ({"maxNoOfPodsToEvictPerNode": 1}, ["job", "web-1"]),
        ({"maxNoOfPodsToEvictPerNamespace": 1}, ["job", "web-0"]),
        ({"nodeSelector": "kubernetes.io/hostname in (b,c)"}, ["web-1", "web-2"]),
        ({"nodeSelector": "kubernetes.io/hostname=a"}, []),
    ],
)
def test_limits_and_scope(fields, victims):
    pods = [
        pod("job", "a", metadata={"namespace": "jobs", "creationTimestamp": "2020-01-01T00:00:00Z"}),
        *replicas("web", "abb"),
    ]
    assert evicted(policy(EVERY_POD, **fields), NODES + pods) == victims


def test_every_profile_deschedules_before_any_balances_and_they_share_the_limits():
    both = policy({"RemoveDuplicates": {}}, maxNoOfPodsToEvictTotal=2)
    both["profiles"] += policy({"RemoveFailedPods": {}})["profiles"]
    assert evicted(both, [*NODES, *replicas("web", "aaa"), pod("z", "a", status={"phase": "Failed"})]) == ["z", "web-0"]


def test_a_node_that_is_not_ready_is_neither_source_nor_destination():
    down = merged(node("c"), {"status": UNREADY})
    assert evicted(FIT, [node("a"), node("b", "0"), down, pod("web", "a"), pod("lost", "c")]) == []


class TestNodeFit:
    def test_three_pods_do_not_count_on_one_slot(self):
        plan = cycle(FIT, [node("a"), node("b", "1"), *replicas("web", "aaa", "1")])
        assert [each["destination"] for each in plan["evictions"]] == ["b"]
        assert [each["check"] for each in plan["kept"]] == ["nodeFit"] * 2
        assert [(each["before"]["cpuBasisPoints"], each["after"]["cpuBasisPoints"]) for each in plan["nodes"]] == [
            (7500, 5000),
            (0, 10000),
        ]

    def test_anti_affinity_holds_over_the_domain_and_between_victims(self):
        nodes = [node(name, labels={ZONE: zone}) for name, zone in zip("abcd", "xxyy", strict=True)]
        plan = cycle(FIT, nodes + replicas("db", "ab", affinity=shuns("db", ZONE)))
        assert [each["destination"] for each in plan["evictions"]] == ["c", "a"]

    def test_the_evictors_selector_picks_destinations_outside_the_policys(self):
        rules = {"DefaultEvictor": {"nodeFit": True, "nodeSelector": "kubernetes.io/hostname=c"}, **EVERY_POD}
        plan = cycle(policy(rules, nodeSelector="kubernetes.io/hostname!=c"), [*NODES, pod("web", "a")])
        assert plan["evictions"][0]["destination"] == "c"

    @pytest.mark.parametrize(
        ("spec", "millicores"),
        [
            ({"initContainers": [{"resources": {"requests": {"cpu": "2"}}}]}, 2000),
            (
                {
                    "initContainers": [
                        {"restartPolicy": "Always", "resources": {"limits": {"cpu": "500m"}}},
                        {"resources": {"requests": {"cpu": "2"}}},
                    ]
                },
                2500,
            ),
            (
                {
                    "initContainers": [
                        {"resources": {"requests": {"cpu": "1200m"}}},
                        {"restartPolicy": "Always", "resources": {"requests": {"cpu": "500m"}}},
                    ]
                },
                1500,
            ),
            ({"resources": {"requests": {"cpu": "3"}}, "overhead": {"cpu": "250m"}}, 3250),
        ],
    )
    def test_requests_are_the_schedulers(self, spec, millicores):
        plan = cycle(FIT, [node("a", "10"), node("b"), pod("web", "a", "1", **spec)])
        assert plan["nodes"][0]["before"]["cpuBasisPoints"] == millicores

    def test_an_extended_resource_must_be_there_too(self):
        gpu = pod("web", "a", containers=[{"resources": {"limits": {"example.com/gpu": "1"}}}])
        offering = merged(node("c"), {"status": {"allocatable": {"example.com/gpu": "1"}}})
        assert evicted(FIT, [*NODES, gpu]) == []
        assert cycle(FIT, [*NODES, offering, gpu])["evictions"][0]["destination"] == "c"


class TestBudgets:
    def test_a_budget_is_drawn_down_and_another_pod_takes_the_place_of_one_it_keeps(self):
        plan = cycle(
            policy({"PodLifeTime": {"states": ["Running"]}}, maxNoOfPodsToEvictTotal=2),
            [*NODES, *replicas("db", "abc"), pod("web", "a"), budget("db", 1)],
        )
        assert (names(plan["evictions"]), names(plan["blocked"])) == (["db-0", "web"], ["db-1", "db-2"])
        assert plan["blocked"][0]["reason"] == "the disruption budget db allows 1, which this cycle has used"

    @pytest.mark.parametrize(
        ("status", "budgets", "goes"),
        [
            ({}, [budget("db", 0)], False),
            ({}, [budget("db", 5, observedGeneration=0)], False),
            ({}, [budget("db", 5), budget("db", 5, "again")], False),
            ({}, [merged(budget("x", 0), {"spec": {"selector": {"matchLabels": None}}})], False),
            ({}, [merged(budget("x", 0), {"spec": {"selector": None}})], True),
            ({"phase": "Pending"}, [budget("db", 0)], True),
            (UNREADY, [budget("db", 0)], True),
            (UNREADY, [budget("db", 0, currentHealthy=1)], False),
            (
                UNREADY,
                [merged(budget("db", 0, currentHealthy=1), {"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}})],
                True,
            ),
        ],
    )
    def test_it_answers_as_the_eviction_api_does(self, status, budgets, goes):
        plan = cycle(policy(EVERY_POD), [*NODES, pod("db", "a", status=status), *budgets])
        assert (len(plan["evictions"]), len(plan["blocked"])) == (goes, not goes)


@pytest.mark.parametrize(
    ("others", "most", "count"),
    [
        ([], 1, 1),
        ([], 2, 2),
        ([pod("web-new", "", status={**UNREADY, "phase": "Pending"})], 1, 0),
        ([pod("web-old", "a", metadata={"deletionTimestamp": ago(0)})], 1, 0),
        ([pod("web-old", "a", metadata={"deletionTimestamp": ago(0)}), pod("web-new", "", status=UNREADY)], 2, 1),
    ],
)
def test_an_owners_pods_wait_for_their_replacements(others, most, count):
    assert (
        len(evicted(policy(EVERY_POD), NODES + replicas("web", "abc") + others, f"--max-unavailable-per-owner={most}"))
        == count
    )


def test_a_pod_that_is_leaving_in_the_background_counts_and_is_not_asked_for_again():
    objects = [*NODES, annotated("machine", request_evict_only="", eviction_in_progress=""), *replicas("web", "ab")]
    limited = policy({"PodLifeTime": {"states": ["Running"]}}, maxNoOfPodsToEvictPerNode=1)
    assert evicted(limited, objects, "--feature-gates=EvictionsInBackground=true") == ["web-1"]
    assert "machine" in evicted(limited, objects)


class TestExplain:
    def test_it_lists_every_check_that_keeps_a_pod(self):
        nodes = [node("a"), node("b", unschedulable=True), node("c", taints=[taint("x")]), node("d", "0")]
        rules = {"DefaultEvictor": {"nodeFit": True, "minReplicas": 2}, "PodLifeTime": {"states": ["Failed"]}}
        assert why_kept(policy(rules), [*nodes, pod("db", "a", volumes=[{"emptyDir": {}}]), budget("db", 0)], "db") == [
            "it has an emptyDir or hostPath volume (PodsWithLocalStorage)",
            "its owner has fewer pods than minReplicas",
            "it is in none of the states",
            "no other node would do: 1 cordoned, 1 short of cpu, 1 with a taint that it does not tolerate",
            "the disruption budget db allows no disruption",
        ]

    def test_a_chosen_pod_has_every_check_tried(self):
        objects = [*NODES, *replicas("db", "aaa"), budget("db", 1)]
        assert why_kept(
            policy({"PodLifeTime": {"states": ["Running"]}}, maxNoOfPodsToEvictTotal=1), objects, "db-2"
        ) == [
            "maxNoOfPodsToEvictTotal is 1",
            "the disruption budget db allows 1, which this cycle has used",
        ]

    def test_a_victim_has_its_reason_and_an_unknown_pod_is_an_error(self):
        objects = [*NODES, *replicas("web", "aa")]
        assert deschedule(policy({"RemoveDuplicates": {}}), objects, "--explain=shop/web-0")[1] == (
            "shop/web-0 would be evicted by RemoveDuplicates: a has 2 of its owner's 2 pods; "
            "over 3 nodes the share is 1\n"
        )
        assert deschedule(policy(EVERY_POD), objects, "--explain=shop/x") == (
            1,
            "",
            'sublet: there is no pod "shop/x"\n',
        )
