"""Koordinator's configuration in `sublet plan`. Every plan here is also made from the converted policies."""

import json

import pytest

from lab.objects.api import BATCH_CPU, BATCH_MEMORY, qos_policy
from tests.cases.objects import node, node_slo, pod, slo_config
from tests.cases.planning import conversion, planned, reasons, refusal, victims, written

pytestmark = pytest.mark.optimised

BE = {"koordinator.sh/qosClass": "BE"}
OPTS_IN = {"koordinator.sh/eviction-enabled": "true"}
STRATEGY = "node.koordinator.sh/colocation-strategy"
CPU_RATIO = "node.koordinator.sh/cpu-reclaim-ratio"


def lendable(*objects):
    """In percent of the node."""
    amounts = planned(*objects)["reclaimable"]
    return amounts["cpuMilli"] / 1000, amounts["memoryBytes"] / 1e9


def entry(labels, **fields):
    return {"name": "-".join(labels.values()), "nodeSelector": {"matchLabels": labels}, **fields}


def thresholds(**fields):
    return slo_config(
        resource_threshold={"clusterStrategy": {"enable": True, "cpuSuppressPolicy": "cfsQuota", **fields}}
    )


def job(name, cores=1, gigabytes=1, priority=5000, labels=None, **rest):
    requests = {BATCH_CPU: str(cores * 1000), BATCH_MEMORY: f"{gigabytes}G"}
    return pod(name, requests, priority=priority, labels=BE | (labels or {}), **rest)


LAYERED = slo_config(
    colocation={
        "enable": True,
        "memoryReclaimThresholdPercent": 70,
        "nodeConfigs": [
            {"name": "nowhere", "cpuReclaimThresholdPercent": 1},
            entry({"pool": "a"}, cpuReclaimThresholdPercent=50),
            entry({"zone": "x"}, cpuReclaimThresholdPercent=40, batchMemoryThresholdPercent=30),
            entry({"pool": "off"}, enable=False),
        ],
    }
)


@pytest.mark.parametrize(
    ("metadata", "want"),
    [
        ({}, (60, 70)),
        ({"labels": {"pool": "a"}}, (50, 70)),
        ({"labels": {"zone": "x"}}, (40, 30)),
        ({"labels": {"pool": "a", "zone": "x"}}, (50, 70)),
        ({"labels": {"pool": "off"}}, (0, 0)),
        ({"labels": {"zone": "x"}, "annotations": {STRATEGY: '{"cpuReclaimThresholdPercent": 20}'}}, (20, 30)),
        ({"labels": {CPU_RATIO: "0.29"}, "annotations": {STRATEGY: '{"cpuReclaimThresholdPercent": 20}'}}, (29, 70)),
        ({"labels": {"node.koordinator.sh/memory-reclaim-ratio": "0.5"}}, (60, 50)),
        ({"annotations": {STRATEGY: '{"enable": false}'}}, (0, 0)),
    ],
)
def test_defaults_give_way_to_the_cluster_the_first_matching_entry_and_the_node(metadata, want):
    assert lendable(LAYERED, *node(**metadata)) == want


def test_an_empty_selector_matches_every_node():
    config = slo_config(colocation={"enable": True, "nodeConfigs": [entry({}, cpuReclaimThresholdPercent=10)]})
    assert lendable(config, *node()) == (10, 65)


def test_no_entry_or_node_turns_on_what_is_off_for_the_cluster():
    config = slo_config(colocation={"nodeConfigs": [entry({}, enable=True)]})
    assert lendable(config, *node(annotations={STRATEGY: '{"enable": true}'})) == (0, 0)


def test_overrides_that_cannot_be_read_are_ignored_and_named():
    plan = planned(slo_config(colocation={"enable": True}), *node(labels={CPU_RATIO: "x"}, annotations={STRATEGY: "{"}))
    assert plan["reclaimable"]["cpuMilli"] == 60000
    for name in (STRATEGY, CPU_RATIO):
        assert sum(reason.startswith(f"{name} has no effect on Node worker-1") for reason in reasons(plan)) == 1


def test_names_are_taken_in_any_case_as_go_takes_them():
    assert lendable(slo_config(colocation={"Enable": True, "CPUReclaimThresholdPercent": 30}), *node()) == (30, 65)


def test_a_users_own_policy_wins():
    mine = qos_policy("mine", lending={"cpuMargin": "5%"})
    assert lendable(LAYERED, *node(labels={CPU_RATIO: "0.2"}), mine) == (95, 70)


def quota(*objects):
    return written(planned(*objects, *node(labels={"pool": "a"}), *job("etl")), "qos/besteffort", "cpu.max")


def test_a_node_slo_counts_for_its_own_node_and_only_where_the_config_map_has_no_such_key():
    strategy = {"enable": True, "cpuSuppressPolicy": "cfsQuota", "cpuSuppressThresholdPercent": 30}
    slo = node_slo(resourceUsedThresholdWithBE=strategy)
    assert quota(slo) == quota(slo, LAYERED) == "3000000"
    assert lendable(slo, LAYERED, *node()) == (60, 70)
    assert quota(slo, thresholds()) == "6500000"
    assert quota(node_slo("worker-2", resourceUsedThresholdWithBE=strategy), LAYERED) is None


def test_the_first_matching_strategy_hides_all_of_a_later_one():
    strategies = [entry({"pool": "a"}, enable=False), entry({}, cpuSuppressThresholdPercent=10)]
    cluster = {"enable": True, "cpuSuppressPolicy": "cfsQuota"}
    assert quota(slo_config(resource_threshold={"clusterStrategy": cluster, "nodeStrategies": strategies})) is None
    assert (
        quota(slo_config(resource_threshold={"clusterStrategy": cluster, "nodeStrategies": strategies[1:]}))
        == "1000000"
    )


def test_only_the_label_makes_a_victim_and_a_pod_can_name_its_evictors():
    spared = job("spared", memory=9, annotations={"koordinator.sh/eviction-policy": '["BECPUEvict"]'})
    pods = [*job("etl", memory=1), *spared, *pod("unlabelled", {BATCH_MEMORY: "1G"}, memory=9)]
    assert victims(planned(thresholds(), *node(memory=99), *pods)) == [("etl", "batch-memory-usage", 30)]
    assert victims(planned(thresholds(enable=False), *node(memory=99), *pods)) == []


@pytest.mark.parametrize(("resource", "plugin"), [("memory", "memory-usage"), ("cpu", "cpu-usage")])
def test_services_that_opt_in_go_by_their_eviction_priority(resource, plugin):
    def service(name, priority, labels, **rest):
        return pod(name, {"cpu": "1"}, priority=priority, labels=labels, **{resource: 10}, **rest)

    objects = [
        *node(**{resource: 75}),
        *service("lowest", 7000, OPTS_IN),
        *service("volunteer", 7500, OPTS_IN, annotations={"koordinator.sh/eviction-priority": "-1"}),
        *service("silent", 1, {}, annotations={"koordinator.sh/eviction-priority": "-9"}),
        *service("prod", 9000, OPTS_IN, annotations={"koordinator.sh/eviction-priority": "-9"}),
    ]
    config = thresholds(cpuEvictThresholdPercent=70, evictEnabledPriorityThreshold=7999)
    assert victims(planned(config, *objects)) == [("volunteer", plugin, 30)]
    assert victims(planned(thresholds(cpuEvictThresholdPercent=70), *objects)) == []


@pytest.mark.parametrize(
    ("fields", "want"),
    [
        # 20 of 100 cores are left: 100 * (40% - 20%) must go.
        ({"cpuEvictBESatisfactionLowerPercent": 30}, ["busy"]),
        ({"cpuEvictBESatisfactionLowerPercent": 19}, []),
        ({"cpuEvictBESatisfactionLowerPercent": 30, "cpuEvictBEUsageThresholdPercent": 96}, []),
        ({}, []),
    ],
)
def test_starved_batch_loses_its_busiest_pod(fields, want):
    pods = [*pod("api", {"cpu": "50"}, cpu=45), *job("busy", 25, cpu=10), *job("calm", 75, cpu=9)]
    plan = planned(thresholds(cpuEvictBESatisfactionUpperPercent=40, **fields), *node(cpu=64), *pods)
    assert victims(plan) == [(name, "cpu-starvation", 30) for name in want]


def test_requests_past_the_allocatable_evict_down_to_the_lower_percent():
    strategy = {"enable": True, "memoryAllocatableEvictThresholdPercent": 110, "memoryAllocatableEvictLowerPercent": 90}
    objects = [*node(), *job("a", 90, 35, labels=OPTS_IN), *job("b", 90, 15, labels=OPTS_IN), *job("c", 90, 40)]

    def evicted(**more):
        config = slo_config(colocation={"enable": True}, resource_threshold={"clusterStrategy": strategy | more})
        return victims(planned(config, *objects))

    # 90G are requested of 65G, and 58.5G may stay. CPU has no threshold.
    assert evicted(allocatableEvictPriorityThreshold=5999) == [("a", "reclaimed-resources", 30)]
    assert evicted(allocatableEvictPriorityThreshold=4999) == evicted() == []

    plan = planned(thresholds(**strategy, allocatableEvictPriorityThreshold=5999), *objects)
    assert victims(plan) == []
    assert "allocatableEvictPriorityThreshold has no effect unless colocation-config enables lending" in reasons(plan)


def test_each_setting_without_effect_is_named_once():
    colocation = {"enable": True, "midCPUThresholdPercent": 10, "nodeConfigs": [entry({}, enabel=False)] * 3}
    objects = [
        slo_config(colocation=colocation, cpu_burst={"clusterStrategy": {}}, host_application={}, own={}),
        *(node_slo(name, cpuBurstStrategy={"policy": "auto"}) for name in ("worker-1", "worker-2")),
    ]
    notes = conversion(*objects)["notes"]
    names = ["midCPUThresholdPercent", 'did you mean "enable"', "own-config", "cpuBurstStrategy"]
    names += ["host-application-config"]
    assert [sum(name in note for note in notes) for name in names] == [1] * len(notes)
    assert reasons(planned(*objects, *node()))[-len(notes) :] == notes


HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: slo-controller-config}\ndata:\n  colocation-config: "


@pytest.mark.parametrize(
    ("value", "want"),
    [
        ('|\n    {\n      "enable": true,\n    }\n', "<stdin>:8:5: colocation-config: not valid JSON, in line 3 "),
        ('|\n    {\n      "enable": "yes"\n    }\n', '<stdin>:7:17: colocation-config.enable: found "yes"'),
        (json.dumps('{\n"enable": tru}'), "<stdin>:5:22: colocation-config: not valid JSON, in line 2 "),
        ('\'{"nodeConfigs": [{}, {"cpuReclaimThresholdPercent": -1}]}\'', "nodeConfigs[1].cpuReclaimThresholdPercent"),
        ('\'{"cpuReclaimThresholdPercent": "60"}\'', "without quotes"),
        ('\'{"memoryCalculatePolicy": "usgae"}\'', 'did you mean "usage"'),
        ("'{\"cpuReclaimThresholdPercent\": 1e999}'", "not valid JSON"),
        ("'[]'", "<stdin>:5:"),
        ("{enable: true}", "data.colocation-config: found a map"),
        ("'" + "[" * 100_000 + "]" * 100_000 + "'", "nested deeper"),
        ("'" + " " * (1 << 20) + "{}'", "larger than the limit"),
        (json.dumps(json.dumps({"nodeConfigs": [{}] * 1001})), "more than the limit of 1000"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_json_is_refused_with_its_place(value, want):
    assert want in refusal(HEAD + value)


def test_a_threshold_below_the_lower_percent_that_it_inherits_is_refused():
    strategies = {
        "clusterStrategy": {"memoryEvictLowerPercent": 65},
        "nodeStrategies": [entry({}, memoryEvictThresholdPercent=60)],
    }
    errors = refusal([slo_config(resource_threshold=strategies)])
    assert "nodeStrategies[0].memoryEvictThresholdPercent: memoryEvictLowerPercent (65%) is not below" in errors


def test_two_config_maps_are_refused():
    assert "a second ConfigMap slo-controller-config" in refusal([LAYERED, thresholds()])
