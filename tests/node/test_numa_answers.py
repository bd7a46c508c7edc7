"""`sublet numa plan` against the real kubelet's admissions and checkpoint, for seeded sequences of pods."""

import json
import random
from collections import Counter

import pytest

from lab.checkout import built
from lab.node.machine import eventually, running_node
from lab.node.recipe import CHECKPOINT, KUBELET_CONFIG, NODE_NAME
from lab.objects.api import PODS
from tests.node.pods import container, manifest

NODE_MIB = 768
PAGES = "hugepages-2Mi"
STEPS = 24
CLOSEST = {"topologyManagerPolicyOptions": {"prefer-closest-numa-nodes": "true"}}
SETTINGS = [
    ("none", "container", {}),
    ("best-effort", "container", {}),
    ("best-effort", "pod", CLOSEST),
    ("restricted", "container", CLOSEST),
    ("restricted", "pod", {}),
    ("single-numa-node", "container", {}),
    ("single-numa-node", "pod", {}),
]
# It never comes, so a pod is admitted and nothing is started.
BLOCKER = {"name": "absent", "configMap": {"name": "absent"}}


@pytest.fixture(scope="module", params=[2, 4], ids="{} nodes".format)
def nodes(request):
    return request.param


@pytest.fixture(scope="module")
def node(nodes):
    with running_node("systemd", numa_nodes=nodes, memory_mib=NODE_MIB * nodes) as booted:
        for number, count in enumerate((8, 24, 0, 16)[:nodes]):
            folder = f"/sys/devices/system/node/node{number}/hugepages/hugepages-2048kB"
            booted.guest.write(f"{folder}/nr_hugepages", str(count))
        booted.guest.install(built("sublet"))
        yield booted


def any_pod(chance, name, nodes):
    large = chance.choice([0, 0, 1, None, None])  # Which container, if any, needs several nodes.

    def part(number, **fields):
        mebibytes = chance.randint(660, 330 * nodes + 250) if number == large else chance.randint(8, 200)
        limits = {"cpu": "10m", "memory": f"{mebibytes}Mi"}
        if chance.random() < 0.4:
            limits[PAGES] = f"{2 * chance.randint(0, 6 * nodes)}Mi"
        mounts = [{"name": "absent", "mountPath": "/absent"}]
        return container(f"c{number}", resources={"limits": limits}, volumeMounts=mounts, **fields)

    inits = chance.choices([{}, {}, {"restartPolicy": "Always"}], k=chance.choice([0, 0, 1, 2]))
    first = [part(number, **fields) for number, fields in enumerate(inits)]
    apps = [part(len(first) + number) for number in range(chance.randint(1, 2))]
    return manifest(name, *apps, initContainers=first, volumes=[BLOCKER], nodeName=NODE_NAME)


def by_type(containers):
    return {name: {block["type"]: block for block in blocks} for name, blocks in containers.items()}


def kubelets_answer(node, pod):
    """Its reason for rejecting the pod, or else the pod's blocks."""

    def probe():
        status = node.cluster.get(f"{PODS}/{pod['metadata']['name']}")["status"]
        return (status["phase"] == "Failed" or "containerStatuses" in status) and status

    status = eventually("the kubelet's verdict", probe)
    if status["phase"] == "Failed":
        return status["reason"]
    return by_type(json.loads(node.guest.read(CHECKPOINT))["entries"][pod["metadata"]["uid"]])


def our_answer(node, pod, gone):
    node.guest.write("/run/pods.json", json.dumps({"kind": "List", "items": [*gone, pod]}))
    command = f"sublet numa plan --kubelet-config {KUBELET_CONFIG} --checkpoint /run/before -f /run/pods.json -o json"
    answer = json.loads(node.guest.run(command).stdout)["pods"][-1]
    return by_type(answer["containers"]) if answer["admitted"] else answer["kubeletReason"]


@pytest.mark.parametrize(("topology", "scope", "options"), SETTINGS, ids=[" ".join(each[:2]) for each in SETTINGS])
def test_the_kubelet_gives_the_same_answers(node, nodes, topology, scope, options):
    reserved = [{"numaNode": number, "limits": {"memory": size}} for number, size in enumerate(("384Mi", "100Mi"))]
    node.cluster.delete(PODS, grace=0)
    node.reconfigure_kubelet(
        memoryManagerPolicy="Static",
        topologyManagerPolicy=topology,
        topologyManagerScope=scope,
        reservedMemory=reserved,
        **options,
    )
    chance = random.Random(f"{nodes} {topology} {scope}")
    living, gone, outcomes = [], [], Counter()
    for step in range(STEPS):
        while living and chance.random() < 0.45:
            pod = living.pop(chance.randrange(len(living)))
            node.cluster.delete(f"{PODS}/{pod['metadata']['name']}", grace=0)
            gone.append({**pod, "status": {"phase": "Succeeded"}})
        node.guest.run(f"cp {CHECKPOINT} /run/before")
        pod = node.cluster.create(PODS, any_pod(chance, f"{topology}-{scope}-{step}", nodes))
        theirs = kubelets_answer(node, pod)
        assert our_answer(node, pod, gone) == theirs, node.guest.read("/run/before") + json.dumps(pod["spec"])
        if isinstance(theirs, str):
            gone.append({**pod, "status": {"phase": "Failed"}})
            outcomes[theirs] += 1
        else:
            living.append(pod)
            outcomes[f"width {max(len(each['memory']['numaAffinity']) for each in theirs.values())}"] += 1
    print("Outcomes:", dict(outcomes))
    assert len(outcomes) > 1
