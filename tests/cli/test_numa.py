"""What `sublet numa plan` reads, and what it says. tests/cases/numa holds its answers."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.cases.examples import EXAMPLES
from tests.cases.objects import CHECKPOINT, GIB
from tests.cases.planning import sublet

MACHINE, KUBELET, PODS = ((EXAMPLES / f"numa/{name}.yaml").read_text() for name in ("machine", "kubelet", "pods"))
XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine">
    <object type="NUMANode" os_index="4" cpuset="0x00000003,,0x80000000" local_memory="17179869184">
      <page_type size="4096" count="1"/>
      <page_type size="1073741824" count="2"/>
    </object>
    <object type="NUMANode" os_index="0" cpuset="0x0000000f" local_memory="17179869184"/>
    <object type="NUMANode" os_index="2" cpuset="0x000000f0" local_memory="17179869184"/>
  </object>
  <distances2 type="NUMANode" nbobjs="3" kind="5" name="NUMALatency" indexing="os">
    <indexes length="6">2 4 0 </indexes>
    <u64values length="15">10 12 30 12 10 </u64values>
    <u64values length="12">30 30 30 10 </u64values>
  </distances2>
</topology>
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*flags, machine=MACHINE, pods=PODS, checkpoint=None, **settings):
        kubelet = yaml.safe_dump({**yaml.safe_load(KUBELET), **settings}, sort_keys=False)
        given = {"machine-info": machine, "kubelet-config": kubelet, "filename": pods, "checkpoint": checkpoint}
        for name, content in given.items():
            if content is not None:
                Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
                flags += (f"--{name}={name}",)
        return sublet("numa", "plan", *flags)

    return run


@pytest.fixture
def plan(run):
    def plan(**given):
        status, output, errors = run("-o", "json", **given)
        assert status == 0, errors
        return json.loads(output)

    return plan


@pytest.fixture
def refusal(run):
    def refusal(**given):
        status, output, errors = run(**given)
        assert (status, output) == (1, "")
        return errors

    return refusal


def reserving(*limits):
    return [{"numaNode": number, "limits": each} for number, each in limits]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            {"systemReserved": {"memory": "1Gi"}},
            "kubelet-config:7: reservedMemory: memory adds up to 1Gi, and must add up to 1124Mi",
        ),
        ({"evictionHard": {"nodefs.available": "5%"}}, "must add up to 924Mi"),
        ({"evictionHard": {"memory.available": "10%"}}, f"must add up to {924 * 1024 * 1024 + 3435973888}"),
        ({"reservedMemory": None, "systemReserved": None, "evictionHard": {}}, "the system needs some memory"),
        ({"reservedMemory": reserving((2, {"memory": "1Gi"}))}, "there is no NUMA node 2; the machine has nodes 0-1"),
        ({"reservedMemory": reserving((0, {"memory": "17Gi"}))}, "node 0 has only 16Gi"),
        ({"reservedMemory": reserving((0, {"hugepages-1Gi": "1Gi"}))}, "the kubelet can reserve no huge pages"),
        ({"reservedMemory": reserving((0, {"cpu": "1"}))}, "kubelet-config:10:10: reservedMemory[0].limits.cpu"),
        ({"reservedMemory": reserving((0, {"memory": 0})), "memoryManagerPolicy": "None"}, "it may not be zero"),
        ({"reservedMemory": reserving((0, {"memory": "512Mi"}), (0, {"memory": "512Mi"}))}, "node 0 has it twice"),
        ({"memoryManagerPolicy": "static"}, 'did you mean "Static"?'),
        ({"topologyManagerPolicyOptions": {"max-allowable-numa-nodes": "4"}}, "from 8 to"),
        ({"kind": "Pod"}, "use KubeletConfiguration"),
    ],
)
def test_a_wrong_configuration_is_refused(refusal, settings, words):
    assert words in refusal(**settings)


def test_what_could_change_the_answer_unseen_is_pointed_out(run):
    many = json.dumps({"topology": [{"node_id": number, "memory": 2 * GIB} for number in range(34)]})
    status, _, errors = run(machine=many, cpuManagerPolicy="static", topologyManagerScop="pod")
    assert status == 0
    assert [each for each in ("would not start", "its hints are left out", "did you mean") if each not in errors] == []


def test_hwlocs_xml_gives_cpus_pages_and_distances(plan):
    closest = {"prefer-closest-numa-nodes": "true"}
    result = plan(machine=XML, pods=PODS.partition("---")[2], topologyManagerPolicyOptions=closest)
    assert [(each["id"], each["cpus"]) for each in result["nodes"]] == [(0, "0-3"), (2, "4-7"), (4, "31,64-65")]
    assert result["nodes"][2]["allocatable"] == {"memory": 14 * GIB, "hugepages-1Gi": 2 * GIB}
    assert result["groups"][0]["nodes"] == [2, 4]


def test_lstopo_and_sysfs_agree_about_this_machine(plan):
    command = ["lstopo-no-graphics", "--disallowed", "--of", "xml"]
    described = subprocess.run(command, capture_output=True, check=True, env={**os.environ, "HWLOC_COMPONENTS": "-x86"})
    nodes = [plan(machine=each, memoryManagerPolicy="None")["nodes"] for each in (described.stdout, None)]
    assert [each["total"] for each in nodes[0]] == [each["total"] for each in nodes[1]]
    assert nodes[0][0]["cpus"] == nodes[1][0]["cpus"] != ""


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (XML.replace('os_index="2"', 'os_index="64"'), "machine-info:10:5: os_index: found"),
        (XML.replace('os_index="2"', 'os_index="0"'), "another node has this id"),
        (XML.replace('count="2"', 'count="20"'), "more in huge pages than its memory"),
        (XML.replace("30 30 30", "30"), "give a distance from each NUMA node to each"),
        (XML[:400], "machine-info:9:"),
        ("<a>" * 100, "nested deeper than the limit"),
        ("<topology/>", "it has no NUMA node"),
        (MACHINE.replace("[21, 10]", "[21]"), "topology[1].distances: give one for each of the 2 nodes"),
        (KUBELET, "topology: missing"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_wrong_machine_is_refused(refusal, machine, words):
    assert words in refusal(machine=machine)


def test_a_checkpoint_is_verified_and_its_pods_hold_their_nodes_until_they_finish(plan, refusal):
    db = PODS.partition("---")[2]
    assert plan(pods=db, checkpoint=CHECKPOINT)["pods"][0]["blockedBy"][0]["pods"] == ["pod"]
    finished = {"kind": "Pod", "metadata": {"name": "old", "uid": "pod"}, "status": {"phase": "Succeeded"}}
    assert plan(pods=f"{db}---\n{json.dumps(finished)}", checkpoint=CHECKPOINT)["pods"][0]["admitted"]

    assert "checksum: it is 4215593881 and the content gives" in refusal(checkpoint=CHECKPOINT.replace("2048", "2049"))
    assert "checkpoint:2:1: not valid" in refusal(checkpoint=CHECKPOINT[:-30])
    later = CHECKPOINT.replace('"checksum":4', '"podEntries":{"a":{}},"checksum":')
    assert plan(pods=None, checkpoint=later)["groups"][0]["promised"] == {"memory": 512}
    assert "the file is damaged" in refusal(checkpoint=later.replace('"size":512', '"size":1'))


def test_a_pod_that_is_passed_over_has_its_reason(plan):
    whole = {"resources": {"limits": {"cpu": 1, "memory": "1Gi"}}, "containers": [{"name": "app"}]}
    pods = [{"kind": "Pod", "metadata": {"name": name}, "spec": spec} for name, spec in (("a", whole), ("b", {}))]
    reasons = [each["reason"] for each in plan(pods=json.dumps({"kind": "List", "items": pods}))["pods"]]
    assert reasons == ["it has resources at pod level", "it is not Guaranteed"]
