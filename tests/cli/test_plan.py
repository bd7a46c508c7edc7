"""`sublet plan`, and through it the reader of policies."""

import pytest
import yaml

from tests.cases.examples import EXAMPLES
from tests.cases.objects import GIB
from tests.cases.planning import plan_of, sublet

NODE = (EXAMPLES / "node.yaml").read_text()
POLICY = (EXAMPLES / "default.yaml").read_text()
SNAPSHOT = f"{NODE}---\n{POLICY}"
OBJECTS = list(yaml.safe_load_all(SNAPSHOT))
HEADER = "apiVersion: sublet.io/v1alpha1\nkind: QoSPolicy\nmetadata: {name: p}\n"


def refusal(given):
    status, output, errors = sublet("plan", "-f", "-", given=given)
    assert (status, output) == (1, "")
    return errors


def writes(result, target):
    return {write["file"]: write["value"] for write in result["writes"] if write["target"] == target}


def test_plans_a_node():
    result = plan_of(SNAPSHOT)
    # 16 cores less a 1.6 margin, 1 for the system and 4 for the service; 64 GiB less 12.8, 2 and 42.
    assert result["reclaimable"] == {"cpuMilli": 9400, "memoryBytes": 20 * GIB - 64 * GIB // 5}
    assert writes(result, "pod/jobs/etl") == {
        "cpu.idle": "1",
        "cpu.max": "400000",
        "memory.max": str(12 * GIB),
        "memory.high": "12154757120",  # 11 GiB, and half of 1% of the node
    }
    assert writes(result, "pod/shop/api") == {}
    assert [(each["pod"], each["plugin"], each["gracePeriodSeconds"]) for each in result["evictions"]] == [
        ("jobs/thumbnails", "memory-pressure", 10),
        ("jobs/etl", "reclaimed-resources", 30),
    ]


def test_plans_for_cgroup_v1():
    result = plan_of(SNAPSHOT, "--cgroup-version", "1")
    assert writes(result, "container/jobs/etl/main") == {
        "cpu.shares": "4096",
        "cpu.cfs_quota_us": "400000",
        "memory.limit_in_bytes": str(12 * GIB),
    }
    assert {skip["target"] for skip in result["skips"] if skip["file"] == "memory.high"} == {
        "pod/jobs/etl",
        "pod/jobs/thumbnails",
    }


def test_policies_are_combined_as_the_agent_combines_them():
    def other(name, spec):
        return f"---\n{HEADER.replace('name: p', f'name: {name}')}spec: {spec}\n"

    elsewhere = other("far", "{priority: 9, nodeSelector: {matchLabels: {zone: b}}, drain: true}")
    assert plan_of(SNAPSHOT + elsewhere) == plan_of(SNAPSHOT)
    spared = plan_of(SNAPSHOT + other("spare", "{podSelector: {matchLabels: {sublet.io/class: batch}}, exempt: true}"))
    assert (writes(spared, "pod/jobs/thumbnails"), spared["evictions"][0]["pod"]) == ({}, "jobs/etl")
    assert 'a second QoSPolicy "default"' in refusal(SNAPSHOT + other("default", "{}"))
    misplaced = other("p", "{namespaces: [a], lending: {warmUp: 1m}}")
    assert "spec.lending.warmUp: this is for a whole node" in refusal(misplaced)


def test_an_agent_must_be_told_where_it_runs(tmp_path):
    agent = ("agent", "--state-dir", tmp_path)
    assert "--node-name, or add --standalone" in sublet(*agent)[2]
    assert sublet(*agent, "--policy", "p.yaml", "--node-name", "n")[0] == 2
    (tmp_path / "p.yaml").write_text(HEADER + "spec: {drain: true}")
    assert (
        "spec.drain: this has a meaning only in a cluster"
        in sublet(*agent, "--standalone", "--policy", tmp_path / "p.yaml")[2]
    )


def test_no_policy_no_writes():
    result = plan_of(NODE)
    assert (result["writes"], result["evictions"]) == ([], [])
    assert "no policy" in result["skips"][0]["reason"]


def test_without_metrics_nothing_is_lent_and_nobody_is_evicted():
    result = plan_of(yaml.dump_all(each for each in OBJECTS if not each["kind"].endswith("Metrics")))
    assert (result["reclaimable"], result["evictions"]) == ({"cpuMilli": 0, "memoryBytes": 0}, [])


def test_reads_folders_and_prints_yaml_and_tables(tmp_path):
    (tmp_path / "node.yml").write_text(NODE)
    (tmp_path / "policy.yaml").write_text(POLICY)
    (tmp_path / "notes.txt").write_text("{")
    assert yaml.safe_load(sublet("plan", "-f", tmp_path, "-o", "yaml")[1]) == plan_of(SNAPSHOT)
    assert sublet("plan", "-f", tmp_path)[1].startswith("Lendable: 9400m CPU, 7.2Gi memory\n")


def test_says_what_it_left_out():
    others = "kind: Service\n---\nkind: Pod\nmetadata: {name: far}\nspec: {nodeName: worker-2}\n"
    status, _, errors = sublet("plan", "-f", "-", given=f"{SNAPSHOT}---\n{others}")
    assert status == 0
    assert errors.splitlines() == [
        'sublet: left out 1 object of kind "Service"',
        "sublet: left out 1 object of kind Pod not bound to worker-1",
    ]


def test_every_fault_is_given_at_once_with_its_place_and_a_cure():
    spec = """\
spec:
  memory:
    evictat: 90%
    holdAt: 185%
    gracePeriod: 10
  hostWorkloads:
    - name: db
      class: servce
      unit: db.service
      memory: 2GB
"""
    assert refusal(HEADER + spec).splitlines() == [
        'sublet: <stdin>:6:5: spec.memory.evictat: unknown field; did you mean "evictAt"?',
        'sublet: <stdin>:7:13: spec.memory.holdAt: "185%" is out of range; use a value from 10% to 99%',
        'sublet: <stdin>:8:18: spec.memory.gracePeriod: "10" has no unit; did you mean "10s"?',
        'sublet: <stdin>:11:14: spec.hostWorkloads[0].class: "servce" is not known; did you mean "service"?',
        'sublet: <stdin>:13:15: spec.hostWorkloads[0].memory: "2GB" is not an amount of memory; did you mean "2Gi"?',
    ]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
REFUSED = {
    "aliases": (BOMB, "aliases expand past the limit of 16Mi"),
    "nesting": ("[" * 1_000_000, "limit of 64 levels"),
    "size": ("#" * (33 << 20), "larger than the limit of 32Mi"),
    "two nodes": (f"{NODE}---\n{NODE}", "a second Node, after the one at <stdin>:2"),
    "no node": ("kind: Pod\nmetadata: {name: a}\n", "no Node"),
    "nothing": ("", "neither a Node nor a QoSPolicy"),
    "misspelt kind": (POLICY.replace("kind: QoSPolicy", "kind: QosPolicy"), 'did you mean "QoSPolicy"?'),
    "escape codes": (HEADER + 'spec: {"\\e[2J\\n": 1}', r'"\x1b[2J\x0a": unknown field'),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refuses(case):
    given, message = REFUSED[case]
    assert message in refusal(given)


def test_a_policy_file_without_end_is_refused(tmp_path):
    status, _, errors = sublet("agent", "--standalone", "--dry-run", "--state-dir", tmp_path, "--policy", "/dev/zero")
    assert (status, errors) == (1, "sublet: /dev/zero: larger than the limit of 1Mi\n")
