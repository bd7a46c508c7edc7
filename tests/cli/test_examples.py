"""Each file in examples/ does what its comment says. Those that need a cluster are run in tests/api."""

import json
import re

import pytest

from lab.checkout import CHECKOUT
from tests.cases.examples import EXAMPLES, example, objects_of
from tests.cases.objects import GIB
from tests.cases.planning import output_of, plan_of, sublet, text_of, written


def planned(*names, labels=None, more=(), used="47Gi"):
    """For the example's node, with no shortage of memory unless `used` makes one."""
    node, metrics, *pods = objects_of(example("node.yaml"))
    node["metadata"].update(labels=labels or {}, annotations={"sublet.io/lending": "{}"})
    node["status"]["capacity"]["kubernetes.io/batch-cpu"] = "4000"
    metrics["usage"]["memory"] = used
    api, api_metrics = pods[:2]
    api["spec"]["containers"][0]["resources"]["limits"] = {"cpu": "12"}
    api_metrics["containers"][0]["usage"]["memory"] = "30Gi" if used == "47Gi" else "42Gi"
    return plan_of(text_of([node, metrics, *pods, *more, *(each for name in names for each in objects_of(name))]))


def evicted(plan):
    return {each["pod"]: each["gracePeriodSeconds"] for each in plan["evictions"]}


def test_every_example_is_run_by_a_test():
    tests = "".join(path.read_text() for path in (CHECKOUT / "tests").rglob("test_*.py"))
    present = {str(path.relative_to(EXAMPLES)) for path in EXAMPLES.rglob("*") if path.is_file()}
    assert set(re.findall(r'\bexample\("([^"]+)"\)', tests)) == present


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.name)
def test_it_is_introduced_listed_and_read_without_a_warning(path):
    assert path.read_text().startswith("# ")
    assert f"(../../examples/{path.name})" in (CHECKOUT / "docs/how-to/write-a-policy.md").read_text()
    assert sublet("plan", *(f"-f{each}" for each in {path, example("node.yaml")}))[::2] == (0, "")


def test_the_node_is_short_of_memory_and_the_default_is_what_an_empty_spec_gives():
    [default] = objects_of(example("default.yaml"))
    plans = [plan_of(text_of([*objects_of(example("node.yaml")), each])) for each in (default, {**default, "spec": {}})]
    assert plans[0] == plans[1]
    assert list(evicted(plans[0])) == ["jobs/thumbnails", "jobs/etl"]


def test_the_first_step_lends_little_and_only_on_labelled_nodes():
    assert planned(example("first-step.yaml"))["reclaimable"] == {"cpuMilli": 0, "memoryBytes": 0}
    # 64 GiB less a margin of 12.8, 2 for the system and the 48 that the service requests, of which it uses 30.
    assert planned(example("first-step.yaml"), labels={"colocation": "trial"})["reclaimable"] == {
        "cpuMilli": 4000,
        "memoryBytes": 14 * GIB - 64 * GIB // 5,
    }


def test_the_batch_pod_gets_idle_priority_and_its_limits():
    plan = planned(example("default.yaml"), example("batch-pod.yaml"))
    values = [written(plan, "pod/default/checksums", file) for file in ("cpu.idle", "cpu.max", "memory.max")]
    assert values == ["1", "50000", str(256 << 20)]


def job_in(namespace):
    _, _, *_, pod, metrics = objects_of(example("node.yaml"))
    pod["spec"]["terminationGracePeriodSeconds"] = 600
    for each in (pod, metrics):
        each["metadata"].update(name="job", namespace=namespace)
    metrics["containers"][0]["usage"]["memory"] = "3Gi"
    return pod, metrics


def test_what_the_checkout_service_requests_is_not_lent():
    _, _, pod, metrics, *_ = objects_of(example("node.yaml"))
    for each in (pod, metrics):
        each["metadata"].update(name="checkout", namespace="shop", labels={"app": "checkout"})
    pod["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "2"}}
    metrics["containers"][0]["usage"] = {"cpu": "0", "memory": "0"}
    lendable = [
        planned(example("default.yaml"), *more, more=[pod, metrics])["reclaimable"]["cpuMilli"]
        for more in ([], [example("latency.yaml")])
    ]
    assert lendable[0] - lendable[1] == 2000


def test_ci_jobs_get_longer_to_stop():
    plan = planned(example("default.yaml"), example("ci.yaml"), more=job_in("ci"), used="59Gi")
    assert evicted(plan)["ci/job"] == 45


def test_the_clusters_policies_are_laid_over_one_another():
    def lent(**labels):
        return planned(example("cluster.yaml"), labels=labels)["reclaimable"]["memoryBytes"]

    assert lent(**{"node-role.kubernetes.io/control-plane": ""}) == 0
    assert lent() - lent(pool="database") == pytest.approx(64 * GIB // 5, abs=1)
    assert written(planned(example("cluster.yaml"), labels={"pool": "web"}), "pod/shop/api", "memory.min")
    assert evicted(planned(example("cluster.yaml"), more=job_in("training"), used="59Gi"))["training/job"] == 60


def test_cpu_burst_is_for_services_alone():
    plan = planned(example("cpu-burst.yaml"))
    assert written(plan, "container/shop/api/app", "cpu.max.burst") == "1200000"
    assert written(plan, "container/jobs/etl/main", "cpu.max.burst") is None


def test_memory_protection_is_for_services_alone():
    plan = planned(example("memory-protection.yaml"))
    values = [written(plan, "container/shop/api/app", file) for file in ("memory.min", "memory.low")]
    assert values == [str(36 * GIB), str(48 * GIB)]
    assert written(plan, "container/jobs/etl/main", "memory.min") is None


def test_quiet_batch_has_a_quota_and_disk_limits():
    plan = planned(example("quiet-batch.yaml"))
    # 65% of 16 cores, less 4 for the service and 1 for the system.
    assert written(plan, "qos/besteffort", "cpu.max") == "540000"
    limits = [
        each["value"] for each in plan["writes"] if (each["target"], each["file"]) == ("qos/besteffort", "io.max")
    ]
    assert limits == [f"259:0 rbps={200 << 20}", f"259:0 wbps={100 << 20}"]


def test_a_drain_evicts_the_borrowers_of_labelled_nodes():
    policies = example("default.yaml"), example("drain.yaml")
    assert evicted(planned(*policies)) == {}
    assert list(evicted(planned(*policies, labels={"colocation": "drain"}))) == ["jobs/etl"]


def test_the_numa_picture_says_what_is_in_the_way():
    machine, kubelet, pods = example("numa/machine.yaml"), example("numa/kubelet.yaml"), example("numa/pods.yaml")
    picture = output_of("numa", "plan", "--machine-info", machine, "--kubelet-config", kubelet, "-f", pods, given="")
    assert "in its way: group 0, with 11Gi free, has shop/web" in picture


def test_the_descheduler_has_one_pod_to_evict():
    policy, cluster = example("descheduler/policy.yaml"), example("descheduler/cluster.yaml")
    status, output, errors = sublet("deschedule", "--policy-config-file", policy, "-f", cluster)
    assert (status, errors) == (0, "")
    assert output.startswith("Would evict 1 pod")


def test_koordinators_thresholds_are_converted():
    converted = output_of("convert", "-f", example("migrating/slo-controller-config.yaml"))
    assert all(line in converted for line in ("cpuMargin: 30%", "memoryMargin: 25%", "threshold: 70%"))


def test_the_wider_margin_covers_the_spike_in_the_trace():
    inputs = ["--trace", example("replay/made-up-use.csv"), "-f", example("node.yaml")]
    runs = json.loads(output_of("replay", *inputs, "--margin", "10%,20%", "-o", "json"))["runs"]
    assert [run["memoryBytes"]["overrunSteps"] for run in runs] == [1, 0]
