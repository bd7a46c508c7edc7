"""Puts objects in an API server that has no kubelets, status and all, and takes them out again."""

from collections.abc import Iterable

from lab.cluster.api_client import ApiClient, ApiError
from lab.objects.api import REPORTS, Json

_COLLECTIONS = {
    "Node": "/api/v1/nodes",
    "Namespace": "/api/v1/namespaces",
    "Pod": "/api/v1/namespaces/{}/pods",
    "PersistentVolumeClaim": "/api/v1/namespaces/{}/persistentvolumeclaims",
    "Secret": "/api/v1/namespaces/{}/secrets",
    "PodDisruptionBudget": "/apis/policy/v1/namespaces/{}/poddisruptionbudgets",
    "PriorityClass": "/apis/scheduling.k8s.io/v1/priorityclasses",
    "Deployment": "/apis/apps/v1/namespaces/{}/deployments",
    "NodeReport": REPORTS,
    "NodeMetrics": "/apis/metrics.k8s.io/v1beta1/nodes",
    "PodMetrics": "/apis/metrics.k8s.io/v1beta1/namespaces/{}/pods",
}


def _collection(manifest: Json) -> str:
    return _COLLECTIONS[manifest["kind"]].format(manifest["metadata"].get("namespace"))


def path_of(manifest: Json) -> str:
    return f"{_collection(manifest)}/{manifest['metadata']['name']}"


def populate(api: ApiClient, objects: Iterable[Json]) -> None:
    """A namespace may be there already, since none goes away without a controller manager."""
    for manifest in objects:
        status, reply = api.request("POST", _collection(manifest), manifest)
        if status >= 300 and (status, manifest["kind"]) != (409, "Namespace"):
            raise ApiError(f"POST {path_of(manifest)}", status, reply)
        if manifest["kind"] in ("Pod", "PodDisruptionBudget") and "status" in manifest:
            api.patch(f"{path_of(manifest)}/status?fieldManager=kubelet", {"status": manifest["status"]})


def depopulate(api: ApiClient, objects: Iterable[Json]) -> None:
    """Empties every collection that the objects are in, but for namespaces and the system's priority classes."""
    for collection in {_collection(each) for each in objects if each["kind"] != "Namespace"}:
        system = "?fieldSelector=metadata.name!=system-node-critical,metadata.name!=system-cluster-critical"
        api.delete(collection + (system if collection.endswith("priorityclasses") else ""), grace=0)
