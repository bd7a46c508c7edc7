"""Test pods: their manifests, and their life on the node."""

import json

from lab.node.machine import NODE_PATH, eventually
from lab.node.recipe import NODE_NAME, STATIC_PODS
from lab.node.workloads import WORKLOAD_IMAGE
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, PODS
from tests.node.cgroup_files import assert_becomes


def container(name="main", command="sleep inf", *, on_usr1=":", **fields):
    """Runs `command`, and `on_usr1` at that signal. The shell stays because process 1 gets only signals it handles."""
    script = (
        f"trap 'exit 0' TERM; trap '{on_usr1} &' USR1; {command} & echo started; while :; do sleep inf & wait; done"
    )
    return {"name": name, "image": WORKLOAD_IMAGE, "command": ["sh", "-c", script], **fields}


def lent(*, cpu_request, cpu_limit, mebibytes):
    memory = f"{mebibytes}Mi"
    return {
        "requests": {BATCH_CPU: str(cpu_request), BATCH_MEMORY: memory},
        "limits": {BATCH_CPU: str(cpu_limit), BATCH_MEMORY: memory},
    }


def manifest(name, *containers, labels=None, **fields):
    # A network of its own and a token each make a pod slower to start.
    spec = {"hostNetwork": True, "automountServiceAccountToken": False, "terminationGracePeriodSeconds": 5}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "default", "labels": labels or {}},
        "spec": {**spec, "containers": list(containers or [container()]), **fields},
    }


def statuses(pod):
    return pod["status"].get("initContainerStatuses", []) + pod["status"].get("containerStatuses", [])


class Pods:
    def __init__(self, node):
        self.node = node
        self._manifests = {}

    def create(self, *manifests):
        for each in manifests:
            self._manifests[each["metadata"]["name"]] = each
            self.node.cluster.create(PODS, each)

    def create_static(self, pod):
        """Returns the name of its mirror pod."""
        name = pod["metadata"]["name"]
        self.node.guest.write(f"{STATIC_PODS}/{name}.json", json.dumps(pod))
        return f"{name}-{NODE_NAME}"

    def get(self, name):
        status, pod = self.node.cluster.request("GET", f"{PODS}/{name}")
        assert status in (200, 404), pod
        return pod if status == 200 else None

    def admitted(self, name):
        """A batch pod, once it runs. It gets the second try that a Job would give it.

        The kubelet rejects a pod if it hears of the binding before it hears that the Node has started to lend.
        """
        eventually(f"the kubelet to judge pod {name}", lambda: self.get(name)["status"]["phase"] != "Pending")
        if (
            self.get(name)["status"]
            .get("reason", "")
            .startswith(("OutOfkubernetes.io/batch-", "OutOfresource.katalyst"))
        ):
            self.node.cluster.delete(f"{PODS}/{name}", grace=0)
            self.create(self._manifests[name])
        return self.running(name)

    def running(self, name):
        """The pod, once all its containers run."""

        def probe():
            pod = self.get(name)
            if pod is None:
                return None
            assert pod["status"]["phase"] != "Failed", pod["status"]
            return pod["status"]["phase"] == "Running" and all(each["started"] for each in statuses(pod)) and pod

        return eventually(f"pod {name} to run", probe)

    def await_output(self, name, text):
        """The pod, once it has printed `text`."""
        pod = self.running(name)
        eventually(f"pod {name} to print {text!r}", lambda: text in self.node.logs(pod))
        return pod

    def resize(self, name, resources):
        """Resizes a pod in place, and waits until the kubelet reports that it is done."""
        self.node.cluster.resize(f"{PODS}/{name}", resources)

        def in_force():
            actual = statuses(self.running(name))[0]["resources"]
            return {kind: {key: actual[kind][key] for key in values} for kind, values in resources.items()}

        assert_becomes(f"the resize of {name}", in_force, resources)

    def restart_kubelet(self):
        """Returns once the new kubelet has judged every pod, which it does before it starts a new one."""
        self.node.restart_kubelet()
        self.create(manifest("latecomer"))
        self.running("latecomer")
        self.node.cluster.kubectl("delete", "pod", "latecomer")

    def signal(self, pod, signal):
        """Signals process 1 of the container `main`, without the API server."""
        self.node.guest.run(f"kill -{signal} {self._first_process(pod, 'main')}")

    def lives(self, *names):
        """What changes if any of these pods is restarted, replaced, rejected or being deleted."""
        return {
            pod["metadata"]["name"]: (
                pod["metadata"]["uid"],
                pod["metadata"].get("deletionTimestamp"),
                pod["status"]["phase"],
                [(each["containerID"], each["restartCount"]) for each in statuses(pod)],
                # The API trails the node, so ask the kernel as well.
                [self._first_process(pod, each["name"]) for each in statuses(pod)],
            )
            for pod in map(self.running, names)
        }

    def events(self, name):
        path = f"/api/v1/namespaces/default/events?fieldSelector=involvedObject.name={name}"
        return self.node.cluster.get(path)["items"]

    def remove_all(self):
        self.node.guest.run(f"rm -f {STATIC_PODS}/*")
        self.node.cluster.kubectl("delete", "pods,poddisruptionbudgets,events", "--all", "--wait=false")
        eventually("the test pods to go", lambda: not self.node.cluster.get(PODS)["items"])

        def is_pressed():
            conditions = self.node.cluster.get(NODE_PATH)["status"]["conditions"]
            return any(each["type"] == "MemoryPressure" and each["status"] == "True" for each in conditions)

        eventually("the kubelet to admit pods again", lambda: not is_pressed())

    def _first_process(self, pod, container):
        return min(map(int, self.node.guest.read(f"{self.node.container_cgroup(pod, container)}/cgroup.procs").split()))
