"""CPU burst, memory QoS, system settings and block I/O in `sublet plan`, under our policies and Koordinator's."""

import json

import pytest

from lab.host.cgroups import MIB
from lab.objects.api import BATCH_MEMORY, qos_policy
from tests.cases.objects import node, node_slo, pod, slo_config
from tests.cases.planning import conversion, plan_of, planned, reasons, refusal, sublet, text_of, written

pytestmark = pytest.mark.optimised

MAIN = "container/default/web/main"
BURST, MEMORY_QOS = "koordinator.sh/cpuBurst", "koordinator.sh/memoryQOS"
PROTECTED = {"qos": {"enabled": True}}


def web(limits=None, **metadata):
    manifest, _ = pod("web", {"cpu": "100m", "memory": "100Mi"}, **metadata)
    manifest["spec"]["containers"][0]["resources"]["limits"] = (
        {"cpu": "1", "memory": "200Mi"} if limits is None else limits
    )
    return manifest


def annotated(key, value):
    return web(annotations={key: value if isinstance(value, str) else json.dumps(value)})


def plan_for(*objects, flags=(), **spec):
    return plan_of(text_of([qos_policy("mine", **spec), *node(), *objects]), *flags)


def memory_of(plan, target=MAIN):
    values = (written(plan, target, f"memory.{name}") for name in ("min", "low", "high"))
    return [value and int(value) / MIB for value in values]


def test_an_empty_policy_writes_none_of_it():
    plan = plan_for(web(), {**annotated(BURST, {"policy": "auto"}), "metadata": {"name": "b"}})
    assert {each["target"] for each in plan["writes"]} == {"qos/besteffort"}


def test_the_smallest_limit_gets_the_kernels_least_burst_and_no_limit_gets_none():
    def burst(limits, version="2"):
        plan = plan_for(
            web(limits), flags=["--cgroup-version", version], cpu={"burst": {"mode": "kernel", "amount": "5%"}}
        )
        return written(plan, MAIN, "cpu.max.burst" if version == "2" else "cpu.cfs_burst_us")

    assert [burst({"cpu": "20m"}), burst({"cpu": "1"}, "1"), burst({})] == ["1000", "5000", None]


def test_memory_qos_on_cgroup_v1_says_so_once():
    plan = plan_for(web(), flags=["--cgroup-version=1"], memory=PROTECTED)
    assert (reasons(plan).count("memory QoS needs cgroup v2"), memory_of(plan)) == (1, [None] * 3)


def test_pod_level_resources_take_the_place_of_a_containers_missing_limits():
    shared = web({})
    shared["spec"]["resources"] = {"requests": {"memory": "200Mi"}, "limits": {"cpu": "2", "memory": "400Mi"}}
    qos = {"enabled": True, "services": {"high": "50%"}}
    plan = plan_for(shared, memory={"qos": qos}, cpu={"burst": {"mode": "kernel"}})
    assert (memory_of(plan), memory_of(plan, "pod/default/web")) == ([50, 100, 250], [100, 200, 300])
    assert written(plan, MAIN, "cpu.max.burst") == written(plan, "pod/default/web", "cpu.max.burst") == "200000"


@pytest.mark.parametrize(
    "metadata",
    [{"annotations": {"kubernetes.io/config.mirror": "abc"}}, {"labels": {"sublet.io/class": "system"}}],
    ids=["static", "system"],
)
def test_some_pods_are_never_written_to(metadata):
    qos = {"enabled": True, "system": {"enabled": True, "low": "5%"}}
    plan = plan_for(web(**metadata), memory={"qos": qos}, cpu={"burst": {"mode": "both"}})
    assert [each for each in plan["writes"] if "web" in each["target"]] == []


@pytest.mark.parametrize(
    ("annotations", "asked", "want"),
    [
        ({}, {"minLimitPercent": 10, "throttlingPercent": 20}, [10, 100, 120]),
        ({}, {"minLimitPercent": 90, "throttlingPercent": 0}, [50, 100, 180]),
        ({}, {"policy": "none"}, [None, None, 180]),
        ({"memoryQoS": {"min": "70%"}}, {"minLimitPercent": 90}, [70, 100, 180]),
        ({"use": "trusted"}, {"minLimitPercent": 90, "throttlingPercent": 0}, [90, 100, None]),
        ({"use": "trusted"}, {"policy": "auto", "lowLimitPercent": 5}, [None, 5, None]),
        ({"use": "ignored"}, {"policy": "none"}, [50, 60, 180]),
        ({}, '{"minLimitPercent": 101}', [50, 60, 180]),
        ({}, "[]", [50, 60, 180]),
    ],
)
def test_an_annotation_beats_a_canary_within_its_bounds(annotations, asked, want):
    canaries = [{"name": "less", "percent": "100%", "memoryQoS": {"low": "60%"}}]
    memory = {"qos": {"enabled": True, "services": {"high": "80%"}}}
    plan = plan_for(annotated(MEMORY_QOS, asked), memory=memory, canaries=canaries, annotations=annotations)
    assert memory_of(plan) == want
    assert any("annotation is ignored" in each for each in reasons(plan)) == isinstance(asked, str)


def test_by_default_an_annotation_turns_nothing_on():
    plan = plan_for(annotated(MEMORY_QOS, {"policy": "auto", "minLimitPercent": 100}))
    assert memory_of(plan) == [None] * 3
    assert "its annotation's memory QoS is cut to what spec.annotations allows" in reasons(plan)


def test_a_bounded_annotation_cannot_widen_an_oom_kill():
    def groups(**annotations):
        memory = {"qos": {"enabled": True, "services": {"oomGroup": "process"}}}
        plan = plan_for(annotated(MEMORY_QOS, {"oomKillGroup": 1}), memory=memory, annotations=annotations)
        return [written(plan, target, "memory.oom.group") for target in (MAIN, "pod/default/web")]

    assert (groups(), groups(memoryQoS={"oomGroup": "pod"})) == (["0", None], ["1", "1"])


def test_a_class_that_holds_a_system_pod_is_never_killed_as_one():
    def whole(*others):
        plan = plan_for(web(), *others, memory={"qos": {"enabled": True, "services": {"oomGroup": "class"}}})
        return written(plan, "qos/burstable", "memory.oom.group")

    assert (whole(), whole(*pod("dns", {"cpu": "1"}, priority=2_000_000_000))) == ("1", None)


def test_a_canary_turns_a_class_on_only_if_it_says_so():
    def under(**settings):
        return memory_of(plan_for(web(), canaries=[{"name": "a", "percent": "100%", "memoryQoS": settings}]))

    assert (under(low="10%"), under(enabled=True, low="60%")) == ([None] * 3, [50, 60, None])


def test_a_container_without_a_request_shares_its_pods():
    shared = web({})
    shared["spec"]["containers"][0]["resources"] = {}
    shared["spec"]["resources"] = {"requests": {"memory": "200Mi"}}
    assert memory_of(plan_for(shared, memory=PROTECTED)) == [100, 200, None]


def test_a_later_canary_and_a_stronger_policys_win():
    def canary(name, **settings):
        return {"name": name, "percent": "100%", "memoryQoS": settings}

    weaker = qos_policy("weaker", priority=-1, canaries=[canary("a", min="1%", high="50%"), canary("b", low="2%")])
    plan = plan_for(web(), weaker, memory=PROTECTED, canaries=[canary("c", low="30%"), canary("a", min="4%")])
    assert memory_of(plan) == [4, 30, None]


def test_koordinators_annotation_stands_alone_where_its_class_is_off():
    strategy = {"lsClass": {"memoryQOS": {"enable": False, "lowLimitPercent": 80}}}
    plan = planned(node_slo(resourceQOSStrategy=strategy), *node(), annotated(MEMORY_QOS, {"minLimitPercent": 30}))
    assert memory_of(plan) == [30, None, None]


def test_koordinators_classes_and_vendor_settings():
    on = {"enable": True, "oomKillGroup": 1, "throttlingPercent": 50, "wmarkMinAdj": 50}
    blocks = [
        {"name": "8:0", "type": "device", "ioCfg": {"readBPS": 4096, "writeIOPS": 0}},
        {"name": "vg", "type": "volumegroup"},
    ]
    strategy = {
        "lsrClass": {"memoryQOS": on, "resctrlQOS": {"enable": False}},
        "beClass": {"memoryQOS": on, "cpuQOS": {"enable": True}, "blkioQOS": {"enable": True, "blocks": blocks}},
    }
    job, _ = pod("job", {BATCH_MEMORY: "100Mi"}, labels={"koordinator.sh/qosClass": "BE"})
    job["spec"]["containers"][0]["resources"]["limits"] = {BATCH_MEMORY: "300Mi"}
    config = slo_config(resource_qos={"clusterStrategy": strategy})
    plan = planned(config, *node(), web(), job)
    assert (memory_of(plan), memory_of(plan, "container/default/job/main")) == ([None] * 3, [None, None, 200])
    assert [written(plan, f"qos/{name}", "memory.oom.group") for name in ("besteffort", "guaranteed")] == ["1", None]
    assert written(plan, "qos/besteffort", "io.max") == "8:0 rbps=4096"
    notes = "\n".join(conversion(config)["notes"])
    assert [word in notes for word in ("wmarkMinAdj", "cpuQOS", "no volumes", "resctrlQOS")] == [True] * 3 + [False]
    assert "a stock kernel has no watermarks for a cgroup: replaced by memory.reclaim" in reasons(plan)


@pytest.mark.parametrize(("share", "want"), [("1%", "976562"), ("0.01%", None), ("10.01%", None)])
def test_free_memory_is_checked_against_its_range(share, want):
    plan = plan_for(system={"minFree": share})
    assert written(plan, "node", "vm.min_free_kbytes") == want
    assert any(each["file"] == "vm.min_free_kbytes" for each in plan["skips"]) == (want is None)


@pytest.mark.parametrize(
    ("configuration", "want"),
    [
        (slo_config(cpu_burst={"clusterStrategy": {"policy": "on"}}), "cpu-burst-config.clusterStrategy.policy"),
        (node_slo(cpuBurstStrategy={"cfsQuotaBurstPercent": 99}), "spec.cpuBurstStrategy.cfsQuotaBurstPercent"),
        (node_slo(resourceQOSStrategy={"lsClass": {"memoryQOS": {"minLimitPercent": 101}}}), "minLimitPercent"),
        (node_slo(systemStrategy={"memcgReapBackGround": 2}), "memcgReapBackGround"),
    ],
)
def test_koordinators_bad_settings_are_refused_by_line_and_field(configuration, want):
    errors = refusal([configuration])
    assert want in errors and "<stdin>:" in errors


def test_a_plain_host_refuses_what_needs_pods(tmp_path):
    (tmp_path / "p.yaml").write_text(text_of([qos_policy("mine", annotations={"use": "trusted"})]))
    status, _, errors = sublet(
        "agent", "--standalone", "--dry-run", "--state-dir", tmp_path, "--policy", tmp_path / "p.yaml"
    )
    assert status == 1 and "spec.annotations: this has a meaning only in a cluster" in errors
