"""sublet's own names and kinds, the paths that many tests ask for, and stand-ins for other products' kinds."""

from typing import Any

Json = dict[str, Any]

NAMESPACE = "sublet-system"
BATCH_CPU = "kubernetes.io/batch-cpu"
BATCH_MEMORY = "kubernetes.io/batch-memory"
RECLAIMED_CPU = "resource.katalyst.kubewharf.io/reclaimed_millicpu"
RECLAIMED_MEMORY = "resource.katalyst.kubewharf.io/reclaimed_memory"

POLICIES = "/apis/sublet.io/v1alpha1/qospolicies"
REPORTS = "/apis/sublet.io/v1alpha1/nodereports"
USAGES = "/apis/sublet.io/v1alpha1/batchusages"
PODS = "/api/v1/namespaces/default/pods"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

# For a pod that needs a controller. The garbage collector leaves alone what belongs to a kind that it does not know.
OWNER = {"apiVersion": "example.com/v1", "kind": "Runner", "name": "runner", "uid": "runner", "controller": True}


def qos_policy(name: str, /, **spec: object) -> Json:
    return {"apiVersion": "sublet.io/v1alpha1", "kind": "QoSPolicy", "metadata": {"name": name}, "spec": spec}


def node_report(node: str, /, **status: object) -> Json:
    return {"apiVersion": "sublet.io/v1alpha1", "kind": "NodeReport", "metadata": {"name": node}, "status": status}


def open_crd(group: str, version: str, kind: str, plural: str, namespaced: bool = False, **of_version: object) -> Json:
    """A CustomResourceDefinition that accepts any object."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        # A group under k8s.io is refused without the annotation.
        "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": group,
            "scope": "Namespaced" if namespaced else "Cluster",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema, **of_version}],
        },
    }
