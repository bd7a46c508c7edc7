"""Objects for a node of 100 cores and 100G, so that an amount reads as a percentage."""

import json

GIB = 1 << 30
# From the kubelet's own tests.
CHECKPOINT = (
    '{"policyName":"static","machineState":{"0":{"numberOfAssignments":0,"memoryMap":{"memory":{"total":2048,'
    '"systemReserved":512,"allocatable":1536,"reserved":512,"free":1024}},"cells":[]}},"entries":{"pod":'
    '{"container1":[{"numaAffinity":[0],"type":"memory","size":512}]}},"checksum":4215593881}'
)


def document(api_version, kind, name, metadata=None, **rest):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **rest}


def node(cpu=0, memory=0, name="worker-1", **metadata):
    """The Node, and its metrics."""
    size = {"cpu": "100", "memory": "100G"}
    return [
        document("v1", "Node", name, metadata, status={"capacity": size, "allocatable": size}),
        document("metrics.k8s.io/v1beta1", "NodeMetrics", name, usage={"cpu": str(cpu), "memory": f"{memory}G"}),
    ]


def pod(name, requests, cpu=0, memory=0, priority=0, **metadata):
    """The Pod, and its metrics."""
    container = {"name": "main", "resources": {"requests": requests}}
    spec = {"nodeName": "worker-1", "priority": priority, "containers": [container]}
    use = [{"name": "main", "usage": {"cpu": str(cpu), "memory": f"{memory}G"}}]
    return [
        document("v1", "Pod", name, metadata, spec=spec, status={"phase": "Running"}),
        document("metrics.k8s.io/v1beta1", "PodMetrics", name, containers=use),
    ]


def slo_config(**keys):
    data = {key.replace("_", "-") + "-config": json.dumps(value, indent=2) for key, value in keys.items()}
    return document("v1", "ConfigMap", "slo-controller-config", {"namespace": "koordinator-system"}, data=data)


def node_slo(name="worker-1", **spec):
    return document("slo.koordinator.sh/v1alpha1", "NodeSLO", name, spec=spec)


def admin_qos(name="default", lending=None, eviction=None, namespace="katalyst-system", **scope):
    config = {"reclaimedResourceConfig": {"enableReclaim": True, **(lending or {})}, "evictionConfig": eviction or {}}
    return document(
        "config.katalyst.kubewharf.io/v1alpha1",
        "AdminQoSConfiguration",
        name,
        {"namespace": namespace},
        spec={**scope, "config": config},
    )


def reported(allocatable, name="worker-1"):
    status = {"resources": {"allocatable": allocatable}}
    return document("node.katalyst.kubewharf.io/v1alpha1", "CustomNodeResource", name, status=status)
