"""A Node with an agent, a stand-in for its kubelet, and what the tests ask of them."""

import secrets
import subprocess
from contextlib import contextmanager

from lab.cluster.agent import ClusterAgent
from lab.cluster.stand_in_kubelet import StandInKubelet, pod_path
from lab.host.cgroups import MIB
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, PODS, POLICIES, qos_policy
from lab.waiting import wait_for
from tests.host.rig import grow, memory_limit

CAPACITY_MIB = 1000


def lent(cpu=None, memory=None):
    amounts = {name: str(amount) for name, amount in ((BATCH_CPU, cpu), (BATCH_MEMORY, memory)) if amount}
    return {"requests": amounts, "limits": amounts}


def limits(millicores, request_mib=32, limit_mib=64):
    return {
        "requests": {"cpu": "10m", "memory": f"{request_mib}Mi"},
        "limits": {"cpu": f"{millicores}m", "memory": f"{limit_mib}Mi"},
    }


def container(name="main", resources=None, **more):
    return {"name": name, "image": "none", "resources": resources or {}, **more}


def mebibytes(quantity):
    return int(quantity.removesuffix("Mi")) if quantity != "0" else 0


@contextmanager
def without_rights_to(cluster, *resources, role="sublet-agent"):
    path = f"/apis/rbac.authorization.k8s.io/v1/clusterroles/{role}"
    rules = cluster.get(path)["rules"]
    rest = [{**rule, "resources": [each for each in rule["resources"] if each not in resources]} for rule in rules]
    cluster.patch(path, {"rules": [rule for rule in rest if rule["resources"]]})
    try:
        yield
    finally:
        cluster.patch(path, {"rules": rules})


class NodeRig(ClusterAgent):
    def __init__(self, cluster, scratch, folder, proxy):
        node = f"node-{secrets.token_hex(3)}"
        cluster.add_node(node)
        super().__init__(cluster, node, scratch, folder, server=f"https://127.0.0.1:{proxy.port}")
        self.proxy = proxy
        self.folder = folder

    def boot(self, parent=None, **layout):
        """Lays out the kubelet's groups, and starts the agent."""
        self.kubelet = StandInKubelet(self.cluster, parent or self.scratch, **layout)
        self.kubelet.limit_memory(CAPACITY_MIB * MIB)
        self.start()
        self.await_ready()

    def boot_beside_a_watchdog(self):
        """As in a pod. Gives the watchdog's process."""
        self.extra_flags = ["--no-watchdog"]
        watchdog = self.scratch.child("watchdog").start(
            self.as_deployed("watchdog", "--resident"), stderr=subprocess.PIPE
        )
        self.boot()
        return watchdog

    def apply(self, name="default", **spec):
        self.cluster.apply(POLICIES, qos_policy(name, **spec))

    def lend(self, **spec):
        self.apply(**spec)
        wait_for("the Node to offer lent resources", self.offer)

    def offered_mib(self):
        return mebibytes(self.offer()[BATCH_MEMORY])

    def create(self, name, *containers, bound=True, labels=None, annotations=None, **spec):
        place = {"nodeName": self.node} if bound else {"nodeSelector": {"kubernetes.io/hostname": self.node}}
        metadata = {"name": name, "labels": labels, "annotations": annotations}
        return self.cluster.create(PODS, {"metadata": metadata, "spec": {**place, "containers": containers, **spec}})

    def launch(self, name, resources, command=None, **options):
        """A pod of one container, started once its command has printed a line."""
        pod = self.kubelet.start(self.create(name, container(resources=resources), **options), {"main": command})
        assert command is None or pod.processes["main"].stdout.readline()
        return pod

    def batch(self, name, size_mib, limit_mib=None, **options):
        limit_mib = limit_mib or size_mib + 20
        pod = self.launch(name, lent(memory=f"{limit_mib}Mi"), grow(size_mib), **options)
        wait_for(f"the limit of {name}", lambda: memory_limit(pod.group) == limit_mib * MIB)
        return pod

    def service(self, name, size_mib):
        return self.launch(name, {"requests": {"cpu": "100m"}}, grow(size_mib))

    def limited(self, name, millicores=500, request_mib=32, limit_mib=64, sidecar=False, **options):
        """A service with no process yet, whose limits are in force. Any sidecar has the same ones."""
        resources = limits(millicores, request_mib, limit_mib)
        if sidecar:
            options["initContainers"] = [container("sidecar", resources, restartPolicy="Always")]
        pod = self.kubelet.start(self.create(name, container(resources=resources), **options))
        self.kubelet.enforce_limits(pod, dict.fromkeys(pod.containers, (millicores, limit_mib * MIB)))
        return pod

    def report_resize(self, pod, resources):
        pod.statuses["containerStatuses"]["main"]["resources"] = resources
        self.kubelet.report(pod)

    def explain(self, name):
        """Its settings, by the last part of the target and the file."""
        return {(each["target"].split("/")[-1], each["file"]): each for each in self.ask("explain", name)["settings"]}

    def numa(self):
        return self.ask("numa show")

    def is_deleting(self, pod):
        return "deletionTimestamp" in self.cluster.get(pod.path)["metadata"]

    def placement(self, pod):
        """The pod's node, or else the scheduler's reason for leaving it Pending, or else nothing yet."""
        now = self.cluster.get(pod_path(pod))
        return now["spec"].get("nodeName") or next(
            (each["message"] for each in now["status"].get("conditions", [])), ""
        )

    def events(self, name):
        listed = self.cluster.get("/apis/events.k8s.io/v1/namespaces/default/events")["items"]
        ours = (each for each in listed if each.get("reportingInstance") == self.node)
        return {each["reason"]: each["note"] for each in ours if each["regarding"]["name"] == name}

    def await_setting(self, state, words):
        def listed():
            settings = self.report().get("settings", [])
            return [each for each in settings if each["state"] == state and words in each.get("reason", each["name"])]

        return wait_for(f"the report to say {state}: {words}", listed)

    def await_rounds(self, count=2):
        before = self.metrics()["sublet_rounds_total"]
        wait_for("more rounds", lambda: self.metrics()["sublet_rounds_total"] >= before + count)

    def await_view(self):
        """Returns once the agent has seen all pods as they are now, and acted on them."""
        name = f"marker-{secrets.token_hex(3)}"
        self.create(name, container())
        wait_for("the agent to see a new pod", lambda: f"default/{name}" in self.pod_names())

    def pod_status(self, name):
        """Empty while the agent does not list it."""
        return next((pod for pod in self.status()["pods"] if pod["pod"] == f"default/{name}"), {})

    def pod_names(self):
        return {pod["pod"] for pod in self.status()["pods"]}
