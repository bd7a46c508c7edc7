"""Katalyst's configuration in `sublet plan`. Every plan here is also made from the converted policies."""

import pytest

from lab.objects.api import RECLAIMED_CPU, RECLAIMED_MEMORY
from tests.cases.objects import GIB, admin_qos, node, pod, reported, slo_config
from tests.cases.planning import conversion, plan_of, planned, reasons, refusal, text_of, victims

pytestmark = pytest.mark.optimised

PLUGIN = "reclaimed-resource-pressure-eviction-plugin"
FOUR_CORES = reported({RECLAIMED_CPU: "4k"})
ENHANCEMENT = "katalyst.kubewharf.io/memory_enhancement"


def level(name):
    return {"katalyst.kubewharf.io/qos_level": f"{name}_cores"}


def job(name, cores, **rest):
    return pod(name, {RECLAIMED_CPU: str(cores * 1000)}, annotations=level("reclaimed"), **rest)


def with_grace(seconds, name="default", threshold=1, **scope):
    settings = {"gracePeriod": seconds, "evictionThreshold": {RECLAIMED_CPU: threshold}}
    return admin_qos(name, eviction={"reclaimedResourcesEvictionConfig": settings}, **scope)


def grace_under(*configurations, labels=None):
    plan = planned(*configurations, *node(labels=labels or {}), FOUR_CORES, *job("etl", 5))
    return plan["evictions"][0]["gracePeriodSeconds"] if plan["evictions"] else None


def test_node_names_win_over_selectors_by_priority_and_those_over_the_global_one():
    ranked = [
        with_grace(1, "d", ephemeralSelector={"nodeNames": ["worker-1"], "lastDuration": "1h"}, priority=-5),
        with_grace(2, "c", nodeLabelSelector="pool=a", priority=2),
        with_grace(3, "b", nodeLabelSelector="pool", priority=-1),
        with_grace(4, "a", priority=9),
    ]
    elsewhere = with_grace(9, "e", ephemeralSelector={"nodeNames": ["worker-2"], "lastDuration": "1h"})
    assert [grace_under(elsewhere, *ranked[first:], labels={"pool": "a"}) for first in range(5)] == [1, 2, 3, 4, None]


def test_the_one_that_applies_takes_defaults_and_nothing_from_the_others():
    chosen = admin_qos("default", namespace="other", nodeLabelSelector="!spot")
    assert grace_under(with_grace(7), chosen) is None
    assert victims(planned(with_grace(7), chosen, *node(), FOUR_CORES, *job("etl", 21))) == [
        ("etl", "reclaimed-resources", 60)
    ]


def test_a_threshold_for_one_resource_leaves_the_other_its_default():
    def evicted(gibibytes):
        hoard = pod("hoard", {RECLAIMED_MEMORY: f"{gibibytes}Gi"}, annotations=level("reclaimed"))
        return len(victims(planned(with_grace(7), *node(), reported({RECLAIMED_MEMORY: "2Gi"}), *hoard)))

    assert (evicted(10), evicted(11)) == (0, 1)


@pytest.mark.parametrize(
    ("names", "evicts"),
    [
        ([], True),
        (["*"], False),
        (["*", f"-{PLUGIN}"], True),
        ([f"-{PLUGIN}", "*"], True),
        ([PLUGIN, f"-{PLUGIN}"], False),
        (["rss-overuse-eviction-plugin"], True),
        (["*", "-rss-overuse-eviction-plugin"], False),
    ],
)
def test_dry_run_lists(names, evicts):
    plan = planned(admin_qos(eviction={"dryRun": names}), *node(), FOUR_CORES, *job("etl", 21))
    assert bool(plan["evictions"]) == evicts


def test_lends_what_is_idle_less_the_reserves():
    def lendable(**lending):
        return planned(admin_qos(lending=lending), *node())["reclaimable"]

    assert lendable() == {"cpuMilli": 96000, "memoryBytes": 100 * 10**9 - 5 * GIB}
    assert lendable(reservedResourceForAllocate={"cpu": "1500m"}, reservedResourceForReport={"memory": "1"}) == {
        "cpuMilli": 98500,
        "memoryBytes": 100 * 10**9 - 5 * GIB - 1,
    }


def test_reclaim_switched_off_evicts_and_missing_configuration_does_not():
    objects = [*node(), *job("etl", 1)]
    assert victims(planned(admin_qos(lending={"enableReclaim": False}), *objects)) == [
        ("etl", "reclaimed-resources", 60)
    ]
    plan = plan_of(text_of([*objects, reported({RECLAIMED_CPU: "0"})]))
    assert (plan["evictions"], plan["writes"]) == ([], [])


def test_reclaim_that_is_not_mentioned_lends_nothing_and_evicts_nobody():
    plan = planned(admin_qos(lending={"enableReclaim": None}), *node(), *job("etl", 1))
    assert (plan["reclaimable"]["cpuMilli"], plan["evictions"]) == (0, [])
    assert any("enableReclaim is not given" in each for each in reasons(plan))


def test_on_a_full_node_the_least_reported_amount_is_not_offered_but_still_bounds_eviction():
    def outcome(cores, **lending):
        plan = planned(admin_qos(lending=lending), *node(cpu=99), *job("etl", cores))
        return plan["reclaimable"]["cpuMilli"], len(plan["evictions"])

    assert [outcome(20), outcome(21), outcome(1, minReclaimedResourceForReport={"cpu": "0"})] == [
        (0, 0),
        (0, 1),
        (0, 1),
    ]


@pytest.mark.parametrize("allocatable", [{}, {RECLAIMED_MEMORY: "1Gi"}])
def test_what_a_report_leaves_out_is_unknown_whatever_the_metrics_say(allocatable):
    assert victims(planned(admin_qos(), *node(cpu=99), reported(allocatable), *job("etl", 21))) == []


def test_a_borrower_without_the_annotation_is_reported():
    plan = planned(admin_qos(), *node(), *pod("stray", {RECLAIMED_CPU: "1000"}))
    assert [each["target"] for each in plan["skips"] if "does not make it batch" in each["reason"]] == [
        "pod/default/stray"
    ]


def test_overhead_is_part_of_a_request():
    heavy, use = job("etl", 20)
    heavy["spec"]["overhead"] = {RECLAIMED_CPU: "1"}
    assert len(victims(planned(admin_qos(), *node(), FOUR_CORES, heavy, use))) == 1


@pytest.mark.parametrize(("seconds", "want"), [(30, []), (3600, ["slow"])])
def test_only_a_pod_that_stops_soon_counts_as_freed(seconds, want):
    deleted = {"deletionTimestamp": "2026-01-01T00:00:00Z", "deletionGracePeriodSeconds": seconds}
    short = admin_qos(eviction={"memoryPressureEvictionConfig": {"systemFreeMemoryThresholdMinimum": "3G"}})
    plan = planned(short, *node(memory=98), *job("slow", 1, memory=5, **deleted), *job("other", 1, memory=5))
    assert [name for name, *_ in victims(plan)] == want


def test_another_nodes_report_is_not_this_ones():
    assert victims(planned(with_grace(7), *node(), reported({RECLAIMED_CPU: "0"}, "worker-2"), *job("etl", 5))) == []


def test_overuse_evicts_shared_pods_past_their_own_threshold():
    def service(name, annotations):
        return pod(name, {"memory": "10G"}, memory=12, annotations=annotations)

    objects = [
        *node(memory=36),
        *service("shared", {}),
        *service("dedicated", level("dedicated")),
        *service("tolerated", {ENHANCEMENT: '{"rss_overuse_threshold": "1.5"}'}),
    ]

    def evicted(**settings):
        return victims(planned(admin_qos(eviction={"memoryPressureEvictionConfig": settings}), *objects))

    assert evicted(enableRSSOveruseEviction=True) == [("shared", "rss-overuse", 30)]
    assert evicted(enableRSSOveruseEviction=True, rssOveruseRateThreshold=1.25) == evicted() == []


def test_too_little_free_memory_evicts_batch_of_the_lowest_priority():
    objects = [*node(memory=98), *job("low", 1, memory=5, priority=1), *job("high", 1, memory=9, priority=2)]

    def evicted(**settings):
        return victims(planned(admin_qos(eviction={"memoryPressureEvictionConfig": settings}), *objects))

    assert evicted(systemFreeMemoryThresholdMinimum="3G") == [("low", "memory-watermark", 1)]
    assert evicted(systemFreeMemoryThresholdMinimum="3G", enableSystemLevelEviction=False) == evicted() == []


@pytest.mark.parametrize(("rate", "want"), [(2, [("large", "cpu-starvation", 30)]), (4, [])])
def test_suppression_past_the_tolerated_rate_evicts_the_largest(rate, want):
    settings = {"enableSuppressionEviction": True, "maxSuppressionToleranceRate": rate}
    objects = [*node(cpu=90), *pod("api", {"cpu": "90"}, cpu=90), *job("large", 20), *job("small", 10)]
    plenty = reported({RECLAIMED_CPU: "30k"})
    assert victims(planned(admin_qos(eviction={"cpuPressureEvictionConfig": settings}), plenty, *objects)) == want


def test_each_setting_without_effect_is_named_once():
    eviction = {
        "dryRun": ["rootfs-pressure-eviction-plugin"],
        "rootfsPressureEvictionConfig": {"enableRootfsPressureEviction": True},
        "reclaimedResourcesEvictionConfig": {
            "softEvictionThreshold": {RECLAIMED_CPU: 1},
            "evictionThreshold": {"example.com/gpu": 1, RECLAIMED_CPU: 1e9},
        },
    }
    objects = [admin_qos(name, eviction=eviction, paused=True) for name in "ab"]
    notes = conversion(*objects)["notes"]
    names = ["dryRun", "rootfsPressureEvictionConfig", "softEvictionThreshold", "example.com/gpu", "paused"]
    names += ["is taken as 100000%", "katalyst-system/b has no effect"]
    assert [sum(name in note for note in notes) for name in names] == [1] * len(notes)
    assert reasons(planned(*objects, *node()))[-len(notes) :] == notes


def test_two_products_are_not_mixed():
    converted = conversion(admin_qos(), slo_config())
    assert [policy["metadata"]["name"] for policy in converted["items"]] == ["koordinator"]
    assert converted["notes"] == ["AdminQoSConfiguration has no effect beside Koordinator's configuration"]


@pytest.mark.parametrize(
    ("configuration", "want"),
    [
        (with_grace(1, threshold=-1), f'evictionThreshold.{RECLAIMED_CPU}: "-1" is negative'),
        (with_grace(1, threshold="150%"), "is not a ratio"),
        (with_grace(1, threshold="nan"), "is not a ratio"),
        (with_grace(-1), "reclaimedResourcesEvictionConfig.gracePeriod: found"),
        (with_grace("30s"), "reclaimedResourcesEvictionConfig.gracePeriod: found"),
        (admin_qos(nodeLabelSelector="pool in a"), "spec.nodeLabelSelector"),
        (admin_qos(nodeLabelSelector={"matchLabels": {}}), "spec.nodeLabelSelector: found a map"),
        (admin_qos(ephemeralSelector={"nodeNames": ["a"]}), "lastDuration: missing"),
        (admin_qos(nodeLabelSelector="a", ephemeralSelector={"nodeNames": ["a"], "lastDuration": "1h"}), "keep one"),
    ],
)
def test_bad_settings_are_refused_by_line_and_field(configuration, want):
    errors = refusal([configuration])
    assert want in errors
    assert "<stdin>:" in errors


def test_the_older_eviction_configuration_counts_until_its_successor_is_there():
    plugins = {
        "reclaimedResourcesEvictionPluginConfig": {"evictionThreshold": {RECLAIMED_CPU: 1.2}},
        "memoryEvictionPluginConfig": {"enableSystemLevelDetection": False, "enableRssOveruseDetection": True},
    }
    older = {**admin_qos(), "kind": "EvictionConfiguration", "spec": {"config": {"evictionPluginsConfig": plugins}}}
    eviction = conversion(older)["items"][0]["spec"]["eviction"]
    assert eviction["reclaimedResources"]["cpu"] == {"above": "120%"}
    assert (eviction["memoryWatermark"]["enabled"], eviction["rssOveruse"]["enabled"]) == (False, True)

    both = conversion(older, admin_qos("z"))
    assert both["items"] == conversion(admin_qos("z"))["items"]
    assert "EvictionConfiguration katalyst-system/default has no effect beside" in both["notes"][0]
