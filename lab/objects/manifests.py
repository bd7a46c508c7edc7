"""Objects and policies for the descheduler, which serve in files and in an API server alike."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from lab.objects.api import Json

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
SPREAD = "RemovePodsViolatingTopologySpreadConstraint"
ANTI_AFFINITY = "RemovePodsViolatingInterPodAntiAffinity"
BALANCERS = {"RemoveDuplicates", SPREAD, "LowNodeUtilization", "HighNodeUtilization", "LowNodeLoad"}
_EVICTORS = {"DefaultEvictor", "MigrationController"}


def ago(seconds: float) -> str:
    return (datetime.now(UTC) - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


_STARTED = ago(7200)


def merged(base: Json, more: Mapping[str, object]) -> Json:
    """As a merge patch, so None removes a key."""
    result = dict(base)
    for key, value in more.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def node(name: str, cpu: str = "4", labels: Mapping[str, str] | None = None, **spec: object) -> Json:
    resources = {"cpu": cpu, "memory": "16Gi", "pods": "100"}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOSTNAME: name, **(labels or {})}},
        "spec": spec,
        "status": {
            "capacity": resources,
            "allocatable": resources,
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def pod(
    name: str, on: str, cpu: str = "100m", *, metadata: Json | None = None, status: Json | None = None, **spec: object
) -> Json:
    """Running and Ready, in the namespace `shop`. Its label `app` and its ReplicaSet are the name up to a dash."""
    app = name.partition("-")[0]
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": f"uid-{app}", "controller": True}
    own = {"name": name, "namespace": "shop", "labels": {"app": app}, "ownerReferences": [owner]}
    containers = [{"name": "main", "image": "app:1", "resources": {"requests": {"cpu": cpu}}}]
    running = {"phase": "Running", "startTime": _STARTED, "conditions": [{"type": "Ready", "status": "True"}]}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": merged({**own, "creationTimestamp": _STARTED}, metadata or {}),
        "spec": {"nodeName": on, "containers": containers, **spec},
        "status": merged(running, status or {}),
    }


def replicas(app: str, nodes: Iterable[str], cpu: str = "100m", **spec: object) -> list[Json]:
    return [merged(pod(f"{app}-{number}", on, cpu), {"spec": spec}) for number, on in enumerate(nodes)]


def budget(app: str, allowed: int, name: str | None = None, **status: int) -> Json:
    counts = {"disruptionsAllowed": allowed, "currentHealthy": 2 + allowed, "desiredHealthy": 2, "expectedPods": 9}
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": name or app, "namespace": "shop", "generation": 1},
        "spec": {"minAvailable": 2, "selector": {"matchLabels": {"app": app}}},
        "status": {"observedGeneration": 1, **counts, **status},
    }


def container_status(state: Json | None = None, restarts: int = 0, name: str = "main") -> Json:
    fixed = {"name": name, "image": "app:1", "imageID": "", "ready": False}
    return {**fixed, "restartCount": restarts, "state": state or {"running": {}}}


def shuns(app: str, key: str = HOSTNAME, **term: object) -> Json:
    """An `affinity`."""
    return {
        "podAntiAffinity": {REQUIRED: [{"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key, **term}]}
    }


def needs(key: str, operator: str, *values: str) -> Json:
    term = {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}


def prefers(key: str, value: str) -> Json:
    term = {"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]}
    return {"nodeAffinity": {PREFERRED: [{"weight": 100, "preference": term}]}}


def spread(app: str, key: str = ZONE, **constraint: object) -> Json:
    usual = {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule"}
    return {**usual, "labelSelector": {"matchLabels": {"app": app}}, **constraint}


def taint(key: str, effect: str = "NoSchedule", value: str = "") -> Json:
    return {"key": key, "value": value, "effect": effect}


def _profile(plugins: Mapping[str, Json], entries: Sequence[object]) -> Json:
    """`entries` are what an `enabled` list holds for each plugin."""
    strategies = [(name, entry) for name, entry in zip(plugins, entries, strict=True) if name not in _EVICTORS]
    return {
        "name": "main",
        "pluginConfig": [{"name": name, "args": arguments} for name, arguments in plugins.items()],
        "plugins": {
            "deschedule": {"enabled": [entry for name, entry in strategies if name not in BALANCERS]},
            "balance": {"enabled": [entry for name, entry in strategies if name in BALANCERS]},
        },
    }


def policy(plugins: Mapping[str, Json], **fields: object) -> Json:
    """A DeschedulerPolicy of one profile, from each plugin's arguments."""
    header = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy"}
    return {**header, **fields, "profiles": [_profile(plugins, list(plugins))]}


def koordinator_policy(plugins: Mapping[str, Json], **fields: object) -> Json:
    header = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerConfiguration"}
    return {**header, **fields, "profiles": [_profile(plugins, [{"name": name} for name in plugins])]}
