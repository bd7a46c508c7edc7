"""Controllers on a real API server, and what the tests ask of them."""

import contextlib
import json
import secrets
import subprocess

from lab.checkout import built
from lab.cluster.controller import LEASE, running_controller
from lab.objects.api import OWNER, POLICIES, REPORTS, USAGES, qos_policy
from lab.objects.rollouts import add_lender, report
from lab.waiting import wait_for

NO_PODS = (
    "--set",
    "controller.replicas=0,nodeSelector.no=where,read.koordinator=true,read.koordinatorNamespace=default",
)
ASKS = {"requests": {"cpu": "250m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "128Mi"}}


def steps(*percents, hold="2s", **more):
    return {"steps": [{"percent": f"{each}%", "hold": hold} for each in percents], **more}


def manifest(name="job", resources=ASKS, labels=None, **spec):
    containers = [{"name": "main", "image": "none", "resources": resources}]
    metadata = {"name": name, "labels": labels or {}, "ownerReferences": [OWNER]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": containers, **spec}}


def usage_path(space, name=None):
    return f"/apis/sublet.io/v1alpha1/namespaces/{space}/batchusages/{name or space}"


def onboard_all(fleet):
    fleet.lend()
    fleet.apply("jobs", podSelector={}, admission={"onboard": "always"})
    fleet.admitted("default")


class Fleet:
    def __init__(self, cluster):
        self.cluster = cluster
        self._stack = contextlib.ExitStack()
        self._controllers = []
        self._namespaces = []

    def start(self, *flags, **options):
        controller = self._stack.enter_context(running_controller(self.cluster, *flags, **options))
        self._controllers.append(controller)
        controller.await_calm()
        return controller

    def stop_all(self):
        for each in self._controllers:
            each.stop()

    def close(self):
        with contextlib.ExitStack() as last:
            last.callback(self._clear)
            with self._stack:
                self.stop_all()
                logs = "".join(each.log() for each in self._controllers)
        print(logs)
        assert "forbidden" not in logs

    def _clear(self):
        for collection in (POLICIES, REPORTS):
            self.cluster.delete(collection)
        self.cluster.request("DELETE", "/api/v1/nodes/worker")
        for each in self.cluster.get(USAGES)["items"]:
            self.cluster.request("DELETE", usage_path(each["metadata"]["namespace"], each["metadata"]["name"]))
        # A pod left pending would be bound to the next test's node.
        for name in self._namespaces:
            self.cluster.delete(f"/apis/batch/v1/namespaces/{name}/jobs")
            self.cluster.delete(f"/api/v1/namespaces/{name}/pods", grace=0)
        self.cluster.patch(LEASE, {"spec": {"holderIdentity": None}})

    def apply(self, name="default", **spec):
        """Gives the policy's status, once a controller has seen this spec."""
        generation = self.cluster.apply(POLICIES, qos_policy(name, **spec))["metadata"]["generation"]
        return self.await_status(name, observedGeneration=generation)

    def status(self, name="default"):
        return self.cluster.get(f"{POLICIES}/{name}").get("status", {})

    def await_status(self, name="default", says="", seconds=60, **wanted):
        def probe():
            status = self.status(name)
            return wanted.items() <= status.items() and says in status.get("message", "") and status

        return wait_for(f"the status to have {wanted} {says}", probe, seconds, seen=lambda: self.status(name))

    def report(self, node="worker", **status):
        return self.cluster.apply(REPORTS, report(node, **status), "sublet")

    def lend(self):
        add_lender(self.cluster, "worker")

    def sublet(self, *arguments, check=True):
        kubeconfig = self.cluster.write_kubeconfig(self.cluster.folder / "user.kubeconfig")
        done = subprocess.run(
            [built("sublet"), *arguments, f"--kubeconfig={kubeconfig}"], capture_output=True, text=True
        )
        assert done.returncode == (0 if check else 1), done.stderr
        return json.loads(done.stdout) if "json" in arguments else done.stdout if check else done.stderr

    def events(self, uid):
        listed = self.cluster.get(f"/apis/events.k8s.io/v1/events?fieldSelector=regarding.uid={uid}")["items"]
        return [(each["reason"], each["note"]) for each in sorted(listed, key=lambda each: each["eventTime"] or "")]

    def namespace(self, name=None, **labels):
        name = name or f"jobs-{secrets.token_hex(3)}"
        self.cluster.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        self._namespaces.append(name)
        account = f"/api/v1/namespaces/{name}/serviceaccounts/default"
        wait_for("its account", lambda: self.cluster.exists(account))
        return name

    def try_pod(self, namespace, pod=None, dry_run=True):
        path = f"/api/v1/namespaces/{namespace}/pods{'?dryRun=All' * dry_run}"
        return self.cluster.request("POST", path, pod or manifest())

    def admitted(self, namespace, pod=None, mark="sublet.io/admitted-by", saying=""):
        """The pod as it would be stored, once the webhook marks it so. Caches on both sides trail a change."""
        last = None

        def probe():
            nonlocal last
            status, last = self.try_pod(namespace, pod)
            note = last["metadata"].get("annotations", {}).get(mark) if status == 201 else None
            return note is not None and saying in note and last

        return wait_for(f"{mark} to say {saying!r}", probe, seen=lambda: last)

    def left_alone(self, namespace, saying, pod=None):
        return self.admitted(namespace, pod, "sublet.io/left-alone", saying)
