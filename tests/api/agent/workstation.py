import json
import os
import subprocess

from lab.checkout import built
from lab.objects.api import NAMESPACE


class Workstation:
    """`kubectl sublet`, with a kubeconfig and no way to the agent's socket."""

    def __init__(self, rig):
        self.rig = rig
        self.folder = rig.folder / "workstation"
        self.folder.mkdir()
        (self.folder / "kubectl-sublet").symlink_to(built("sublet"))
        self.kubeconfig = rig.cluster.write_kubeconfig(self.folder / "kubeconfig")

    def command(self, *words):
        path = f"PATH={self.folder}:{os.environ['PATH']}"
        return ["env", path, f"KUBECONFIG={self.kubeconfig}", "kubectl", "sublet", *words]

    def run(self, *words):
        return subprocess.run(self.command(*words), capture_output=True, text=True, timeout=120)

    def ask(self, *words):
        answer = self.run(*words, "-o", "json")
        assert answer.returncode == 0, answer.stderr
        return json.loads(answer.stdout)

    def refusal(self, *words):
        answer = self.run(*words)
        assert (answer.returncode, answer.stdout) == (1, "")
        return answer.stderr

    def become_nobody(self):
        """An account of its own, with no rights yet."""
        cluster, name = self.rig.cluster, self.rig.node
        cluster.create("/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": name}})
        cluster.write_kubeconfig(self.kubeconfig, token=cluster.token("default", name))

    def bind(self, binding, flag):
        subject = f"--serviceaccount=default:{self.rig.node}"
        self.rig.cluster.kubectl("-n", NAMESPACE, "create", binding, self.rig.node, flag, "sublet-viewer", subject)
