"""A large seeded cluster, whose pods are as bulky as those of real Deployments."""

import random
import uuid
from collections.abc import Iterator

from lab.objects import manifests
from lab.objects.api import Json
from lab.objects.manifests import HOSTNAME, SPREAD, ZONE

NODES_A_NAMESPACE = 10
TIME = "2025-01-01T00:00:00Z"
CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")


def fleet_policy(node_fit: bool) -> Json:
    utilization = {
        "thresholds": dict.fromkeys(("cpu", "memory", "pods"), 20),
        "targetThresholds": dict.fromkeys(("cpu", "memory", "pods"), 50),
    }
    return manifests.policy(
        {"DefaultEvictor": {"nodeFit": node_fit}, "LowNodeUtilization": utilization, SPREAD: {}, "RemoveDuplicates": {}}
    )


def _container(name: str, app: str, millicores: int, variables: int) -> Json:
    probe = {"httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "periodSeconds": 10, "timeoutSeconds": 1}
    return {
        "name": name,
        "image": f"registry.example.com/team/{app}-{name}:1.42.0",
        "args": ["--config=/etc/app/config.yaml", "--log-format=json", "--port=8080"],
        "env": [{"name": f"APP_SETTING_{number}", "value": f"value-{number}-of-{app}"} for number in range(variables)],
        "ports": [{"name": name, "containerPort": 8080 + len(name), "protocol": "TCP"}],
        "resources": {
            "requests": {"cpu": f"{millicores}m", "memory": f"{3 * millicores}Mi"},
            "limits": {"memory": "4Gi"},
        },
        "livenessProbe": probe,
        "readinessProbe": probe,
        "securityContext": {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True},
        "volumeMounts": [{"name": "config", "mountPath": "/etc/app", "readOnly": True}],
    }


def _status(chance: random.Random, containers: list[Json]) -> Json:
    address = f"10.{chance.randrange(256)}.{chance.randrange(256)}.{chance.randrange(1, 255)}"
    statuses = [
        {
            **manifests.container_status({"running": {"startedAt": TIME}}, chance.choice([0, 0, 0, 1]), each["name"]),
            "ready": True,
            "image": each["image"],
            "imageID": f"{each['image']}@sha256:{chance.getrandbits(256):064x}",
            "containerID": f"containerd://{chance.getrandbits(256):064x}",
            "resources": each["resources"],
        }
        for each in containers
    ]
    return {
        "phase": "Running",
        "startTime": TIME,
        "podIP": address,
        "podIPs": [{"ip": address}],
        "conditions": [{"type": each, "status": "True", "lastTransitionTime": TIME} for each in CONDITIONS],
        "containerStatuses": statuses,
    }


def _template(chance: random.Random, app: str) -> Json:
    spec: Json = {
        "containers": [
            _container("main", app, chance.choice([100, 200, 400, 800]), 24),
            _container("proxy", app, 50, 4),
        ],
        "volumes": [{"name": "config", "configMap": {"name": app}}],
    }
    if chance.random() < 0.3:
        spec["topologySpreadConstraints"] = [manifests.spread(app, chance.choice([ZONE, ZONE, HOSTNAME]))]
    if chance.random() < 0.1:
        spec["affinity"] = manifests.shuns(app)
    if chance.random() < 0.2:
        spec["nodeSelector"] = {"pool": f"pool-{chance.randrange(4)}"}
    return spec


def fleet(nodes: int, seed: int = 1) -> Iterator[Json]:
    """Namespaces and nodes, then pods. Some nodes are nearly empty and some are crowded."""
    chance = random.Random(seed)
    spaces = [f"team-{number}" for number in range(max(nodes // NODES_A_NAMESPACE, 1))]
    yield from ({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in spaces)
    slots = []
    for number in range(nodes):
        name = f"node-{number:04}"
        resources = {"cpu": "32", "memory": "128Gi", "pods": "110"}
        plain = manifests.node(name, labels={ZONE: f"zone-{number % 3}", "pool": f"pool-{number % 4}"})
        yield manifests.merged(plain, {"status": {"capacity": resources, "allocatable": resources}})
        slots += [name] * (5, 20, 30, 30, 65)[number % 5]
    chance.shuffle(slots)

    while slots:
        app, space = f"app{len(slots)}", chance.choice(spaces)
        spec, revision = _template(chance, app), f"{chance.getrandbits(40):010x}"
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-{revision}", "controller": True}
        metadata = {
            "namespace": space,
            "creationTimestamp": TIME,
            "labels": {"app": app, "pod-template-hash": revision, "team": space, "app.kubernetes.io/version": "1.42.0"},
            "annotations": {"prometheus.io/scrape": "true", "checksum/config": f"{chance.getrandbits(256):064x}"},
            "ownerReferences": [{**owner, "uid": str(uuid.UUID(int=chance.getrandbits(128)))}],
        }
        for number in range(min(chance.choice([2, 3, 3, 5, 10, 20, 60]), len(slots))):
            yield {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {"name": f"{app}-{revision}-{number}", **metadata},
                "spec": {"nodeName": slots.pop(), **spec},
                "status": _status(chance, spec["containers"]),
            }
