"""Koordinator's DeschedulerConfiguration: LowNodeLoad and the MigrationController."""

from datetime import UTC, datetime, timedelta

import pytest

from lab.objects.api import node_report
from lab.objects.manifests import koordinator_policy, merged, node, pod, replicas
from tests.cases.descheduling import EVERY_POD, NODES, cycle, deschedule, evicted, names
from tests.cases.objects import GIB

# A report is stale by the newest one's time, so all share one, however long the tests take.
REPORTED = datetime.now(UTC) - timedelta(days=1)
LOAD = {"lowThresholds": {"cpu": 30}, "highThresholds": {"cpu": 60}}
UNPACED = {
    "skipEvictionGates": [
        "MaxMigratingPerNode",
        "MaxMigratingPerWorkload",
        "MaxUnavailablePerWorkload",
        "ExpectedReplicas",
    ]
}


def report(name, millicores, age=0, **pods):
    listed = [
        {"namespace": "shop", "name": each, "cpuMilli": used, "memoryBytes": GIB // 8} for each, used in pods.items()
    ]
    usage = {
        "time": f"{REPORTED - timedelta(seconds=age):%Y-%m-%dT%H:%M:%SZ}",
        "cpuMilli": millicores,
        "memoryBytes": GIB,
        "pods": listed,
    }
    return node_report(name, usage=usage)


def load_policy(**arguments):
    return koordinator_policy({"MigrationController": UNPACED, "LowNodeLoad": LOAD | arguments})


PODS = [
    pod("small", "a"),
    pod("large", "a"),
    pod("batch", "a", priority=5500),
    pod("costly", "a", metadata={"annotations": {"scheduling.koordinator.sh/eviction-cost": "5"}}),
    pod("unmeasured", "a", priority=3500),
]
HOT = report("a", 3400, small=300, large=900, batch=200, costly=1500)
CLUSTER = [*NODES, *PODS, HOT, report("b", 400), report("c", 1600)]


class TestLowNodeLoad:
    def test_a_hot_node_sheds_by_class_cost_and_use_to_the_cool_one(self):
        plan = cycle(load_policy(), CLUSTER)
        assert [(each["pod"], each["destination"]) for each in plan["evictions"]] == [
            ("shop/batch", "b"),
            ("shop/large", "b"),
        ]
        assert plan["evictions"][0]["reason"] == "a uses cpu 85% (over 60%)"

    @pytest.mark.parametrize(
        ("arguments", "victims"),
        [
            ({"numberOfNodes": 1}, []),
            ({"paused": True}, []),
            ({"podSelectors": [{"name": "x", "selector": {"matchLabels": {"app": "small"}}}]}, ["small"]),
            ({"evictableNamespaces": {"include": ["jobs"]}}, []),
            ({"useDeviationThresholds": True, "lowThresholds": {"cpu": 10}, "highThresholds": {"cpu": 36}}, ["batch"]),
            (
                {
                    "lowThresholds": None,
                    "highThresholds": None,
                    "prodLowThresholds": {"cpu": 10},
                    "prodHighThresholds": {"cpu": 50},
                },
                ["large"],
            ),
            (
                {"nodeSelector": {"matchLabels": {"pool": "none"}}, "nodePools": [{"name": "all", **LOAD}]},
                ["batch", "large"],
            ),
            (
                {"nodeSelector": {"matchLabels": {"pool": "none"}}, "nodePools": [{"name": "inherits"}]},
                ["batch", "large"],
            ),
        ],
    )
    def test_its_arguments(self, arguments, victims):
        assert evicted(load_policy(**arguments), CLUSTER) == victims

    def test_no_destination_is_made_hot(self):
        objects = [*NODES[:2], pod("large", "a"), report("a", 3400, large=1500), report("b", 1000)]
        assert evicted(load_policy(), objects) == []

    def test_a_stale_report_leaves_its_node_out_and_says_so(self):
        plan = cycle(load_policy(), [*CLUSTER, report("b", 400, age=600)])
        assert plan["evictions"] == []
        assert "1 of 3 nodes are left out" in plan["notes"][0]

    def test_a_pod_that_has_gone_is_taken_out_of_its_report(self):
        assert evicted(load_policy(), [each for each in CLUSTER if each["metadata"]["name"] != "costly"]) == []

    def test_its_own_dry_run_only_names_victims(self):
        plan = cycle(load_policy(dryRun=True), CLUSTER)
        assert (plan["evictions"], names(plan["dryRunEvictions"])) == ([], ["batch", "large"])


class TestMigrationController:
    ROOMY = [node(name, "64") for name in "abc"]  # noqa: RUF012

    @pytest.mark.parametrize(
        ("arguments", "size", "count"),
        [
            ({}, 1, 0),
            ({"skipCheckExpectedReplicas": True}, 1, 1),
            ({}, 3, 1),
            ({}, 10, 2),
            ({}, 45, 4),
            ({"maxMigratingPerWorkload": "50%", "maxUnavailablePerWorkload": 20}, 45, 6),
            ({"maxMigratingPerWorkload": "50%", "maxUnavailablePerWorkload": 20, "maxMigratingPerNode": 0}, 45, 20),
            ({"maxMigratingGlobally": 3}, 45, 3),
            ({"maxMigratingPerNamespace": 1}, 45, 1),
            ({"namespaces": {"exclude": ["shop"]}}, 45, 0),
        ],
    )
    def test_its_limits_hold(self, arguments, size, count):
        pods = replicas("web", ("abc" * size)[:size])
        assert (
            len(evicted(koordinator_policy({"MigrationController": arguments, **EVERY_POD}), self.ROOMY + pods))
            == count
        )

    def test_the_highest_cost_is_never_and_bare_pods_can_be_allowed(self):
        never = pod("never", "a", metadata={"annotations": {"scheduling.koordinator.sh/eviction-cost": "2147483647"}})
        objects = [*NODES, never, pod("bare", "a", metadata={"ownerReferences": None})]
        assert evicted(koordinator_policy({"MigrationController": UNPACED, **EVERY_POD}), objects) == []
        assert evicted(
            koordinator_policy({"MigrationController": {**UNPACED, "evictAllBarePods": True}, **EVERY_POD}), objects
        ) == ["bare"]

    def test_it_says_what_it_maps_onto_and_what_has_no_effect(self):
        errors = deschedule(koordinator_policy({"MigrationController": {"defaultJobTTL": "5m"}, **EVERY_POD}), NODES)[2]
        assert "MigrationController maps onto direct eviction" in errors
        assert "nodeFit stands in for ReservationFirst" in errors
        assert "args.defaultJobTTL: has no effect" in errors

    def test_the_default_evictor_can_take_its_place(self):
        instead = {"disabled": [{"name": "*"}], "enabled": [{"name": "DefaultEvictor"}]}
        given = koordinator_policy({"DefaultEvictor": {}, **EVERY_POD}, nodeSelector={"matchLabels": {}})
        given["profiles"][0] = merged(given["profiles"][0], {"plugins": {"evict": instead, "filter": instead}})
        assert len(evicted(given, NODES + replicas("web", "aaa"))) == 3

    @pytest.mark.parametrize(
        ("plugins", "words"),
        [
            ({"MigrationController": {"evictionPolicy": "SoftEviction"}}, "SoftEviction only marks pods"),
            ({"CustomPriority": {}}, "sublet has no CustomPriority"),
        ],
    )
    def test_what_would_evict_more_or_other_pods_than_asked_is_refused(self, plugins, words):
        status, _, errors = deschedule(koordinator_policy(plugins), NODES)
        assert status == 1
        assert words in errors


@pytest.mark.parametrize("classes", [("low", "high"), ("high", "low")])
def test_the_lower_of_two_named_priority_thresholds_holds(classes):
    own, migration = ({"priorityThreshold": {"name": name}} for name in classes)
    given = koordinator_policy({"DefaultEvictor": own, "MigrationController": UNPACED | migration, **EVERY_POD})
    given["profiles"][0]["plugins"]["filter"] = {"enabled": [{"name": "DefaultEvictor"}]}
    values = {"low": 10, "high": 1000}
    known = [{"kind": "PriorityClass", "metadata": {"name": name}, "value": value} for name, value in values.items()]
    assert evicted(given, [*NODES, *known, pod("under", "a", priority=5), pod("between", "a", priority=50)]) == [
        "under"
    ]
