"""Drives sublet in the guest as an administrator would."""

import json
import shlex

from lab.host.cgroups import counter_in
from lab.objects.api import qos_policy
from lab.waiting import wait_for

CGROUPS = "/sys/fs/cgroup"
POLICY = "/etc/sublet/policy.yaml"


class Machine:
    def __init__(self, guest):
        self.guest = guest
        self.run = guest.run

    def read(self, cgroup, file):
        """None when the group or its controller is not there."""
        try:
            return self.guest.read(f"{CGROUPS}/{cgroup}/{file}").strip()
        except OSError:
            return None

    def await_value(self, cgroup, file, value):
        wait_for(f"{cgroup}/{file} to be {value}", lambda: self.read(cgroup, file) == value)

    def share_of_cpu(self, service, batch):
        """The service's part of the next six CPU-seconds that the two use."""

        def used():
            return [counter_in(self.read(group, "cpu.stat"), "usage_usec") for group in (service, batch)]

        before = used()
        wait_for("six CPU-seconds", lambda: sum(used()) - sum(before) > 6e6)
        after = used()
        return (after[0] - before[0]) / (sum(after) - sum(before))

    def oom_kills(self):
        return counter_in(self.guest.read("/proc/vmstat"), "oom_kill")

    def output(self, name):
        try:
            return self.guest.read(f"/tmp/{name}.out")
        except FileNotFoundError:
            return ""

    def await_output(self, name, text):
        wait_for(f"{name} to print {text!r}", lambda: text in self.output(name), seconds=300)

    def write_policy(self, **spec):
        self.guest.write(POLICY, json.dumps(qos_policy("p", **spec)))

    def start_agent(self, flags="", **spec):
        self.write_policy(**spec)
        self.guest.write("/etc/default/sublet", f"SUBLET_FLAGS=--policy {POLICY} {flags}\n")
        self.run("systemctl start sublet")
        self.await_agent()

    def await_agent(self):
        wait_for("the agent", lambda: self.run("sublet status", check=False).returncode == 0)

    def status(self, **options):
        return json.loads(self.run("sublet status -o json", **options).stdout)

    def start_unit(self, name, command, *properties):
        """A service that sublet knows nothing of."""
        flags = " ".join(f"-p {each}" for each in (f"StandardOutput=truncate:/tmp/{name}.out", *properties))
        self.run(f"systemd-run --quiet --collect --unit test-{name} {flags} {command}")
        return f"system.slice/test-{name}.service"

    def launch(self, name, flags, command, ready, **options):
        """Starts `sublet run` in the background, and gives its cgroup. Its exit status ends its output."""
        script = f"sublet run --name {name} {flags} -- {command}; echo exit $?"
        self.run(f"sh -c {shlex.quote(script)} >/tmp/{name}.out 2>&1 &", **options)
        self.await_output(name, ready)
        (pod,) = [pod for pod in self.status(**options)["pods"] if pod["pod"] == f"run/{name}"]
        return pod["cgroups"]["unified"].removeprefix(f"{CGROUPS}/")

    def traces(self):
        """Every cgroup and every piece of runtime configuration that sublet has left."""
        groups = f"find {CGROUPS} -type d -name 'sublet*' ! -name sublet.service"
        files = "find /run/systemd/system.control /run/systemd/transient -path '*sublet*' -o -path '*.control/*'"
        return self.run(f"{groups}; {files}", check=False).stdout.split()
