"""Koordinator's and Katalyst's objects, with CRDs that accept anything, and pods that look like their agents'."""

import json
from dataclasses import dataclass

from lab.objects.api import CRDS, open_crd
from lab.waiting import wait_for
from tests.api.agent.rig import container
from tests.cases.objects import document

KOORDINATOR = "koordinator-system"
CONFIG_MAPS = f"/api/v1/namespaces/{KOORDINATOR}/configmaps"


@dataclass(frozen=True)
class Kind:
    name: str
    group: str
    namespaced: bool = False

    @property
    def plural(self):
        return f"{self.name.lower()}s"

    @property
    def crd(self):
        return f"{CRDS}/{self.plural}.{self.group}"

    @property
    def path(self):
        return f"/apis/{self.group}/v1alpha1/{'namespaces/default/' * self.namespaced}{self.plural}"

    def install(self, cluster, served=True):
        """Unserved, it keeps its objects and the server answers 404."""
        cluster.apply(CRDS, open_crd(self.group, "v1alpha1", self.name, self.plural, self.namespaced, served=served))
        wait_for(f"the CRD of {self.name}", lambda: cluster.request("GET", self.path)[0] == (200 if served else 404))

    def remove(self, cluster):
        if cluster.exists(self.crd):
            self.install(cluster)
            cluster.delete(self.crd)
            wait_for(f"the CRD of {self.name} to go", lambda: cluster.request("GET", self.crd)[0] == 404)

    def apply(self, cluster, name, **fields):
        cluster.apply(self.path, document(f"{self.group}/v1alpha1", self.name, name, **fields))


ADMIN_QOS = Kind("AdminQoSConfiguration", "config.katalyst.kubewharf.io", namespaced=True)
NODE_RESOURCE = Kind("CustomNodeResource", "node.katalyst.kubewharf.io")
NODE_SLO = Kind("NodeSLO", "slo.koordinator.sh")


def apply_admin_qos(cluster, **eviction):
    """It keeps 200 MiB back, and leaves this machine's own memory out of it."""
    config = {
        "reclaimedResourceConfig": {
            "enableReclaim": True,
            "reservedResourceForAllocate": {"cpu": "0", "memory": "200Mi"},
            "minReclaimedResourceForReport": {"cpu": "0", "memory": "0"},
        },
        "evictionConfig": {
            "reclaimedResourcesEvictionConfig": {"gracePeriod": 60, **eviction},
            "memoryPressureEvictionConfig": {"enableSystemLevelEviction": False},
        },
    }
    ADMIN_QOS.apply(cluster, "default", spec={"config": config})


def colocation(memory_percent, **more):
    return json.dumps({"enable": True, "memoryReclaimThresholdPercent": memory_percent, **more})


def apply_config_map(cluster, data):
    cluster.apply(CONFIG_MAPS, document("v1", "ConfigMap", "slo-controller-config", data=data))


def add_koordlet(node, name="koordlet", host_path="/sys/fs/cgroup/"):
    return _add_agent(node, name, {"koord-app": "koordlet"}, host_path)


def add_katalyst_agent(node, name="katalyst-agent"):
    return _add_agent(node, name, {"app": "katalyst-agent"}, "/sys")


def _add_agent(node, name, labels, host_path):
    return node.create(name, container(), labels=labels, volumes=[{"name": "host", "hostPath": {"path": host_path}}])
