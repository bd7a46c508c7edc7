"""Nodes with no machine behind them, whose kubelets and agents one thread plays against a real API server.

A pod runs for the seconds in its annotation `seconds`, or for ever, and then exits with the code in `exit`. When it is
told to stop, it exits at once with the code in `exit-on-term`. Nothing here places or replaces a pod.
"""

import http.client
import json
import queue
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from lab.cluster.api_client import STRATEGIC_PATCH, ApiClient
from lab.cluster.control_plane import Cluster
from lab.cluster.stand_in_kubelet import pod_path
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, REPORTS, Json
from lab.objects.rollouts import report
from lab.ports import LOOPBACK


@dataclass
class Run:
    """What became of one pod. Times are by the monotonic clock."""

    pod: Json
    created: float
    started: float | None = None
    ended: float | None = None
    has_finished: bool = False  # By itself.
    is_evicted: bool = False

    @property
    def node(self) -> str | None:
        return str(self.pod["spec"].get("nodeName", "")) or None

    @property
    def batch_cpu(self) -> int:
        text = self.pod["spec"]["containers"][0]["resources"].get("requests", {}).get(BATCH_CPU, "0")
        return int(text.replace("k", "000"))

    @property
    def is_running(self) -> bool:
        return self.started is not None and self.ended is None

    def note(self, key: str, otherwise: str = "") -> str:
        return str(self.pod["metadata"].get("annotations", {}).get(key, otherwise))


class SimulatedNodes:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.runs: dict[str, Run] = {}  # By UID.
        self.names: list[str] = []
        self._token = cluster.admin_credentials()["token"]
        self._api = ApiClient(cluster.port, cluster.ca_file, self._token)
        self._changes: queue.SimpleQueue[Json | None] = queue.SimpleQueue()

    def add(self, name: str, millicores: int, cpu: str = "4", **labels: str) -> None:
        """It has `cpu` of ordinary cores, and lends `millicores`."""
        self.cluster.add_node(name, cpu=cpu, memory="1Ti", labels=labels)
        self.names.append(name)
        self.lend(name, millicores)
        self.cluster.apply(REPORTS, report(name), "sublet")

    def lend(self, name: str, millicores: int) -> None:
        """Like an agent, it advertises no less than its pods hold."""
        held = sum(run.batch_cpu for run in self.running(name))
        lent = {BATCH_CPU: str(max(millicores, held)), BATCH_MEMORY: "1Ti"}
        self.cluster.patch(f"/api/v1/nodes/{name}/status", {"status": {"capacity": lent, "allocatable": lent}})

    def running(self, node: str | None = None) -> list[Run]:
        runs = list(self.runs.values())
        return [run for run in runs if run.is_running and not run.is_evicted and node in (None, run.node)]

    def evict(self, run: Run) -> None:
        run.is_evicted = self.cluster.try_eviction(pod_path(run.pod))[0] == 201

    def refuse(self, run: Run) -> None:
        """As a kubelet does a pod that no longer fits in what its Node lends."""
        run.ended = time.monotonic()
        self._set_status(run, phase="Failed", reason=f"OutOf{BATCH_CPU}")

    def finish(self, run: Run, code: int = 0) -> None:
        run.has_finished = True
        self._end(run, code)

    def _end(self, run: Run, code: int) -> None:
        run.ended = time.monotonic()
        name = run.pod["spec"]["containers"][0]["name"]
        ended = {"name": name, "image": "none", "imageID": "", "state": {"terminated": {"exitCode": code}}}
        self._set_status(run, phase="Failed" if code else "Succeeded", containerStatuses=[ended])

    def _set_status(self, run: Run, **status: object) -> None:
        self._api.request("PATCH", f"{pod_path(run.pod)}/status", {"status": status}, content_type=STRATEGIC_PATCH)

    def _take(self, change: Json) -> None:
        pod, now = change["object"], time.monotonic()
        run = self.runs.setdefault(pod["metadata"]["uid"], Run(pod, now))
        was_deleting = "deletionTimestamp" in run.pod["metadata"]
        run.pod = pod
        if change["type"] == "DELETED":
            run.ended = run.ended or now
        elif run.node not in self.names:
            return
        elif "deletionTimestamp" in pod["metadata"]:
            if run.ended is None:
                self._end(run, int(run.note("exit-on-term", "143")))
            if not was_deleting:
                self._api.request("DELETE", pod_path(pod), {"gracePeriodSeconds": 0})
        elif run.started is None:
            run.started = now
            self._set_status(run, phase="Running")

    def _act_as_kubelets(self) -> None:
        looked_at = 0.0
        while True:
            with suppress(queue.Empty):
                if (change := self._changes.get(timeout=0.1)) is None:
                    return
                self._take(change)
            if (now := time.monotonic()) - looked_at < 0.1:
                continue
            looked_at = now
            for run in self.running():
                if now - (run.started or now) >= float(run.note("seconds", "inf")):
                    self.finish(run, int(run.note("exit", "0")))

    def _read(self, events: http.client.HTTPResponse) -> None:
        with suppress(OSError, http.client.HTTPException):
            for line in events:
                self._changes.put(json.loads(line))
        self._changes.put(None)

    @contextmanager
    def alive(self) -> Iterator[None]:
        context = ssl.create_default_context(cafile=self.cluster.ca_file)
        watch = http.client.HTTPSConnection(LOOPBACK, self.cluster.port, context=context)
        watch.request(
            "GET", "/api/v1/pods?watch=true&resourceVersion=0", headers={"Authorization": f"Bearer {self._token}"}
        )
        link = watch.sock
        threads = [
            threading.Thread(target=self._read, args=[watch.getresponse()]),
            threading.Thread(target=self._act_as_kubelets),
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            socket.socket.shutdown(link, socket.SHUT_RDWR)
            for thread in threads:
                thread.join()
            watch.close()
            self._api.disconnect()
            for name in self.names:
                self.cluster.delete(f"/api/v1/nodes/{name}")


def job(name: str, millicores: int = 500, restart: str = "Never", notes: Json | None = None, **spec: object) -> Json:
    """As its owner would write it, knowing nothing of sublet."""
    main = {"name": "main", "image": "none", "resources": {"requests": {"cpu": f"{millicores}m", "memory": "64Mi"}}}
    template = {"metadata": {"annotations": notes or {}}, "spec": {"restartPolicy": restart, "containers": [main]}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": {"template": template, **spec}}


def outcome_of(job: Json) -> str | None:
    """Complete or Failed, once it is."""
    ends = (each["type"] for each in job["status"].get("conditions", []) if each["status"] == "True")
    return next((each for each in ends if each in ("Complete", "Failed")), None)
