"""The descheduler against a real API server, under the chart's RBAC."""

import http.client
import json
import ssl
import subprocess
from contextlib import ExitStack, closing

from lab.checkout import built
from lab.cluster.populate import depopulate, populate
from lab.host.daemon import DIE_WITH_PARENT, Daemon
from lab.objects.api import NAMESPACE
from lab.ports import LOOPBACK, reserve_port
from lab.waiting import PATIENCE_SECONDS, wait_for

SHOP = {"kind": "Namespace", "metadata": {"name": "shop"}}
PODS = "/api/v1/namespaces/shop/pods"
SECRET = {"secretReference": {"namespace": "default", "name": "prometheus"}}
RUNNING = {"PodLifeTime": {"states": ["Running"]}}


class Process(Daemon):
    """One that runs on an interval, and prints a line of JSON for each cycle."""

    def __init__(self, command, stem):
        super().__init__(stem.with_suffix(".log"))
        self._reservation = reserve_port()
        self.port = self._reservation.getsockname()[1]
        self.output = stem.with_suffix(".out")
        serving = [f"--bind-address={LOOPBACK}", f"--secure-port={self.port}"]
        with self.output.open("w") as output, self._log_path.open("w") as log:
            self._adopt(subprocess.Popen([*command, *serving], stdout=output, stderr=log))

    def cycles(self):
        return [json.loads(line) for line in self.output.read_text().split("\n")[:-1]]

    def evicted(self):
        return [each["pod"].partition("/")[2] for cycle in self.cycles() for each in cycle["evictions"]]

    def await_cycles(self, count=2):
        wanted = len(self.cycles()) + count
        wait_for("more cycles", lambda: len(self.cycles()) >= wanted)

    def await_log(self, words):
        wait_for(f"{words!r} in the log", lambda: words in self.log())

    def page(self, path, authority=None):
        context = ssl.create_default_context(cafile=authority) if authority else ssl._create_unverified_context()
        with closing(
            http.client.HTTPSConnection(LOOPBACK, self.port, timeout=PATIENCE_SECONDS, context=context)
        ) as server:
            server.request("GET", path)
            reply = server.getresponse()
            return reply.status, reply.read().decode()

    def close(self):
        self._reservation.close()
        super().close()


class Rig:
    def __init__(self, cluster, folder, token=None):
        self.cluster, self.folder = cluster, folder
        self.token = token or cluster.token(NAMESPACE, "sublet-descheduler")
        self.processes = []
        self._objects = []
        self.add(SHOP)

    def add(self, *objects):
        self._objects += objects
        populate(self.cluster, objects)

    def command(self, policy, *flags, server=None):
        stem = self.folder / str(len(self.processes))
        stem.with_suffix(".json").write_text(json.dumps(policy))
        kubeconfig = self.cluster.write_kubeconfig(stem.with_suffix(".kubeconfig"), token=self.token, server=server)
        given = [f"--policy-config-file={stem}.json", f"--client-connection-kubeconfig={kubeconfig}", "-o", "json"]
        rate = [] if any("qps" in each for each in flags) else ["--client-connection-qps=100"]
        return [*DIE_WITH_PARENT, built("sublet"), "deschedule", *given, *rate, "--secure-port=0", *flags]

    def run(self, policy, *flags, **options):
        return subprocess.run(self.command(policy, *flags, **options), capture_output=True, text=True, timeout=300)

    def cycle(self, policy, *flags):
        done = self.run(policy, *flags)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, policy, *flags, **options):
        command = self.command(policy, "--descheduling-interval=200ms", *flags, **options)
        self.processes.append(Process(command, self.folder / str(len(self.processes))))
        return self.processes[-1]

    def staying(self):
        return {
            each["metadata"]["name"]
            for each in self.cluster.get(PODS)["items"]
            if "deletionTimestamp" not in each["metadata"]
        }

    def events(self, name):
        uid = self.cluster.get(f"{PODS}/{name}")["metadata"]["uid"]
        listed = self.cluster.get("/apis/events.k8s.io/v1/namespaces/shop/events")["items"]
        return [(each["type"], each["reason"], each["note"]) for each in listed if each["regarding"]["uid"] == uid]

    def close(self):
        print(*(each.log() for each in self.processes), sep="\n")
        with ExitStack() as stack:
            stack.callback(depopulate, self.cluster, self._objects)
            for each in self.processes:
                stack.callback(each.close)
